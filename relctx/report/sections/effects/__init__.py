"""What each context changes, from `relctx effects`."""

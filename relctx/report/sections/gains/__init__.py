"""How predictable relevance is, from `relctx contexts`."""

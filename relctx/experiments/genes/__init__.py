"""`relctx genes`: gene selection on an expression matrix."""

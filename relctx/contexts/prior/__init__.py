"""`relctx score`: each page's prior probability of being relevant."""

"""`relctx impact`: whether a context's groups model relevance better than random groups do."""

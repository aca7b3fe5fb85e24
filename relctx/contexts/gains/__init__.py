"""`relctx contexts`: how well each feature category predicts relevance in each group."""

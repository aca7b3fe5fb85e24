"""`relctx compare`: classifiers side by side on ARFF and CSV files."""

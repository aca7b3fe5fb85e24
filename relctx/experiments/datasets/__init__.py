"""Reading ARFF files, tables and expression matrices."""

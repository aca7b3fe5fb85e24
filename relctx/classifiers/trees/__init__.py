"""Classification trees, all from one grower."""

"""`--join`: finding the key, and adding another table's columns."""

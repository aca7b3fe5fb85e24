"""Searches over subsets of features, and the scorers that give each subset its merit."""

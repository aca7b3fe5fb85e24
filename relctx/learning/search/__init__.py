"""Searches over subsets of features, and the scorers that they ask."""

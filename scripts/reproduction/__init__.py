"""The published tables, computed again. docs/reproduction.md gives the results."""

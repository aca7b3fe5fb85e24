"""Feature selection: one search, and the scorers that guide it."""

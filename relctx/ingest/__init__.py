"""Bringing pages and judgements into the warehouse."""

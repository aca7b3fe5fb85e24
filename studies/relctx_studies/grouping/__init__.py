"""Splitting a study's judgements into groups by context."""

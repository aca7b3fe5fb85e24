"""Comparing queries with texts: by their words, and with a sentence model."""

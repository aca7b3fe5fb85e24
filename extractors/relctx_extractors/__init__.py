"""Saved pages in, feature rows out. Private to relctx."""

"""Judgements, their pages and their contexts. Private to relctx."""

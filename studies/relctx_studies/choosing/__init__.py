"""Choosing what is analysed: leaving out judgements, new contexts, and another threshold."""

"""Transformers that bin and impute features."""

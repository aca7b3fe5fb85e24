"""Readers that turn logs, qrels and rating files into a table of judgements."""

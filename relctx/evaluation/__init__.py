"""Splits, measures and significance tests."""

from relctx.evaluation.significance import TTest, corrected_t

__all__ = ["TTest", "corrected_t"]

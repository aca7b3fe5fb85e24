"""Bayesian classifiers and their preparation, as scikit-learn estimators."""

from relctx.classifiers.aode import AODE
from relctx.classifiers.binning import EqualFrequencyBinner
from relctx.classifiers.naive_bayes import NaiveBayes

__all__ = ["AODE", "EqualFrequencyBinner", "NaiveBayes"]

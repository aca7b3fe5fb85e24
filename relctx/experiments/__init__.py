"""Experiments with the model library on data sets, outside any warehouse."""

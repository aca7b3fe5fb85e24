"""Simulations of the false alarms and the power of the statistical tests."""

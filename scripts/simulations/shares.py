"""The share of a simulation's trials that found something."""

from scipy.stats import binomtest


def share(found: int, trials: int) -> str:
    """Word the share with its exact 95% interval."""
    low, high = binomtest(found, trials).proportion_ci()
    return f"{found:3} of {trials:3}, {found / trials:6.1%} ({low:.1%} to {high:.1%})"

"""Sums and maxima for kernels. numba's array methods take far longer to compile."""

from relctx.learning.arrays import Floats
from relctx.learning.compiled import subroutine


@subroutine
def total_of(values: Floats) -> float:
    total = 0.0
    for i in range(len(values)):
        total += values[i]
    return total


@subroutine
def largest_of(values: Floats) -> float:
    """The largest of one or more values."""
    largest: float = values[0]
    for i in range(1, len(values)):
        largest = values[i] if values[i] > largest else largest
    return largest

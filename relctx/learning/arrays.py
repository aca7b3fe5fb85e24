"""The array types that the model library passes around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]

Codes = NDArray[np.int32]
"""Rows by features, with each feature's values numbered from 0. `MISSING` marks a missing value."""

MISSING = -1

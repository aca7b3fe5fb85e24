"""The array types that the model library passes around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]

Codes = NDArray[np.int32]
"""Rows by features. A feature's values are numbered from 0; `MISSING` stands for none."""

MISSING = -1

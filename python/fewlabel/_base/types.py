"""Array types for annotations."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Seed = int | np.random.RandomState | None
Matrix = Any  # A table of float32 or float64: an array in C order, or SciPy's CSR.

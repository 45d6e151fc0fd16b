"""Names for the kinds of numpy array in use."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
# The integers of a model, or of rows as a board takes them.
Words = NDArray[np.int32]

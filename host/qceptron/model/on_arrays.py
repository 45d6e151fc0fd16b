"""Runs the core's own functions with a numpy array in place of each number.

That suits those that never branch on such a number, but for `min`, `max` and `clamp`.
"""

from collections.abc import Callable
from types import FunctionType
from typing import Any

import numpy as np

_STAND_INS: dict[str, Any] = {"min": np.minimum, "max": np.maximum}
_STAND_INS |= {"clamp": lambda value, low, high: np.minimum(np.maximum(value, low), high)}


def on_arrays(function: Callable[..., Any], **others: Any) -> Callable[..., Any]:
    """`others` stand in for more of the functions that it calls."""
    return FunctionType(function.__code__, function.__globals__ | _STAND_INS | others)

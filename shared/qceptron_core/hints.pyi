"""Type aliases. Only the type checker reads this file."""

from array import array
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from qceptron_core.model import Perceptron

Words: TypeAlias = array[int] | memoryview
Bytes: TypeAlias = bytes | bytearray | memoryview
Readings: TypeAlias = Words | Sequence[int]
Settings: TypeAlias = dict[str, Any]
# Part of a learning step. It is given the model, the row's buffer, and where its targets start.
Stage: TypeAlias = Callable[[Perceptron, Words, int], None]

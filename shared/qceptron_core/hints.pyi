"""Type aliases. Only the type checker reads this file."""

from array import array
from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeAlias

Words: TypeAlias = array[int] | memoryview
Bytes: TypeAlias = bytes | bytearray | memoryview
Readings: TypeAlias = Words | Sequence[int]
Settings: TypeAlias = dict[str, Any]
# Where each named part of the arena starts and ends.
Spans: TypeAlias = dict[str, tuple[int, int]]
# Part of a step. It is given the arena and its own argument, which is usually a layer.
Stage: TypeAlias = Callable[[Words, Any], Any]
Call: TypeAlias = tuple[Stage, Any]

class RuleModule(Protocol):
    def find_errors(self, arena: Words, head: Words) -> None: ...

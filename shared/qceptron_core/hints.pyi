"""Type aliases. Only the type checker reads this file."""

from array import array
from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeAlias, TypedDict

Words: TypeAlias = array[int] | memoryview
# Words of which none that is read is negative, which saves native code restoring their sign.
Naturals: TypeAlias = Words
Bytes: TypeAlias = bytes | bytearray | memoryview
Readings: TypeAlias = Words | Sequence[int]
Settings: TypeAlias = dict[str, Any]
# Where each named part of the arena starts and ends.
Spans: TypeAlias = dict[str, tuple[int, int]]
# Part of a step. It is given the arena and its own argument, which is usually a layer.
Stage: TypeAlias = Callable[[Words, Any], Any]
Call: TypeAlias = tuple[Stage, Any]
# A stage with both of its arguments. For a native kernel they are addresses.
Bound: TypeAlias = tuple[Stage, Any, Any]
# Each column's unit, or None if it is read as it is; their origins, unless all are 0; and the
# lowest and highest reading.
RealColumns: TypeAlias = tuple[list[float | None], list[float] | None, int, int]
CopyRow: TypeAlias = Callable[[Words, Words, int, int], None]

class Keywords(TypedDict, total=False):
    """The settings of `Perceptron`."""

    features: Sequence[str]
    targets: Sequence[str]
    classes: Sequence[str | int]
    rate: float | None
    interval: int
    halvings: int
    independent: bool
    bias: bool
    offset: float
    hidden: int
    seed: int
    activation: str
    margin: float
    zero_is_mistake: bool
    damping: float
    reject: float | None
    mask: Sequence[Sequence[int]]
    input_bits: int
    input_frac: int
    weight_bits: int
    weight_frac: int
    error_frac: int
    kernel: str | None

class RuleModule(Protocol):
    def find_errors(self, arena: Words, head: Words) -> None: ...

class NativeStages(Protocol):
    """A module that tools/generate_viper.py writes. It has `whole_step` or `find_errors`."""

    POWERS: array[int]

    def find_errors(self, arena: Words, head: Words) -> None: ...
    def whole_step(self, arena: Words, calls: tuple[Any, ...]) -> None: ...
    def answer(self, arena: Words, head: Words) -> int: ...

class Copies(Protocol):
    """_kernels/copies_portable.py, or its twin."""

    def learn_each(
        self, row: Words, rows: Words, copy_row: CopyRow, learning: Bound, state: Words
    ) -> None: ...
    def copy_whole(self, into: Words, values: Readings, limits: tuple[int, int]) -> bool: ...
    def copy_real(self, into: Words, values: Sequence[float], columns: RealColumns) -> bool: ...

class WindowLoops(Protocol):
    """_kernels/window_portable.py, or its twin."""

    push: Callable[[Any, Readings], bool]

    def describe(self, words: Words, axis: int, features: Words) -> None: ...

class BandLoops(Protocol):
    """_kernels/bands_portable.py, or its twin."""

    def measure(
        self, words: Words, axis: int, plan: Words, work: Words, features: Words
    ) -> None: ...

class MemoryLoops(Protocol):
    """_kernels/memory_portable.py, or its twin."""

    def outvoted(
        self, work: Words, memory: Words, row: Words, first: int, count: int, column: int
    ) -> int: ...
    def cheapest(
        self,
        work: Words,
        arena: Words,
        memory: Words,
        start: int,
        count: int,
        weight: int,
        skip: int,
    ) -> int: ...
    def merge(
        self, memory: Words, source: Words, start: int, first: int, width: int, keeps: int
    ) -> None: ...
    def rehearse(
        self, memory: Words, row: Words, classes: int, rows: int, left: int, learning: Bound
    ) -> None: ...

class ProfileLoops(Protocol):
    """_kernels/profile_portable.py, or its twin."""

    def set_probe(self, work: Words, arena: Words, source: Words, start: int) -> int: ...
    def distance(self, work: Words, profile: Words, start: int) -> int: ...
    def survey(self, work: Words, arena: Words, profile: Words, column: int) -> int: ...
    def absorb(self, work: Words, profile: Words, start: int) -> None: ...

class MeansLoop(Protocol):
    """_kernels/means_portable.py, or its twin."""

    def approach(self, arena: Words, work: Words, profile: Words, *numbers: int) -> int: ...
    def are_apart(self, profile: Words, columns: int, first: int, second: int) -> bool: ...

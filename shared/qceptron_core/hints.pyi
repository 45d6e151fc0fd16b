"""Names for annotations. Type checkers read this file, and hints.py stands in for it."""

from array import array
from collections.abc import Callable as Callable
from collections.abc import Container as Container
from collections.abc import Iterable as Iterable
from collections.abc import Iterator as Iterator
from collections.abc import Sequence as Sequence
from typing import Any as Any
from typing import Literal, Protocol, TypeAlias, TypedDict
from typing import Unpack as Unpack
from typing import cast as cast

from qceptron_core.delay_line import DelayLine
from qceptron_core.window import Window

# The types of the integer subset, besides `int`, `bool` and records. See integers.py.
Words: TypeAlias = array[int] | memoryview
Bytes: TypeAlias = bytes | bytearray | memoryview

class Readings(Protocol):
    """What a caller has passed: an array('i'), a list, a tuple or a row of a numpy array."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> Any: ...
    def __iter__(self) -> Iterator[Any]: ...

# The same, of real numbers.
Values: TypeAlias = Readings
Settings: TypeAlias = dict[str, Any]
# Where each named part of a model's words starts and ends.
Spans: TypeAlias = dict[str, tuple[int, int]]
# A file's sections by tag, and the arrays for its memory and its profile.
Contents: TypeAlias = tuple[dict[str, Bytes], array[int], array[int]]
# What makes a model's samples from raw readings.
Inlet: TypeAlias = Window | DelayLine
# A check's results, each beside the right one.
Pairs: TypeAlias = Iterator[tuple[int, int]]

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
    offset: float | None
    hidden: int
    curves: int
    persistence: int
    follow: int
    logit: int
    seed: int
    activation: Literal["linear", "sigmoid", "tanh"]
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

"""How to train. Every field is a keyword of the library's functions and an option of the CLI."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

from qceptron.data.cells import parse_number
from qceptron.data.selection import Selection
from qceptron.errors import InputError

if TYPE_CHECKING:
    from qceptron.data.load import Source
    from qceptron_core import Perceptron

KERNELS = ("thumb", "viper", "portable")
SPLITS = ("shuffle", "group", "time")


@dataclass(frozen=True)
class Options:
    """None leaves the choice to qceptron. docs/training.md describes each field."""

    test: "Source | None" = None
    holdout: float | None = None
    split: str | None = None
    epochs: int | None = None
    seed: int = 0
    shuffle: bool = True
    model: "Perceptron | str | os.PathLike[str] | None" = None
    rate: float | None = None
    halvings: int | None = None
    interval: int | None = None
    reject: float | None = None
    rehearsal: int | None = None

    # These shape a new model, so they cannot go with `model`.
    rule: str | None = None
    hidden: int = 0
    activation: str | None = None
    scale: bool = True
    bias: bool = True
    offset: float | None = None
    init: Sequence[float] | None = None
    margin: float | None = None
    zero_is_mistake: bool = False
    damping: float | None = None
    connect: Mapping[str, Sequence[str]] = field(default_factory=dict)
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    input_bits: int | None = None
    input_frac: int | None = None
    weight_bits: int | None = None
    weight_frac: int | None = None

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if name in _WHOLE and value is not None and not isinstance(value, Integral):
                raise InputError(f"{flag(name)} is {value!r}, but must be a whole number")
            if name in _WHOLE and value is not None:
                object.__setattr__(self, name, int(value))  # JSON takes none of numpy's
            if value is not None and not low <= value <= high:
                raise InputError(f"{flag(name)} is {value}, but must be from {low} to {high}")
        for name in ("rate", "damping"):
            value = getattr(self, name)
            if value is not None and not 1e-30 <= value <= 1e30:
                raise InputError(f"{flag(name)} is {value}, but must be a number above 0")
        if self.init is not None and not all(abs(weight) <= 1e30 for weight in self.init):
            raise InputError("--init takes finite numbers")
        if self.split not in (None, *SPLITS):
            raise InputError(f"--split must be one of {', '.join(SPLITS)}")
        if self.test is not None and (self.holdout or self.split):
            raise InputError("--test replaces the holdout: leave out --holdout and --split")
        for column, (least, most) in self.ranges.items():
            if not -math.inf < least < most < math.inf:
                raise InputError(f"--range {column} needs finite numbers, the lower one first")
        if self.model is not None:
            self._refuse_reshaping()

    @property
    def trains_bias(self) -> bool:
        return self.bias and self.offset is None

    def _refuse_reshaping(self) -> None:
        names = [entry.name for entry in fields(self)]
        for name in names[names.index("rule") :]:
            value, default = getattr(self, name), getattr(_DEFAULTS, name)
            if value is not None and (default is None or value != default):
                raise InputError(f"{flag(name)} shapes a new model, so it cannot go with --model")


_RANGES: dict[str, tuple[float, float]] = {
    "holdout": (0, 0.95),
    "epochs": (1, 10**9),
    "seed": (0, 2**32 - 1),
    "halvings": (0, 12),
    "interval": (1, 2**24),
    "reject": (0, 1e30),
    "rehearsal": (0, 256),
    "hidden": (0, 256),
    "offset": (-1e30, 1e30),
    "margin": (0, 1e30),
    "input_bits": (2, 16),
    "input_frac": (-32, 64),
    "weight_bits": (4, 30),
    "weight_frac": (-64, 96),
}
_WHOLE = _RANGES.keys() - {"holdout", "reject", "offset", "margin"}
_DEFAULTS = Options()
_FLAGS = {"scale": "--no-scale", "bias": "--no-bias", "ranges": "--range"}


def flag(name: str) -> str:
    return _FLAGS.get(name, "--" + name.replace("_", "-"))


def check_kernel(kernel: str | None) -> None:
    if kernel not in (None, *KERNELS):
        raise InputError(f"--kernel must be one of {', '.join(KERNELS)}")


def sort_keywords(keywords: Mapping[str, Any]) -> tuple[Selection, Options]:
    """Split a library call's keywords into those that read the data and those that train."""
    reading = {entry.name for entry in fields(Selection)}
    chosen = {name: value for name, value in keywords.items() if name in reading}
    for name in ("target", "drop", "keep"):
        columns = chosen.get(name)
        if isinstance(columns, str | Integral):
            columns = [columns]
        chosen[name] = tuple(str(column) for column in columns or ())
    chosen["missing"] = _codes(chosen.get("missing"))
    if chosen.get("task") not in (None, "classify", "regress"):
        raise InputError("--task must be classify or regress")
    rest = {name: value for name, value in keywords.items() if name not in reading}
    return Selection(**chosen), Options(**rest)


def _codes(given: Any) -> tuple[tuple[str | None, float], ...]:
    """From a number, text like "-999" or "COL=-999", a list of those, or a mapping by column."""
    if isinstance(given, Mapping):
        given = [f"{column}={code}" for column, codes in given.items() for code in _listed(codes)]
    codes = []
    for entry in _listed(given):
        column, _, number = str(entry).rpartition("=")
        code = parse_number(number)
        if code is None or math.isnan(code):
            raise InputError(f"--missing takes a number, or COL=NUMBER, not {entry!r}")
        codes.append((column or None, code))
    return tuple(codes)


def _listed(given: Any) -> list[Any]:
    return [] if given is None else [given] if isinstance(given, str | Real) else list(given)

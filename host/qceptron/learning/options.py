"""How to train. Every field is a keyword of the library's functions and an option of the CLI."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

from qceptron.data.cells import parse_number
from qceptron.data.option import HUGE, Checked, Heading, declared, option
from qceptron.data.selection import Selection
from qceptron.errors import InputError
from qceptron.model.gates import Gates
from qceptron_core.building.settings import ACTIVATIONS, SHAPE
from qceptron_core.rules.table import RULES

if TYPE_CHECKING:
    from qceptron.data.load import Source
    from qceptron_core import Perceptron

_LIMITS = {name: (low, high) for name, low, high in SHAPE}

_common = partial(option, Heading.COMMON)
_signal = partial(option, Heading.SIGNAL, shapes=True, also="check")
_score = partial(option, Heading.SCORE)
_training = partial(option, Heading.TRAINING)
_model = partial(option, Heading.MODEL, shapes=True)
_alarm = partial(option, Heading.ALARM, commands="compare train")
_scaling = partial(option, Heading.FORMAT, shapes=True, also="check")
_format = partial(option, Heading.FORMAT, "N", shapes=True, commands="compare train")
_device = partial(option, Heading.DEVICE, commands="compare bench")


def _length(text: str) -> int | str:
    return text if text == "auto" else int(text)


def _weights(text: str) -> list[float]:
    return [float(number) for number in text.split(",")]


def _ranges(texts: list[str]) -> dict[str, tuple[float, float]]:
    spans = ((column, span.split(":")) for column, _, span in (t.rpartition("=") for t in texts))
    return {column: (float(low), float(high)) for column, (low, high) in spans}


def _connections(texts: list[str]) -> dict[str, list[str]]:
    connections: dict[str, list[str]] = {}
    for output, _, columns in (text.partition("=") for text in texts):
        if not columns:
            raise ValueError
        connections.setdefault(output, []).extend(columns.split(","))
    return connections


@dataclass(frozen=True)
class Options(Checked):
    """None leaves the choice to qceptron. docs/reference/commands.md has the details."""

    epochs: int | None = _common(
        "N", "Passes over the rows. Default: enough to converge.", (1, 10**9), also="demo"
    )
    hidden: int = _common(
        "N", "Add a hidden layer of N ReLU neurons.", _LIMITS["hidden"], default=0, shapes=True
    )
    curves: "int | str | None" = _common(  # noqa: RUF009
        "N|auto",
        "Give each input a curve with N knots. auto validates how many, if any.",
        parse=_length,
        shapes=True,
        commands="compare train",
    )

    window: "int | str | None" = _signal(  # noqa: RUF009
        "N|auto", "The rows are raw readings: learn from windows of N.", parse=_length
    )
    events: bool = _signal(
        None, "Each recording is one movement: give one answer for each.", default=False
    )
    features: str | None = _signal(
        "NAME",
        "What a window measures. Default: auto, which validates them.",
        choices=("auto", "bands", "shape", "slices"),
    )
    hop: int | None = _signal(
        "N", "Readings between two windows. Default: half a window.", (1, 2**29)
    )
    bands: int | None = _signal(
        "N", "Frequency bands for each axis. Default: 16, or as many as fit.", (0, 1020)
    )
    lags: int | None = _signal(
        "N", "Learn from the latest N readings, as an adaptive filter.", (1, 1024)
    )

    test: "Source | None" = _score(  # noqa: RUF009
        "DATA", "Score on these files or folders, and hold no rows out.", kind=list[str]
    )
    holdout: float | None = _score(
        "FRACTION", "The share of rows to hold out. Default: 0.25.", (0, 0.95)
    )
    split: str | None = _score(
        "NAME",
        "Hold out random rows, whole recordings or the latest rows. Default: as suits the data.",
        choices=("shuffle", "group", "time"),
    )
    reject: float | None = _score(
        "T", "Answer 'unsure' when the best class leads by at most T.", (0, HUGE), also="predict"
    )

    model: "Perceptron | str | os.PathLike[str] | None" = _training(  # noqa: RUF009
        "FILE", "Train a saved model further.", commands="compare train"
    )
    seed: int = _training(
        "N", "The seed of every random choice. Default: 0.", (0, 2**32 - 1), default=0
    )
    shuffle: bool = _training(
        None, "Shuffle the rows (default), or train in file order.", default=True
    )
    rate: float | None = _training(
        "R",
        "The learning rate. It is constant unless you give --halvings.",
        (1e-30, HUGE),
        also="demo",
    )
    halvings: int | None = _training("N", "Halve the learning rate this many times.", (0, 12))
    interval: int | None = _training("STEPS", "Steps between two halvings.", (1, 2**24))
    rehearsal: int | None = _training(
        "ROWS",
        "Samples of each class in the rehearsal memory, for teach. Default: 16.",
        (0, 256),
        commands="compare train",
    )

    profile: bool = _alarm(
        None, "Store the profile that novelty needs (default), or save its RAM.", default=True
    )
    persistence: int = _alarm(
        "N",
        "The novel samples that ring the alarm. Default: 0, for as many as the rows need.",
        _LIMITS["persistence"],
        default=0,
    )
    follow: int = _alarm(
        "N",
        "Let the alarm follow a slow drift, by up to N standard deviations.",
        _LIMITS["follow"],
        default=0,
        shapes=True,
    )

    rule: str | None = _model(
        "NAME",
        "The learning rule. Default: logistic for classes, lms for values.",
        choices=tuple(RULES),
    )
    activation: str | None = _model(
        "NAME",
        "The output function of a regression. Default: linear.",
        choices=ACTIVATIONS,
        also="check",
    )
    bias: bool = _model(
        None,
        "Learn a bias (default), or keep the boundary through the origin.",
        default=True,
        also="check demo",
    )
    offset: float | None = _model(
        "T", "Use the fixed threshold T in place of a bias.", (-HUGE, HUGE), also="demo"
    )
    init: Sequence[float] | None = _model(
        "W1,W2,...",
        "Starting weights for the scaled inputs, output by output. A bias may follow each.",
        parse=_weights,
        also="demo",
    )
    margin: float | None = _model(
        "M", "The lead that the rules margin, averaged and pa aim for. Default: 1.", (0, HUGE)
    )
    zero_is_mistake: bool = _model(
        None,
        "Count a net input of 0 as a mistake, as scikit-learn does.",
        default=False,
        also="demo",
    )
    damping: float | None = _model(
        "D", "What the nlms rule adds to |x|^2. Default: 1/16 of its mean.", (1e-30, HUGE)
    )
    connect: Mapping[str, Sequence[str]] = _model(
        "OUTPUT=COL,...",
        "Let a target or a class see only these columns. Repeatable.",
        default={},
        parse=_connections,
    )

    scale: bool = _scaling(
        None, "Standardise the inputs (default), or use them as they are.", default=True
    )
    ranges: Mapping[str, tuple[float, float]] = _scaling(
        "COL=LO:HI",
        "A range that the column must hold without clipping. Repeatable.",
        default={},
        parse=_ranges,
        flag="--range",
    )
    input_bits: int | None = _format("Bits in a scaled input.", _LIMITS["input_bits"], also="check")
    input_frac: int | None = _format(
        "Fraction bits in a scaled input.", _LIMITS["input_frac"], also="check"
    )
    weight_bits: int | None = _format("Bits in a weight.", _LIMITS["weight_bits"])
    weight_frac: int | None = _format("Fraction bits in a weight.", _LIMITS["weight_frac"])

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.init is not None and not all(abs(weight) <= HUGE for weight in self.init):
            raise InputError("--init takes finite numbers")
        self._check_signal()
        self._check_curves()
        if self.test is not None and (self.holdout or self.split):
            raise InputError("--test replaces the holdout: leave out --holdout and --split")
        for column, (least, most) in self.ranges.items():
            if not -math.inf < least < most < math.inf:
                raise InputError(f"--range {column} needs finite numbers, the lower one first")
        for name, value in vars(self).items():
            default, shapes = OPTIONS[name].default, OPTIONS[name].shapes and self.model is not None
            if shapes and value is not None and (default is None or value != default):
                raise InputError(f"{flag(name)} is for new models: leave it or --model out")

    def _check_signal(self) -> None:
        window = self.window
        if window not in (None, "auto") and not (
            isinstance(window, Integral) and 2 <= int(window) <= 16384
        ):
            raise InputError(f"--window is {window!r}, but must be auto or from 2 to 16384")
        if (window or self.events) and self.lags:
            raise InputError("--window and --lags each make the samples: choose one")
        if self.events and self.hop:
            raise InputError("--events gives a sample for each movement: leave out --hop")
        is_shaped = self.hop or self.bands is not None or self.features
        if is_shaped and not (window or self.events) and self.model is None:
            raise InputError("--hop, --bands and --features go with --window")

    def _check_curves(self) -> None:
        curves, most = self.curves, _LIMITS["curves"][1]
        if curves in (None, 0):
            return
        if curves != "auto" and not (isinstance(curves, Integral) and 2 <= int(curves) <= most):
            raise InputError(f"--curves is {curves!r}, but must be auto or from 2 to {most}")
        if other := self.against_curves:
            raise InputError(f"--curves cannot go with {other}: leave one of them out")

    @property
    def against_curves(self) -> str | None:
        """An option that was given, and that cannot go with curves."""
        for name in ("hidden", "lags", "connect", "init", "offset", "bias", "scale"):
            value, default = getattr(self, name), OPTIONS[name].default
            if value is not None and (default is None or value != default):
                return flag(name)
        if self.rule and RULES[self.rule].averages:
            return f"--rule {self.rule}"
        return None if self.activation in (None, "linear") else "--activation"

    @property
    def takes_raw(self) -> bool:
        return bool(self.window or self.lags or self.events)

    @property
    def trains_bias(self) -> bool:
        return self.bias and self.offset is None


@dataclass(frozen=True)
class _DeviceOptions(Checked):
    kernel: str | None = _device(
        "NAME",
        "The version of a step's code to run. Default: the fastest.",
        choices=("thumb", "viper", "portable"),
    )
    timeout: float | None = _device(
        "SECONDS",
        "How long the device may stay silent. Default: 8.",
        also="train predict demo record flash pull doctor",
    )


OPTIONS = declared(Selection) | declared(Options) | declared(Gates) | declared(_DeviceOptions)


def flag(name: str) -> str:
    """The flag that moves an option from its default."""
    known = OPTIONS[name]
    return known.flag.replace("--", "--no-") if known.default is True else known.flag


def check_kernel(kernel: str | None) -> None:
    _DeviceOptions(kernel=kernel)


def sort_keywords(keywords: Mapping[str, Any], command: str = "") -> tuple[Selection, Options]:
    """Split a library call's keywords into those that read the data and those that train.

    With a `command`, refuse those that it does not take on the command line.
    """
    reading, training = vars(Selection()), vars(Options())
    for name, value in keywords.items():
        if name not in reading | training or (command and name not in OPTIONS):
            hint = "".join(
                f": did you mean {near!r}?" for near in get_close_matches(name, OPTIONS, 1)
            )
            raise InputError(f"{command or 'this call'} takes no keyword {name!r}{hint}")
        if command and value is not None and not OPTIONS[name].goes_with(command):
            raise InputError(f"{command} takes no {flag(name)}: see `qceptron {command} --help`")
    chosen = {name: value for name, value in keywords.items() if name in reading}
    for name in ("target", "drop", "keep"):
        chosen[name] = tuple(str(column) for column in _listed(chosen.get(name)))
    chosen |= {
        name: str(chosen[name]) for name in ("time", "group") if chosen.get(name) is not None
    }
    chosen["missing"] = _codes(chosen.get("missing"))
    if command in ("check", "sweep") and chosen.get("task") == "novelty":
        raise InputError(f"{command} needs a target: --task novelty goes with train and compare")
    rest = {name: value for name, value in keywords.items() if name in training}
    options = Options(**rest)
    chosen["raw"] = options.takes_raw
    return Selection(**chosen), options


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

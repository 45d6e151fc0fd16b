"""The options as typed keywords, so that an editor completes them and a type checker checks them.

options.py declares what each one means, and a test holds the two in step.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypedDict, TypeVar, get_args

from numpy.typing import ArrayLike

from qceptron.learning.options import OPTIONS
from qceptron.output_files import PathLike
from qceptron_core import Perceptron

# Files or folders, a DataFrame, or a table of numbers.
Data = PathLike | Sequence[PathLike] | ArrayLike
# A name, or a number from 1.
Column = str | int
_Codes = float | str | Sequence[float | str]
_Function = TypeVar("_Function", bound=Callable[..., Any])


class _Table(TypedDict, total=False):
    target: Column | Sequence[Column] | None
    drop: Column | Sequence[Column] | None
    label_from: Literal["name", "whole-name", "folder", "whole-folder", "column"] | None
    separator: str | None
    decimal: str | None
    header: bool | None


class PredictKeywords(_Table, total=False):
    missing: _Codes | Mapping[str, _Codes] | None
    sample_rate: float | None
    axes: int | None
    as_is: bool


class _Rule(TypedDict, total=False):
    epochs: int | None
    rate: float | None
    offset: float | None
    init: Sequence[float] | None
    zero_is_mistake: bool


class DemoKeywords(_Table, _Rule, total=False):
    bias: bool


class _Samples(PredictKeywords, total=False):
    keep: Column | Sequence[Column] | None
    task: Literal["classify", "regress", "novelty"] | None
    window: int | Literal["auto"] | None
    events: bool
    features: Literal["auto", "bands", "shape", "slices"] | None
    hop: int | None
    bands: int | None
    lags: int | None
    activation: Literal["linear", "sigmoid", "tanh"] | None
    bias: bool
    scale: bool
    ranges: Mapping[str, Sequence[float]]


class CheckKeywords(_Samples, total=False):
    input_bits: int | None
    input_frac: int | None


class SweepKeywords(_Samples, _Rule, total=False):
    test: Data | tuple[ArrayLike, ArrayLike] | None
    holdout: float | None
    split: Literal["shuffle", "group", "time"] | None
    group: Column | None
    time: Column | None
    reject: float | None
    seed: int
    shuffle: bool
    halvings: int | None
    interval: int | None
    rule: str | None
    hidden: int
    margin: float | None
    damping: float | None
    connect: Mapping[str, Sequence[str]]


class TrainKeywords(SweepKeywords, CheckKeywords, total=False):
    """The options of `train` and `compare`, as the type of a dictionary to pass with `**`."""

    model: Perceptron | PathLike | None
    curves: int | Literal["auto"] | None
    persistence: int
    follow: int
    rehearsal: int | None
    profile: bool
    weight_bits: int | None
    weight_frac: int | None


def spelled_out(function: _Function) -> _Function:
    """Lists the keywords of its `**options` in its signature, for `help` and for notebooks."""
    signature = inspect.signature(function)
    *given, rest = signature.parameters.values()
    # Written out, the type of an array takes five lines.
    named = [entry.replace(annotation=entry.empty) for entry in given]
    named += [
        inspect.Parameter(name, rest.KEYWORD_ONLY, default=OPTIONS[name].default)
        for name in get_args(rest.annotation)[0].__annotations__
    ]
    function.__signature__ = signature.replace(parameters=named)  # type: ignore[attr-defined]
    return function

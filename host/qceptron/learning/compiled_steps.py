"""The core's own source for a step, compiled by numba. It needs the `fast` extra.

A record becomes a named tuple of arrays. The first compilation takes a few seconds, and is cached.
"""

import hashlib
import inspect
import sys
from array import array
from collections import namedtuple
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba.extending import overload, overload_method

from qceptron.translate.source import fields_of, slots_of
from qceptron.translate.statements import sources
from qceptron.translate.tree import BYTES, WORDS
from qceptron_core import integers, step
from qceptron_core.network import Curves, Layer, Network, Scaler
from qceptron_core.rules.table import errors_of, rule_names

Source = Callable[..., Any]
_MODULES = tuple(
    f"qceptron_core.{name}" for name in ("step", "knots", "integers", "rules.", "answers.")
)
# A step allocates nothing, so it can do without the counting of references.
_OPTIONS = {"_nrt": False, "forceinline": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def _new_tuple(name: str, record: type) -> Any:
    """The cache finds it by its name in this module."""
    return globals().setdefault(name, namedtuple(name, slots_of(record), module=__name__))


_TUPLES = {
    record: _new_tuple(f"{record.__name__}Tuple", record) for record in (Curves, Layer, Scaler)
}
# Each rule's network has a type of its own, which tells the compiler the rule.
_NETWORKS = {errors_of(rule): _new_tuple(f"{rule}_network", Network) for rule in rule_names()}


@overload_method(numba.types.BaseNamedTuple, "find_errors", jit_options=_OPTIONS)
def _find_errors(network, same):  # type: ignore[no-untyped-def]
    [source] = [found for found, kind in _NETWORKS.items() if kind is network.instance_class]
    return lambda network, same: source(same)


def as_tuple(network: Network) -> Any:
    return _converted(Network, network, _NETWORKS[network.find_errors])


def _converted(kind: Any, value: Any, made: Any = None) -> Any:
    """A record that is absent becomes an empty one."""
    if made := made or _TUPLES.get(kind):
        return made(
            *(_converted(fields_of(kind)[n], getattr(value, n, None)) for n in made._fields)
        )
    if kind == WORDS:
        return np.zeros(0, np.int32) if value is None else np.asarray(value, np.int32)
    return np.array(list(value), np.uint8) if kind == BYTES else int(value or 0)


def _register(source: Any) -> None:
    tables = {name: np.array(t) for name, t in source.__globals__.items() if isinstance(t, array)}
    copy = FunctionType(source.__code__, source.__globals__ | tables)
    overload(source, jit_options=_OPTIONS, strict=False)(lambda *_: copy)


@cache
def compiled_steps() -> Source:
    """What `Stepping` does in plain Python. It takes its network as a tuple."""
    modules = [module for name, module in sys.modules.items() if name.startswith(_MODULES)]
    for module in modules:
        for _, source in inspect.getmembers(module, inspect.isfunction):
            if source.__module__ == module.__name__:
                _register(source)
    # The cache sees changes only to this file, and to what the function closes over.
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, sources().values()))).hexdigest()

    def steps(network, words, rows, order, states, answers):  # type: ignore[no-untyped-def]
        for turn in range(len(order) if digest else 0):
            for column in range(network.width):
                network.row[column] = rows[order[turn], column]
            step.learn(network, network.wanted[0])
            if len(states):
                step.answer(network)
                for target in range(network.target_count):
                    answers[turn, target] = network.answers[target]
                for at in range(len(words)):
                    states[turn, at] = words[at]

    return numba.njit(cache=True, error_model="numpy")(steps)  # type: ignore[no-any-return]


@cache
def compiled_checksum() -> Source:
    return numba.njit(cache=True)(integers.checksum)  # type: ignore[no-any-return]

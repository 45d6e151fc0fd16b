"""The native modules of a board's copy."""

import ast
from collections.abc import Callable, Iterable
from types import SimpleNamespace
from typing import Any

from qceptron.errors import InputError
from qceptron.translate.merging import Merger, key_of
from qceptron.translate.plan import PARTS, Part, Twins
from qceptron.translate.reader import Reader
from qceptron.translate.statements import THUMB
from qceptron.translate.viper import GLOBALS, PREAMBLE, Viper
from qceptron_core import integers, step
from qceptron_core.native import choosing, self_tests
from qceptron_core.network import LINEAR, Network
from qceptron_core.rules import averaging, energy, exponential
from qceptron_core.rules.table import CURVED, RULES, default_rule, errors_of

Names = dict[Callable[..., Any], str]
# What the steps call, under names that a board has met before. Each kernel has the first three. The
# general step has the others in viper, and the Thumb kernel replaces those that it has too.
_LOOPS: Names = {step.forward: "f0", step.update: "f1", integers.copy: "f2"}
_GENERAL: Names = {
    step.backpropagate: "f3",
    averaging.blend: "f4",
    exponential.sigmoid: "f5",
    exponential.tanh: "f6",
    energy.ratio: "f7",
    step.answer: "f8",
}
_STEP_FUNCTIONS = (step.learn, step.learn_rows, step.predict, step.answer)

# It hands over one of a module's offers, and keeps only the globals that the functions use.
_TAKE = """def take(key, loops):
    names, kept = globals(), {kept}
    offer, inner = {offers}[key]
    names.clear()
    names.update(kept)
    names.update(inner)
    names.update(loops)
    return offer
"""
_ADDRESS = """@micropython.viper
def address(buffer: ptr8) -> uint:
    return uint(buffer)
"""


def native_modules(architecture: str, merger: Merger) -> dict[str, str]:
    is_wide, groups = "64" in architecture, {part: part.twins for part in PARTS if part.twins}
    modules = {"kernels": _kernels(architecture, merger), "general": _general_steps(is_wide)}
    for rule in map(default_rule, (False, True)):
        modules[rule] = _usual_steps(is_wide, rule)
    for name in dict.fromkeys(twins.module for twins in groups.values()):
        own = {part: twins for part, twins in groups.items() if twins.module == name}
        modules[name] = _twins(is_wide, own, merger)
    return {f"qceptron_core.{name}": text for name, text in modules.items()}


def _module(viper: Viper, texts: Iterable[str], offers: dict[str, tuple[str, Names]]) -> str:
    """An offer is its text, and the inner functions that it calls."""
    tables = [f"{name} = {words!r}\n" for name, words in viper.tables.items()]
    pairs = {key: f"({text}, {_by_name(inner.values())})" for key, (text, inner) in offers.items()}
    take = _TAKE.format(offers=_display(pairs), kept=_by_name([*GLOBALS, *viper.tables]))
    return "".join([PREAMBLE, *tables, *texts, take])


def _by_name(names: Iterable[str]) -> str:
    return _display({name: name for name in names})


def _display(entries: dict[str, str]) -> str:
    return "{" + ", ".join(f"{key!r}: {text}" for key, text in entries.items()) + "}"


def _twins(is_wide: bool, groups: dict[Part, Twins], merger: Merger) -> str:
    apart = {f: f"f{at}" for twins in groups.values() for at, f in enumerate(twins.apart)}
    viper, reader, offers = Viper(is_wide, apart), Reader(), {}
    texts = [viper.function(reader.read(f), apart[f], is_inner=True) for f in apart]
    for part, twins in groups.items():
        names = {}
        for f in twins.functions:
            name = names[merger.name_of(key_of(f), part)] = f"f{len(texts)}"
            texts.append(viper.function(reader.read(f), name))
        offers[twins.group] = _display(names), {f: apart[f] for f in twins.apart}
    return _module(viper, [_ADDRESS, *texts], offers)


def _kernels(architecture: str, merger: Merger) -> str:
    viper, reader = Viper("64" in architecture, items_a_turn=4), Reader()
    names = _LOOPS | {integers.checksum: "checksum"}
    texts = [viper.function(reader.read(f), name, f in _LOOPS) for f, name in names.items()]
    offers, thumb = {"viper": (_by_name(names.values()), Names())}, dict[str, str]()
    if architecture.startswith("arm"):
        for function, name in (names | _GENERAL).items():
            if found := merger.source.definitions.get((THUMB, function.__name__)):
                thumb[name] = f"f{10 + len(thumb)}"
                texts.append(ast.unparse(found.node).replace(function.__name__, thumb[name], 1))
                texts.append("\n")
        offers["thumb"] = _display(thumb), {}
    return _module(viper, [_ADDRESS, *texts], offers)


def _offer_of(rule: str, is_usual: bool, **more: str) -> str:
    """A network's functions, and the answer to their self-test."""
    names = {f.__name__: f.__name__ for f in _STEP_FUNCTIONS} | more
    Reader().read(errors_of(rule))  # since a refusal says more than a failure below would
    try:
        answer = self_tests.of_steps(choosing.portable(rule), rule, is_usual)
    except (ArithmeticError, ValueError) as error:
        raise InputError(f"the {rule} rule fails in native/self_tests.py: {error}") from error
    return f"({_display(names)}, {answer})"


def _answer(network: Network) -> int:
    """For Python, which cannot call an inner function."""
    return step.answer(network)


def _general_steps(is_wide: bool) -> str:
    viper, loops = Viper(is_wide, _LOOPS | _GENERAL, items_a_turn=0), Viper(is_wide, _GENERAL, 4)
    functions: dict[str, Callable[..., Any]] = {f.__name__: f for f in _STEP_FUNCTIONS}
    functions["answer"], offers = _answer, {}
    for rule in (*RULES, CURVED):
        name = errors_of(rule).__module__.rpartition(".")[2] + "_errors"
        functions[name] = errors_of(rule)
        offers[rule] = _offer_of(rule, False, find_errors=name), _GENERAL
    texts = [loops.function(Reader().read(f), name, is_inner=True) for f, name in _GENERAL.items()]
    texts += [viper.function(Reader().read(f), name) for name, f in functions.items()]
    viper.tables |= loops.tables
    return _module(viper, texts, offers)


def _usual_steps(is_wide: bool, rule: str) -> str:
    """For a default rule's network with no hidden layer, mask or short weights."""
    viper, traits = Viper(is_wide, _LOOPS, items_a_turn=0), RULES[rule]
    known = SimpleNamespace(neurons=0, masked=0, spare_bits=0, activation=LINEAR)
    known.averages, known.regresses = traits.averages, traits.regresses
    known.restarts, known.find_errors = traits.probabilistic, errors_of(rule)
    if traits.regresses:  # its step is short enough for `learn_rows` to have a copy
        known.learn = step.learn
    texts = [viper.function(Reader().read(f, known), f.__name__) for f in _STEP_FUNCTIONS]
    return _module(viper, texts, {rule: (_offer_of(rule, True), {})})

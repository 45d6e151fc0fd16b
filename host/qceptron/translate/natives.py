"""The native modules of a board's copy: which functions each has, in viper or in Thumb code."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

from qceptron.errors import InputError
from qceptron.translate.merging import Merger, key_of
from qceptron.translate.plan import PARTS, THUMB_METHOD, Part
from qceptron.translate.reader import Reader
from qceptron.translate.viper import Viper
from qceptron_core import knots, step
from qceptron_core.native import choosing, hatch, objects, self_tests, shortcuts
from qceptron_core.network import LINEAR
from qceptron_core.rules import (
    averaging,
    constraints,
    drift,
    energy,
    exponential,
    logistic,
    pa,
    rival,
)
from qceptron_core.rules.table import default_rule, errors_of, rule_names
from qceptron_core.teaching import glitches, lesson, nearest_mean, scaling, shifts

THUMBS = ("armv6m", "armv7m")
Source = Callable[..., Any]
# By the names that Python calls them, or for a shortcut by its place in the hatch.
Functions = Mapping[Any, Source]

_STEPS: Functions = {
    **{name: f for name, f in choosing.portable("lms").items() if name != "find_errors"},
    hatch.STEP: shortcuts.take_a_step,
    hatch.LEARN_ROWS: shortcuts.learn_rows,
}
_LESSONS: Functions = {
    **lesson.functions(),
    hatch.TEACH: shortcuts.teach,
    hatch.NOVELTY: shortcuts.novelty,
    hatch.JUDGE: shortcuts.judge,
}
_USUAL = default_rule(False), default_rule(True)
# What is known of a network with no hidden layer, curves, mask or short weights.
_PLAIN = {
    **dict.fromkeys(("neurons", "bends", "masked", "spare_bits", "averages"), 0),
    "activation": LINEAR,
}
# Most lessons spend little time in these.
_COLD = [module.__name__ for module in (glitches, lesson, nearest_mean, scaling, shifts)]
# The usual and the general viper steps each have their own of these.
_OF_A_RULE = (step.adapt, step.decide)
# Both steps call these, as a second copy would not fit the flash.
_OF_BOTH = (exponential.decay, logistic.find_errors, drift.watch, step.answer)
# An answer finds these by name, as only the general step has them.
_ACTIVATIONS = {exponential.sigmoid: "sigmoid", exponential.tanh: "tanh"}
# What several of the kernels' functions call.
_SHARED = (
    step.scale, objects.take_whole, step.scale_targets, shortcuts.take_targets, step.learn,
)  # fmt: skip
# What a general step calls and does not write in line: loops over weights, and what several use.
_RARE = (
    step.backpropagate, averaging.blend, exponential.sigmoid, exponential.tanh, energy.ratio,
    knots.store, knots.bend, step.find_neurons, constraints.shorten,
    energy.find_energy, rival.rival_of, pa.share_of_rate,
)  # fmt: skip

# It hands over one of a module's offers, and keeps only the globals that the functions use.
_TAKE = """def take(key):
    found, kept = {offers}[key]
    kept.update({kept})
    globals().clear()
    globals().update(kept)
    return found
@micropython.viper
def address(buffer: ptr8) -> uint:
    return uint(buffer)
"""


@dataclass
class _Module:
    architecture: str
    texts: list[str] = field(default_factory=list)
    offers: dict[str, str] = field(default_factory=dict)
    tables: dict[str, Any] = field(default_factory=dict)
    # The globals that every offer needs.
    kept: dict[str, str] = field(default_factory=dict)
    # The functions that offers share, with their names.
    inner: dict[Source | str, str] = field(default_factory=dict)
    first_name: int = 0

    def text(self) -> str:
        head = ["import micropython\nfrom array import array\n"]
        head += [f"{name} = {words!r}\n" for name, words in self.tables.items()]
        return "".join(
            [
                *head,
                *self.texts,
                _TAKE.format(offers=_display(self.offers), kept=_display(self.kept)),
            ]
        )

    def offer(self, key: str, text: str, kept: Mapping[str, str]) -> None:
        self.offers[key] = f"({text}, {_display(kept)})"

    def new_name(self) -> str:
        """One that the board has met before."""
        return f"f{self.first_name + len(self.texts)}"

    def read(self, source: Source, **known: Any) -> Any:
        return Reader({"CELL_WORDS": 1 + ("64" in self.architecture), **known}).read(source)

    def add(self, viper: Viper, function: Any, kind: str) -> str:
        self.texts.append(viper.function(function, name := self.new_name(), kind))
        self.tables |= viper.tables
        self.kept |= {table: table for table in viper.tables}
        return name

    def viper(self, apart: Mapping[Any, str], items_a_turn: int = 1) -> Viper:
        return Viper("64" in self.architecture, apart, items_a_turn)

    def in_viper(
        self, functions: Functions, apart: Iterable[Source]
    ) -> tuple[dict[Any, str], dict[str, str]]:
        """Their names here, and the globals that they need."""
        inner: dict[Source, str] = {}
        for source in apart:
            if source not in self.inner:
                self.inner[source] = self.add(self.viper(inner), self.read(source), "inner")
            inner[source] = self.inner[source]
        names = {key: self.offered(key, self.read(f), inner) for key, f in functions.items()}
        return names, {name: name for name in inner.values()}

    def offered(
        self, key: Any, function: Any, inner: Mapping[Any, str], items_a_turn: int = 1
    ) -> str:
        """The name of a viper function that Python can call."""
        viper = self.viper(inner, items_a_turn)
        if function.source not in inner:
            return self.add(viper, function, "shortcut" if isinstance(key, int) else "outer")
        self.texts.append(viper.caller(function, name := self.new_name(), inner[function.source]))
        return name

    def in_thumb(
        self, functions: Functions, network: Any = None
    ) -> tuple[dict[Any, str], dict[str, str]]:
        """As `in_viper`. They are entries of one function, which knows this of a network."""
        from qceptron.translate.thumb import Thumb

        thumb = Thumb(self.architecture, Reader({"Network": network}), _COLD, list(_STEPS))
        numbers = {key: key if isinstance(key, int) else at for at, key in enumerate(functions)}
        entries, run = {numbers[key]: source for key, source in functions.items()}, self.new_name()
        self.texts.append(thumb.assembly(run, entries, by_quarters=range(hatch.STEP)))
        names = dict.fromkeys(functions, run)
        for key in (key for key in functions if isinstance(key, str)):
            function, names[key] = self.read(functions[key]), self.new_name()
            self.texts.append(self.viper({}).caller(function, names[key], run, numbers[key]))
        return names, {run: run}


def native_modules(architecture: str, merger: Merger) -> dict[str, str]:
    modules = {"kernels": _Module(architecture), "general": _Module(architecture)}
    _viper_steps(*modules.values())
    if architecture in THUMBS:
        modules |= {"thumb": _thumb_steps(_Module(architecture))}
        modules |= {"teaching": _thumb_lessons(_Module(architecture))}
    for part in (part for part in PARTS if part.twins):
        _add_twins(modules, architecture, part, merger)
    return {f"qceptron_core.{name}": module.text() for name, module in modules.items()}


def _network_for(rules: Iterable[str], **more: int) -> SimpleNamespace:
    """What is known of a network that has one of these rules."""
    errors = {rule_names().index(rule): errors_of(rule) for rule in rules}
    return SimpleNamespace(learn=step.learn, find_errors=("rule", errors), **more)


def _display(entries: Mapping[Any, str]) -> str:
    return "{" + ", ".join(f"{key!r}: {text}" for key, text in entries.items()) + "}"


def _add_twins(modules: dict[str, _Module], architecture: str, part: Part, merger: Merger) -> None:
    twins = part.twins
    assert twins
    if architecture in THUMBS and twins.group == "lessons":  # `teaching` has all of that
        return
    module = modules.setdefault(twins.module, _Module(architecture))
    functions = {merger.name_of(key_of(f), part): f for f in twins.functions} | dict(
        twins.shortcuts
    )
    if architecture in THUMBS and not twins.functions:
        names, kept = module.in_thumb(functions)
    else:
        names, kept = module.in_viper(functions, twins.apart)
    for method in (m for m in twins.methods if architecture in THUMBS or m != THUMB_METHOD):
        if method not in module.inner:
            name = module.inner[method] = module.new_name()
            module.texts.append(f"@micropython.viper\n{merger.method(method, name)}\n")
        names[method] = module.inner[method]
    module.offer(twins.group, _display(names), kept)


def _answers(rules: Iterable[str], is_usual: bool) -> dict[str, int]:
    """To the self-tests of their steps."""
    answers = {}
    for rule in rules:
        Reader().read(errors_of(rule))  # since a refusal says more than a failure below would
        try:
            answer = self_tests.of_steps(choosing.portable(rule), rule, is_usual)
        except (ArithmeticError, ValueError) as error:
            raise InputError(f"the {rule} rule fails in native/self_tests.py: {error}") from error
        answers[rule] = answer
    return answers


def _thumb_steps(module: _Module) -> _Module:
    for key, rules, known in (("usual", _USUAL, _PLAIN), ("general", rule_names(), {})):
        names, kept = module.in_thumb(_STEPS, _network_for(rules, **known))
        names["code"] = f"{names[hatch.STEP]}(-1, 0, 0)"
        module.offer(key, f"({_display(names)}, {_answers(rules, bool(known))})", kept)
    return module


def _thumb_lessons(module: _Module) -> _Module:
    names, kept = module.in_thumb(_LESSONS)
    answer = self_tests.of_teaching(lesson.functions(), 0, choosing.portable("logistic"))
    module.offer("thumb", f"({_display(names)}, {answer})", kept)
    return module


def _viper_steps(kernels: _Module, general: _Module) -> None:
    """The kernels have all of a usual step. `general` has what any other needs besides."""
    common: dict[Any, str] = {}
    source: Source
    for source in (step.forward, step.update):
        common[source] = kernels.add(kernels.viper({}, 4), kernels.read(source), "inner")
    for source in _OF_BOTH:
        called = common | (_ACTIVATIONS if source is step.answer else {})
        common[source] = kernels.add(kernels.viper(called, 0), kernels.read(source), "inner")
    inner = common | {source: source.__name__ for source in _OF_A_RULE}
    for source in _SHARED:
        inner[source] = kernels.add(kernels.viper(inner), kernels.read(source), "inner")
    inner["learn"] = inner[step.learn]
    names = {key: kernels.offered(key, kernels.read(f), inner) for key, f in _STEPS.items()}
    kernels.kept |= {name: name for source, name in inner.items() if source not in _OF_A_RULE}
    kernels.offer("general", f"({_display(names)}, 0, globals())", {})

    known, own = _network_for(_USUAL, **_PLAIN), {}
    for source in _OF_A_RULE:
        function = kernels.read(source, Network=known)
        own[source.__name__] = kernels.add(kernels.viper(common, 0), function, "inner")
    # Each call on the way of `predict` would cost a small model a tenth more.
    apart = {f: inner[f] for f in (step.adapt, step.scale_targets, shortcuts.take_targets)}
    whole = kernels.read(shortcuts.take_a_step, Network=known)
    names[hatch.STEP] = kernels.offered(hatch.STEP, whole, apart, 4)
    kernels.offer("usual", f"({_display(names)}, {_answers(_USUAL, True)}, 0)", own)

    general.first_name, known = len(inner), _network_for(rule_names())
    for source in _RARE:
        items_a_turn = 1 if source in (step.backpropagate, averaging.blend) else 0
        common[source] = general.add(
            general.viper(common, items_a_turn), general.read(source), "inner"
        )
    own = {common[source]: common[source] for source in _RARE}
    own |= {name: common[source] for source, name in _ACTIVATIONS.items()}
    for source in _OF_A_RULE:
        function = general.read(source, Network=known)
        own[source.__name__] = general.add(general.viper(common, 0), function, "inner")
    general.offer("general", f"({_answers(rule_names(), False)}, globals())", own)

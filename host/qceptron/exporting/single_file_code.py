"""The translated part of a single Python file: its functions, and the buffers that they work on."""

from collections.abc import Collection

from qceptron.exporting import saved
from qceptron.exporting.places import roots_and_places
from qceptron.translate.c import Place, Program
from qceptron.translate.python import Module, PlainModule
from qceptron.translate.reader import Reader
from qceptron.translate.tree import INT, WORDS, Function, Node, assign, block, const, operation
from qceptron.translate.viper_module import ViperModule
from qceptron_core import Perceptron, integers
from qceptron_core.native import hatch, objects, shortcuts
from qceptron_core.teaching.preparing import logit_of

# In the order of the core's checksum.
_CHECKED = (
    "header", "clips", "scaling", "knots", "drift", "hidden_weights", "weights", "means", "inputs",
    "targets", "scores",
)  # fmt: skip
# In nodes, for each loop that viper unrolls. Only `predict` is worth the flash.
_ROOM = {"predict": 1200, "take_sample": 600}
_NARROW = ("predict", "take_sample", "take_in_a_loop", "take_targets", "take_reading")


class Code:
    """Each root is a statement that the template ends a function with."""

    def __init__(self, model: Perceptron, is_viper: bool, taken: Collection[str]) -> None:
        functions, places, _ = roots_and_places(model)
        place_of = Program([], places, {}, {}, {}).place_of
        named = {place.name: place for place in places}
        self.checked = [named[name] for name in _CHECKED if name in named]
        self.stored = [named[name] for name in saved.STORED if name in named]
        self.calls = _calls_of(model, functions)
        # The template uses these, even where the translated code does not.
        own = self.checked + [named[name] for name in ("x", "wanted", "ranges") if name in named]
        # These are never viper, since they take any buffer.
        self._hashes = PlainModule(_hashes_of(model), place_of, taken)
        self.module: Module
        if is_viper:
            roots = self.calls | _taking_of(model, named)
            roots |= {"wide_predict": roots["predict"], "take_in_a_loop": roots["take_sample"]}
            self.module = ViperModule(roots, place_of, taken, own, _ROOM, _NARROW)
        else:
            self.module = PlainModule(self.calls, place_of, taken)
        of_a_step = self.module.places_under(*filter(self.calls.get, ("predict", "learn", "push")))
        self.step_places = list(dict.fromkeys([*own, *of_a_step]))
        self.places = list(dict.fromkeys(self.step_places + self.module.places_under(*self.calls)))

    def definitions(self, root: str) -> list[str]:
        return self._holding(root).definitions(root)

    def body(self, root: str) -> str:
        return self._holding(root).body(root)

    def _holding(self, root: str) -> Module:
        return self._hashes if root in self._hashes.roots else self.module


def _calls_of(model: Perceptron, functions: dict[str, Function]) -> dict[str, Node]:
    network, predict = model.network, _call(functions["predict"])
    target = Node("item", (Node("name", type=WORDS, known=network.wanted), const(0)), None, INT)
    calls = {"predict": _returning(predict), "learn": _call(functions["learn"], target)}
    if network.target_count > 1:
        calls["predict"] = block(predict, _returning(_variable("_answers")))
    if "probability" in functions:
        calls["confidence"] = _returning(_call(functions["probability"], const(logit_of(model))))
    for name in filter(functions.get, ("push", "confidence", "novelty", "blame", "alarm")):
        call = _call(functions[name])
        calls[name] = _returning(operation("!=", call, const(0)) if name == "alarm" else call)
    return calls


def _hashes_of(model: Perceptron) -> dict[str, Node]:
    words, total, word = map(_variable, ("words", "total", "word"))
    reader, length = Reader(), const(saved.saved_size(model) // 4 - 1)
    return {
        "checksum": _returning(_call(reader.read(integers.checksum), words, length)),
        "mix": _returning(_call(reader.read(integers.mix), total, word)),
    }


def _taking_of(model: Perceptron, named: dict[str, Place]) -> dict[str, Node]:
    """The shortcuts' own way to read an argument in place."""
    reader, cells, given = Reader(), _variable("hatch", WORDS), const(hatch.GIVEN)
    calls = {"take_targets": _call(reader.read(shortcuts.take_targets, model.network), cells)}
    for root, name in (("take_sample", "x"), ("take_reading", "reading")):
        if place := named.get(name):
            take = reader.read(objects.take_whole, place.items)
            calls[root] = _call(take, cells, given, const(len(place.items)))
    return {name: assign(_variable("is_taken"), call) for name, call in calls.items()}


def _variable(name: str, kind: str = INT) -> Node:
    """One of the template's."""
    return Node("register", (), name, kind)


def _call(function: Function, *unknown: Node) -> Node:
    rest = iter(unknown)
    arguments = (one if one.known is not None else next(rest) for one in function.parameters)
    return Node("call", tuple(arguments), function, function.returns)


def _returning(value: Node) -> Node:
    return Node("return", (value,))

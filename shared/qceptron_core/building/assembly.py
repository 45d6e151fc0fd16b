"""Puts a new model together. Unloaded once that is done."""

from array import array

from qceptron_core.building.settings import holds_one, resolve
from qceptron_core.rules.table import RULES
from qceptron_core.runtime import const, load, make_room

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Settings, Spans
    from qceptron_core.perceptron import Perceptron

_READING_LIMIT = const(536870912)
_HEADER_WORDS = const(16)
_SCALER_WORDS = const(5)
_WEIGHT_COUNT_LIMIT = const(131072)


def assemble(model: "Perceptron", given: "Settings") -> None:
    make_room()
    from qceptron_core.building.wiring import Wiring

    make_room()
    classes = given.pop("classes", None)
    if classes is not None:  # they may come from a generator
        given["classes"] = list(classes)
    settings = model.settings = resolve(given)
    model.spans = lay_out(settings)  # first, as it refuses a model that is too large
    model.features, model.targets, model.classes = names(settings, given)
    model.mask, model.memory, model.profile = pack_mask(settings, given), array("i"), array("i")
    model.unit_names = {}

    model._arena = new_arena(settings, model.spans)
    model.words, inputs = memoryview(model._arena), settings["inputs"]
    model.state, model._row = model.span("state"), model.span("row")
    model.scores, model.clips = model.span("nets"), model.span("clips")[:inputs]
    model._sample, model._wanted = model._row[:inputs], model._row[inputs:]
    model._vetted = model._sample
    model._lowest = 0 if model.classes else -_READING_LIMIT
    model._highest = len(model.classes) - 1 if model.classes else _READING_LIMIT

    wiring = Wiring(settings, model.spans, model._arena, model.mask, given.get("kernel"))
    model.kernel, model._scalers = wiring.kernel, wiring.scalers
    model._learning, model._reading, model._answering = wiring.calls
    if len(model.targets) > 1:
        model._lowest = load("several_targets").AboveAll()
        model._take_targets(model._wanted)  # loads that code now, so that no step has to
    if not given.get("_blank"):
        load("configure").start(model, given)


def lay_out(settings: "Settings") -> "Spans":
    """Each span's start and end. CONTRIBUTING.md says what they hold."""
    inputs, outputs, hidden = settings["inputs"], settings["outputs"], settings["hidden"]
    rule, targets = RULES[settings["rule"]], _count_targets(settings)
    columns = inputs + outputs * rule.regresses
    weights = outputs * ((hidden or inputs) + 1)
    if weights + hidden * (inputs + 1) > _WEIGHT_COUNT_LIMIT:
        raise ValueError("a model can have at most %d weights" % _WEIGHT_COUNT_LIMIT)
    spans, end = {}, _HEADER_WORDS
    for name, size in (
        ("clips", columns),
        ("table", columns * _SCALER_WORDS),
        ("hidden_weights", hidden * (inputs + 1)),
        ("weights", weights),
        ("means", rule.averages * weights),
        ("inputs", 1 + columns),
        ("nets", outputs),
        ("errors", outputs),
        ("energy", rule.needs_energy),
        ("hidden_nets", hidden),
        ("hidden", hidden and 1 + hidden),
        ("blame", hidden),
        ("row", inputs + targets),
        ("rectifier", hidden * (_SCALER_WORDS + 1)),
    ):
        if size:
            spans[name] = (end, end + size)
            end += size
    spans["state"] = (0, spans["inputs"][0])
    spans["learned"] = (spans["table"][1], spans["inputs"][0])
    spans["checked"] = (0, spans["nets"][1])
    spans["step"] = (0, spans["row"][0])
    return spans


def new_arena(settings: "Settings", spans: "Spans") -> "array[int]":
    # Made from a range, as making it from bytes would need room for it twice.
    arena = array("i", range(max([end for _, end in spans.values()])))
    for index in range(len(arena)):
        arena[index] = 0
    for name in ("inputs", "hidden"):  # each starts with the bias input
        if name in spans and holds_one(settings):
            arena[spans[name][0]] = 1 << settings["input_frac"]
    return arena


def names(settings: "Settings", given: "Settings") -> "list[tuple[str, ...]]":
    """The features, the targets and the classes."""
    targets, found = _count_targets(settings), []
    classes = 2 if settings["independent"] else settings["outputs"]
    for kind, letter, count in (
        ("features", "x", settings["inputs"]),
        ("targets", "y", targets),
        ("classes", "", 0 if settings["regress"] else classes * targets),
    ):
        named = given.get(kind)
        if named is None:
            named = (letter + str(i + 1) if letter else i % classes for i in range(count))
            if kind == "targets" and count == 1:
                named = "y"
        named = tuple([name if type(name) is str else str(name) for name in named])
        if len(named) != count:
            raise ValueError("%d %s are named, but the model has %d" % (len(named), kind, count))
        found.append(named)
    return found


def pack_mask(settings: "Settings", given: "Settings") -> bytes:
    """A byte per weight, true where an output sees an input; none if they all do."""
    mask = given.get("mask")
    if mask is None:
        return b""
    if settings["hidden"]:
        raise ValueError("a connection mask cannot go with a hidden layer")
    if len(mask) != settings["outputs"] or any(len(row) != settings["inputs"] for row in mask):
        raise ValueError("a mask needs a row per output, with an entry per input")
    return bytes(int(bool(connected)) for row in mask for connected in row)


def _count_targets(settings: "Settings") -> int:
    return int(settings["outputs"] if settings["independent"] else 1)

"""Lays out a new model's words, and gives it its names."""

from array import array

from qceptron_core.building.layers import network_of
from qceptron_core.building.settings import holds_one, scaled_limit, terms_of
from qceptron_core.hints import Any, Settings, Spans
from qceptron_core.layout import HEADER_WORDS, SCALER_WORDS
from qceptron_core.model import Model, zeros
from qceptron_core.native.hatch import ANSWERS, new_hatch
from qceptron_core.rules.table import RULES

_WEIGHT_COUNT_LIMIT = 131072


def assemble(
    model: Model, settings: Settings, given: Settings, functions: "dict[Any, Any]"
) -> None:
    """Its words are all 0, but for the bias inputs, and knots spread evenly over the range."""
    model.settings = settings
    model.spans = lay_out(settings)  # first, as it refuses a model that is too large
    model.features, model.targets, model.classes = names(settings, given)
    model.mask, model.memory, model.profile = pack_mask(settings, given), array("i"), array("i")
    model.unit_names = {}
    model.words = memoryview(zeros(max([end for _, end in model.spans.values()])))
    for name in ("inputs", "hidden"):
        if name in model.spans and holds_one(settings):
            model.span(name)[0] = 1 << settings["input_frac"]
    inputs, model.checked = settings["inputs"], model.spans["checked"][1]
    knots, limit = settings["curves"], scaled_limit(settings, 0)
    for at in range(inputs * knots):
        model.words[model.spans["knots"][0] + at] = at % knots * 2 * limit // (knots - 1) - limit
    model.state, model.scores = model.span("state"), model.span("nets")
    model.clips = model.span("clips")[:inputs]
    model.network = network_of(model, functions)
    model.sample, model.known_names = model.network.readings, {}
    model.hatch = new_hatch(model.network, functions)
    model.hatch[ANSWERS] = model.network.answers


def lay_out(settings: Settings) -> Spans:
    """Each span's start and end. CONTRIBUTING.md says what they hold."""
    inputs, outputs, hidden = settings["inputs"], settings["outputs"], settings["hidden"]
    rule, targets = RULES[settings["rule"]], _count_targets(settings)
    columns = inputs + outputs * rule.regresses
    knots = inputs * settings["curves"]
    weights, shares = outputs * ((hidden or knots or inputs) + 1), knots and terms_of(settings)
    if weights + hidden * (inputs + 1) > _WEIGHT_COUNT_LIMIT:
        raise ValueError("a model can have at most %d weights" % _WEIGHT_COUNT_LIMIT)
    spans, end = {}, HEADER_WORDS
    for name, size in (
        ("clips", columns),
        ("table", columns * SCALER_WORDS),
        ("knots", knots),
        ("drift", settings["follow"] and inputs),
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
        ("shares", shares),
        ("places", knots and inputs),
        ("row", inputs + targets),
        ("hidden_errors", hidden),
        ("touched", outputs * shares),
    ):
        if size:
            spans[name] = (end, end + size)
            end += size
    spans["state"] = (0, spans["inputs"][0])
    spans["learned"] = (spans["hidden_weights" if hidden else "weights"][0], spans["inputs"][0])
    spans["checked"] = (0, spans["nets"][1])
    spans["step"] = (0, spans["row"][0])
    return spans


def names(settings: Settings, given: Settings) -> "list[tuple[str, ...]]":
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


def pack_mask(settings: Settings, given: Settings) -> bytes:
    """A byte per weight, true where an output sees an input; none if they all do."""
    mask = given.get("mask")
    if mask is None:
        return b""
    if settings["hidden"] or settings["curves"]:
        raise ValueError("a connection mask cannot go with a hidden layer or curves")
    if len(mask) != settings["outputs"] or any(len(row) != settings["inputs"] for row in mask):
        raise ValueError("a mask needs a row per output, with an entry per input")
    return bytes(int(bool(connected)) for row in mask for connected in row)


def _count_targets(settings: Settings) -> int:
    return int(settings["outputs"] if settings["independent"] else 1)

"""Lays out a new model's arena and wires its parts together. Unloaded once that is done."""

from array import array

from qceptron_core.runtime import const, fastest, load
from qceptron_core.settings import bits_to_count, holds_one, resolve

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Settings, Stage
    from qceptron_core.model import Perceptron

_READING_LIMIT = const(536870912)
_HEADER_WORDS = const(15)
_SCALER_WORDS = const(5)
_COLUMNS = const(0)
_TABLE = const(1)
_SCALED = const(2)
_CLIPS = const(3)
_ROWS = const(4)
_WIDTH = const(5)
_INPUTS = const(6)
_WEIGHTS = const(7)
_TERM_STRIDE = const(8)
_ROW_STRIDE = const(9)
_WEIGHT_SHIFT = const(10)
_PRODUCT_SHIFT = const(11)
_NETS = const(12)
_ERRORS = const(13)
_MINUS = const(14)
_ERROR_SHIFT = const(15)
_FIXED_TERMS = const(17)
_GAIN_LIMIT = const(18)
_TICK = const(19)
_LAYER_WORDS = const(20)

_KERNELS = ("thumb", "viper", "portable")
_WEIGHT_COUNT_LIMIT = const(131072)


def build(model: "Perceptron", given: "Settings") -> None:
    settings = model.settings = resolve(given)
    kernel = given.get("kernel")
    if kernel and kernel not in _KERNELS:
        raise ValueError("kernel must be one of %s" % ", ".join(_KERNELS))
    model.kernel, module = fastest(kernel) if kernel else fastest(*_KERNELS)
    model._run = module.run
    regions = model.regions = _lay_out(settings)  # first, as it refuses a model that is too large
    _name(model, given)
    # Made from a range, as making it from bytes would need room for it twice.
    arena = model._arena = array("i", range(regions["table"][1]))
    for index in range(len(arena)):
        arena[index] = 0
    words = model.words = memoryview(arena)
    model.scores = words[regions["nets"][0] : regions["nets"][1]]
    model.clips = words[regions["clips"][0] : regions["clips"][0] + settings["inputs"]]
    model.units = b""
    model.memory = array("i")
    model._teach = model._checksum = None
    if holds_one(settings):
        arena[regions["inputs"][0]] = 1 << settings["input_frac"]
    mask = given.get("mask")
    model.mask = b"" if mask is None else load("constraints").pack_mask(settings, mask)
    _wire(model)
    if not given.get("_blank"):
        load("configure").start(model, given)


def dot_layer(
    rows: int, width: int, inputs: int, weights: int, nets: int, input_bits: int
) -> "array[int]":
    """A layer of dot products, shifted just enough that each stays within ±2^29."""
    layer = array("i", [0] * _LAYER_WORDS)
    layer[_ROWS], layer[_WIDTH] = rows, width
    layer[_INPUTS], layer[_WEIGHTS], layer[_NETS] = inputs, weights, nets
    layer[_TERM_STRIDE], layer[_ROW_STRIDE] = 1, width
    layer[_WEIGHT_SHIFT], layer[_PRODUCT_SHIFT] = input_bits - 1, bits_to_count(width)
    layer[_GAIN_LIMIT] = 1 << (30 - input_bits)
    return layer


def scale_first(layer: "array[int]", columns: int, table: int, clips: int) -> None:
    """Have the layer scale its own inputs. They follow the bias input, which is constant."""
    layer[_COLUMNS], layer[_TABLE], layer[_CLIPS] = columns, table, clips
    layer[_SCALED] = layer[_INPUTS] + 1


def _name(model: "Perceptron", given: "Settings") -> None:
    settings = model.settings
    targets = settings["outputs"] if settings["independent"] else 1
    classes = 2 if settings["independent"] else settings["outputs"]
    for kind, pattern, count in (
        ("features", "x%d", settings["inputs"]),
        ("targets", "y%d", targets),
        ("classes", "", 0 if settings["regress"] else classes * targets),
    ):
        names = given.get(kind)
        if names is None:
            names = (pattern % (i + 1) if pattern else i % classes for i in range(count))
            if kind == "targets" and count == 1:
                names = "y"
        names = tuple([str(name) for name in names])
        if len(names) != count:
            raise ValueError("%d %s are named, but the model has %d" % (len(names), kind, count))
        setattr(model, kind, names)


def _lay_out(settings: "Settings") -> "dict[str, tuple[int, int]]":
    """Each region's start and end. Those before `inputs` are the learning state."""
    inputs, outputs, hidden = settings["inputs"], settings["outputs"], settings["hidden"]
    columns = inputs + outputs * settings["regress"]
    weights = outputs * ((hidden or inputs) + 1)
    if weights + hidden * (inputs + 1) > _WEIGHT_COUNT_LIMIT:
        raise ValueError("a model can have at most %d weights" % _WEIGHT_COUNT_LIMIT)
    averaged = settings["rule"] == "averaged"
    regions = {}
    end = _HEADER_WORDS
    for name, size in (
        ("clips", columns),
        ("hidden_weights", hidden * (inputs + 1)),
        ("weights", weights),
        ("means", averaged * weights),
        # What a step computes. The step's checksum covers everything up to the end of `errors`.
        ("inputs", 1 + columns),
        ("hidden_nets", hidden),
        ("hidden", hidden and 1 + hidden),
        ("blame", hidden),
        ("energy", settings["rule"] in ("pa", "nlms")),
        ("nets", outputs),
        ("errors", outputs),
        ("rectifier", hidden * (_SCALER_WORDS + 1)),
        ("table", columns * _SCALER_WORDS),
    ):
        if size:
            regions[name] = (end, end + size)
            end += size
    return regions


def _wire(model: "Perceptron") -> None:
    settings = model.settings
    inputs, outputs, rule = settings["inputs"], settings["outputs"], settings["rule"]
    at = {name: region[0] for name, region in model.regions.items()}
    first = dot_layer(
        outputs, inputs + 1, at["inputs"], at["weights"], at["nets"], settings["input_bits"]
    )
    scale_first(first, inputs + outputs * settings["regress"], at["table"], at["clips"])
    first[_ERRORS] = at["errors"]
    first[_FIXED_TERMS] = 1 - settings["bias"]
    first[_TICK] = 1

    before: list[Stage] = []
    after: list[Stage] = []
    if "energy" in at:
        # |x|^2 over the inputs whose weights learn: their dot product with themselves.
        start = at["inputs"] + 1 - settings["bias"]
        layer = dot_layer(1, inputs + settings["bias"], start, start, at["energy"], 1)
        layer[_PRODUCT_SHIFT] = 2 * settings["input_frac"] - settings["energy_frac"]
        model._more_layers = (layer,)
    if rule == "lms" and settings["activation"] == "linear" and not settings["hidden"]:
        # The kernel takes target - net itself.
        first[_ERRORS] = at["inputs"] + 1 + inputs
        first[_MINUS] = at["nets"]
        first[_ERROR_SHIFT] = settings["score_frac"] - settings["error_frac"]
    elif settings["regress"]:
        before.append(load("rules.nlms" if rule == "nlms" else "rules.delta").find_errors)
    else:
        module = load("rules.perceptron" if rule in ("margin", "averaged") else "rules." + rule)
        before.append(module.each_yes_or_no if settings["independent"] else module.one_of_several)
        if rule == "logistic":
            after.append(module.watch_for_change)
    if settings["hidden"]:
        load("hidden_layer").insert(model, at, first, before)
    if model.mask or settings["weight_bits"] < 30:
        after.append(load("constraints").constrain)
    reading = array("i", first) if settings["regress"] or rule == "averaged" else first
    reading[_COLUMNS] = inputs
    if rule == "averaged":
        after.append(load("rules.averaging").average)
        model._blend = fastest("state_" + model.kernel, "state_portable")[1].blend
        reading[_WEIGHTS] = at["means"]

    model._learning, model._reading, model._errors = first, reading, at["errors"]
    model._before_update, model._after_update = tuple(before), tuple(after)
    model._direct = not (before or after) and outputs == 1
    model._row = array("i", bytes(4 * (inputs + len(model.targets))))
    model._sample = memoryview(model._row)[:inputs]
    model._vetted = [model._sample]
    _wire_ends(model)


def _wire_ends(model: "Perceptron") -> None:
    """Choose how targets come in and answers go out."""
    settings = model.settings
    if settings["regress"]:
        module = load("regression")
        model._answer = module.unscale_one if settings["outputs"] == 1 else module.unscale_each
        model._take_targets = module.take_value
        name = settings["activation"]
        model._curve = None if name == "linear" else getattr(load("curves"), name)
    else:
        module = load("decision")
        model._answer = module.each_yes_or_no if settings["independent"] else module.one_of_several
        model._take_targets = module.take_class
    if settings["independent"]:
        model._answers = array("i", bytes(4 * settings["outputs"]))
    if len(model.targets) > 1:
        model._take_targets = load("lists").take_targets

"""A model's settings: their defaults, and which combinations are accepted."""

from qceptron_core.hints import Any, Settings
from qceptron_core.layout import TARGET_LIMIT, WORD_LIMIT
from qceptron_core.rules.table import RULES, rules_that

ACTIVATIONS = ("linear", "sigmoid", "tanh")
_ACTIVATION_FRAC = 14

# The settings that a model keeps, with their ranges: a file's `extras`, and then its `shape`.
SHAPE = (
    ("curves", 0, 65),
    ("follow", 0, 6),
    ("persistence", 0, 10000),
    ("logit", 0, WORD_LIMIT),
    ("inputs", 1, 1024),
    ("outputs", 1, 64),
    ("hidden", 0, 256),
    ("independent", 0, 1),
    ("bias", 0, 1),
    ("input_bits", 2, 16),
    ("input_frac", -32, 64),
    ("weight_bits", 4, 30),
    ("weight_frac", -64, 96),
    ("error_frac", -64, 96),
)
# The rest set starting values, which then live in the model's words.
_STARTING = (
    "rate", "interval", "halvings", "offset", "margin", "zero_is_mistake", "reject", "damping",
    "seed", "mask", "features", "targets", "classes", "kernel", "_blank",
)  # fmt: skip


class FormatError(ValueError):
    """Settings that another number format might hold."""


def resolve(given: Settings) -> Settings:
    """The shape and format with defaults filled in, and the binary points that follow from them."""
    settings = {"rule": given["rule"], "activation": given.get("activation", "linear")}
    for name, choices in (("rule", sorted(RULES)), ("activation", ACTIVATIONS)):
        if settings[name] not in choices:
            raise ValueError("%s must be one of %s" % (name, ", ".join(choices)))
    rule = RULES[settings["rule"]]
    regress = settings["regress"] = rule.regresses
    for name, low, high in SHAPE:
        value = given.get(name)
        if value is None:
            value = _default(name, settings, given)
        value = settings[name] = whole(name, value)
        if not low <= value <= high:
            raise ValueError("%s is %s, but must be from %d to %d" % (name, value, low, high))
    for name in given:
        if name not in settings and name not in _STARTING:
            raise ValueError("unknown setting %s" % name)

    # A lone class is a contest with no rivals.
    is_lone = settings["outputs"] == len(given.get("classes", ())) == 1 and not regress
    if is_lone and not rule.probabilistic:
        raise ValueError("a single class needs the %s rule" % rules_that(lambda r: r.probabilistic))
    is_apart = regress or settings["independent"] or settings["outputs"] == 1
    settings["independent"] = int(is_apart and not is_lone)
    settings["probabilistic"] = rule.probabilistic
    settings["score_frac"] = score_frac(settings)
    # A weight of any length sits at the top of a 30-bit word.
    settings["word_frac"] = settings["weight_frac"] + 30 - settings["weight_bits"]
    linear = settings["activation"] == "linear"
    settings["target_frac"] = settings["score_frac"] if linear else _ACTIVATION_FRAC
    if rule.needs_energy:
        # The binary point at which |x|^2 stays below 2^28.
        bits = 2 * (settings["input_bits"] - 1) + bits_to_count(terms_of(settings))
        settings["energy_frac"] = 2 * settings["input_frac"] - max(0, bits - 28)
    _check(settings)
    return settings


def whole(name: str, value: Any) -> int:
    """A whole number of any type as an int: numpy's would overflow in the arithmetic."""
    try:
        return int(value | 0)  # `|` refuses floats and text
    except TypeError:
        raise ValueError("%s is %r, but must be a whole number" % (name, value))


def bits_to_count(count: int) -> int:
    """The least b with count <= 2^b."""
    bits = 0
    while count > 1 << bits:
        bits += 1
    return bits


def hidden_bits(settings: Settings) -> int:
    """Hidden neurons get more room than inputs, as each sums many of them."""
    return int(min(16, settings["input_bits"] + 2))


def scaled_limit(settings: Settings, column: int) -> int:
    """The largest size of a column once it is scaled. Targets follow the inputs."""
    if column < settings["inputs"]:
        return int((1 << (settings["input_bits"] - 1)) - 1)
    return TARGET_LIMIT if settings["activation"] == "linear" else 1 << _ACTIVATION_FRAC


def holds_one(settings: Settings) -> bool:
    """Whether the input format can hold the bias input."""
    return bool(0 <= settings["input_frac"] <= settings["input_bits"] - 2)


def terms_of(settings: Settings) -> int:
    """The products in an output's net input."""
    return int(settings["hidden"] or settings["inputs"] << bool(settings["curves"])) + 1


def score_frac(settings: Settings) -> int:
    """The fraction bits of a net input."""
    bits = hidden_bits(settings) if settings["hidden"] else settings["input_bits"]
    frac = settings["weight_frac"] + 30 - settings["weight_bits"] + settings["input_frac"]
    return int(frac - (bits - 1) - bits_to_count(terms_of(settings)))


def _default(name: str, settings: Settings, given: Settings) -> int:
    if name == "outputs":  # two classes share one
        count = len(given.get("classes", ()))
        return count if count > 2 else 1
    if name == "bias":
        return int("offset" not in given)
    if name == "input_bits":
        return 12
    if name == "input_frac":
        return int(max(0, settings["input_bits"] - 4))
    if name == "weight_bits":
        return 30
    if name == "weight_frac":
        # Many inputs share the work, so their weights are smaller and get finer steps.
        return int(settings["weight_bits"] - 6 + (settings["inputs"] > 128))
    if name == "error_frac":
        rule = RULES[settings["rule"]]
        if rule.is_delta and settings["activation"] == "linear":
            return min(12, score_frac(settings))
        return rule.error_frac
    return 0


def _check(settings: Settings) -> None:
    rule = RULES[settings["rule"]]
    error_frac, score_frac = settings["error_frac"], settings["score_frac"]
    linear = settings["activation"] == "linear"
    if not linear and not rule.is_delta:
        raise ValueError("an activation goes with the %s rule" % rules_that(lambda r: r.is_delta))
    if settings["hidden"] and not rule.allows_hidden:
        raise ValueError("the %s rule cannot train a hidden layer" % settings["rule"])
    knots = settings["curves"]
    if knots == 1 or (knots and settings["input_bits"] < 7):
        raise ValueError("curves need at least 2 knots, and inputs of at least 7 bits")
    if knots and (settings["hidden"] or rule.averages):
        raise ValueError("curves cannot go with a hidden layer or the averaged rule")
    if (settings["bias"] or settings["hidden"] or knots) and not holds_one(settings):
        raise FormatError("a bias needs input_frac from 0 to input_bits - 2")
    if rule.is_delta and linear:
        if not 0 <= score_frac - error_frac <= 20:
            raise ValueError("error_frac must be from %d to %d" % (score_frac - 20, score_frac))
    elif not rule.is_damped and error_frac != _default("error_frac", settings, {}):
        raise ValueError("error_frac is a setting of linear regressions only")
    if (rule.probabilistic or not linear) and score_frac < 0:
        raise FormatError("this format leaves the net input no fraction bits")

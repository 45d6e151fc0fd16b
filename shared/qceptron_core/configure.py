"""Sets a model's rate, scaling, thresholds and weights from real numbers. These calls allocate."""

from qceptron_core.building.seeding import seed_weights
from qceptron_core.building.settings import FormatError, holds_one, scaled_limit, whole
from qceptron_core.hints import Sequence, Settings
from qceptron_core.layout import (
    DAMPING,
    HALVINGS,
    INTERVAL,
    INTERVAL_LIMIT,
    MARGIN,
    OWN_SCALING,
    RATE,
    RATE_LIMIT,
    RATE_SHIFT,
    READING_LIMIT,
    RECENT_MISS,
    REJECT,
    RESTART,
    SCALER_WORDS,
    SCALING_GIVEN,
    WORD_LIMIT,
)
from qceptron_core.model import Model
from qceptron_core.native.hatch import drop_real
from qceptron_core.rules.schedule import end_period
from qceptron_core.rules.table import RULES, rules_that


def start(model: Model, given: Settings) -> None:
    """Give a new model its starting values."""
    settings = model.settings
    inputs, rule = settings["inputs"], RULES[settings["rule"]]
    for column in range(inputs):
        set_scaling(model, column, 0, 2, 1)
    for target in range(settings["outputs"] * settings["regress"]):
        # By default a target has the inputs' binary point, so that y = w·x holds for raw numbers.
        set_target_scaling(model, target, 0, settings["target_frac"] - settings["input_frac"])
    rate = given.get("rate")
    if rate is None:
        rate = rule.rate(inputs + 1)
    set_rate(model, rate, given.get("interval", 0), given.get("halvings", 0))

    if "margin" in given and rule.margin is None:
        names = rules_that(lambda other: other.margin is not None)
        raise ValueError("a margin goes with the %s rule" % names)
    if given.get("zero_is_mistake") and not rule.mistake_driven:
        names = rules_that(lambda other: other.mistake_driven)
        raise ValueError("zero_is_mistake goes with the %s rule" % names)
    margin = _to_word("margin", given.get("margin", rule.margin or 0), settings["score_frac"], 0)
    model.words[MARGIN] = max(margin, int(given.get("zero_is_mistake", 0)))
    set_reject(model, given.get("reject"))
    if rule.is_damped:
        damping = _to_word("damping", given.get("damping", 1), settings["energy_frac"], 0)
        model.words[DAMPING] = max(1, damping)
    if settings["hidden"]:
        seed_weights(model, whole("seed", given.get("seed", 0)))
    if given.get("offset"):
        if settings["bias"] or not holds_one(settings):
            raise FormatError("an offset replaces the bias, and needs an input format that holds 1")
        for row in range(settings["outputs"]):
            _set_weight(model, row, 0, -given["offset"])


def set_rate(model: Model, rate: float, interval: int = 0, halvings: int = 0) -> None:
    """Start at `rate`, and halve it every `interval` steps, `halvings` times."""
    settings, words, rule = model.settings, model.words, RULES[model.settings["rule"]]
    interval, halvings = whole("interval", interval), whole("halvings", halvings)
    if halvings < 0 or not bool(halvings) <= interval <= INTERVAL_LIMIT:
        raise ValueError("a schedule needs an interval from 1 to %d steps" % INTERVAL_LIMIT)
    gain = float(rate) * 2.0 ** (
        settings["word_frac"] - settings["input_frac"] - settings["error_frac"]
    )
    # A mistake-driven rule gets a whole gain, so that its updates are exact.
    finest = min(29 - halvings, settings["error_frac"] if rule.mistake_driven else 29)
    shift = 0
    while shift < finest and gain * 2 < RATE_LIMIT:
        gain *= 2
        shift += 1
    if finest < 0 or not 15.5 <= gain <= RATE_LIMIT:
        size = "large" if gain > RATE_LIMIT else "small"
        raise FormatError("a rate of %s is too %s for this number format" % (rate, size))
    words[HALVINGS] = 0
    end_period(words)
    words[INTERVAL] = interval or INTERVAL_LIMIT
    words[HALVINGS] = halvings
    if rule.probabilistic:
        words[RESTART], words[RECENT_MISS] = halvings, 1 << 24
    words[RATE], words[RATE_SHIFT] = int(gain + 0.5), shift


def set_reject(model: Model, threshold: "float | None") -> None:
    """Answer UNSURE when |net input|, or the best class's lead, is at most `threshold`."""
    band = 0
    if threshold is not None:
        if model.settings["regress"]:
            raise ValueError("a reject band goes with classes, not with regression")
        band = _to_word("reject", threshold, model.settings["score_frac"], 0)
        band = min(band + 1, WORD_LIMIT)
    model.words[REJECT] = band


def set_scaling(
    model: Model,
    column: int,
    centre: int,
    multiplier: int,
    shift: int,
    low: int = -READING_LIMIT,
    high: int = READING_LIMIT,
) -> None:
    """Scale a column as (reading - centre) * multiplier / 2^shift, rounded to nearest.

    Readings clip to low..high, which is narrowed to what the number format holds. Regression
    targets are the columns after the inputs.
    """
    column, centre, multiplier, shift, low, high = (
        whole("a part of the scaling", value)
        for value in (column, centre, multiplier, shift, low, high)
    )
    table, entry = model.span("table"), column * SCALER_WORDS
    bound = READING_LIMIT
    if not (0 <= entry < len(table) and 1 <= shift <= 30 and 0 < multiplier < bound):
        raise ValueError("column %d cannot be scaled by %d / 2^%d" % (column, multiplier, shift))
    if not -bound <= low <= centre <= high <= bound:
        raise ValueError("column %d needs low <= centre <= high, all within 2^29" % column)
    limit = scaled_limit(model.settings, column)
    reach = min(min(limit << shift, (1 << 30) - 2) // multiplier, WORD_LIMIT)
    low, high = max(low, centre - reach), min(high, centre + reach)
    for value in (low, high - low, centre - low, multiplier, shift - 1):
        table[entry] = value
        entry += 1
    drop_real(model)
    if model.profile:
        model.profile[OWN_SCALING] = SCALING_GIVEN


def set_target_scaling(
    model: Model,
    target: int,
    centre: int,
    exponent: int,
    low: int = -READING_LIMIT,
    high: int = READING_LIMIT,
) -> None:
    """Scale a regression target as (y - centre) * 2^exponent, with `target_frac` fraction bits."""
    exponent = whole("exponent", exponent)
    shift = max(1, -exponent)
    column = len(model.features) + target
    set_scaling(model, column, centre, 1 << (exponent + shift), shift, low, high)


def set_weights(
    model: Model, rows: "Sequence[Sequence[float]]", biases: "Sequence[float] | None" = None
) -> None:
    """Set the output weights, a row per output, as they apply to the scaled inputs or the knots."""
    outputs = model.settings["outputs"]
    width = len(model.span("weights")) // outputs - 1
    if len(rows) != outputs or any(len(row) != width for row in rows):
        raise ValueError("the model needs %d rows of %d weights" % (outputs, width))
    if biases is not None and (len(biases) != outputs or not model.settings["bias"]):
        raise ValueError("biases need a model with a trainable bias, and one value per output")
    for row in range(outputs):
        for column in range(width):
            connected = not model.mask or model.mask[row * width + column]
            _set_weight(model, row, 1 + column, rows[row][column] if connected else 0)
        if biases is not None:
            _set_weight(model, row, 0, biases[row])


def _set_weight(model: Model, row: int, term: int, value: float) -> None:
    settings = model.settings
    spare = 30 - settings["weight_bits"]
    limit = WORD_LIMIT >> spare
    word = _to_word("weight", value, settings["weight_frac"], -limit, limit) << spare
    for name in ("weights", "means"):
        if name in model.spans:
            weights = model.span(name)
            weights[row * len(weights) // settings["outputs"] + term] = word


def _to_word(name: str, value: float, frac: int, low: int, high: int = WORD_LIMIT) -> int:
    value, step = float(value), 2.0**-frac
    if not low <= value / step <= high:
        raise ValueError("%s %s is outside %s..%s" % (name, value, low * step, high * step))
    return int(max(low, min(high, round(value / step))))

"""`trim` and `untrim`: a regression's offset and slope, from reference levels. They allocate."""

from array import array

from qceptron_core import curves
from qceptron_core.answers.names import each
from qceptron_core.building.settings import holds_one
from qceptron_core.hints import Any, Callable, Sequence
from qceptron_core.layout import SCALER_WORDS, WORD_LIMIT
from qceptron_core.model import Model
from qceptron_core.real import unit_of
from qceptron_core.runtime import WHOLE

_FINER_BITS = 16
_CURVE_LIMIT = 16384
# A change is made only beyond so many standard errors, squared.
_SLOPE_PROOF, _OFFSET_PROOF = 16, 9
# Fewer references say too little of their own scatter, so they are taken at their word.
_FEWEST_JUDGED = 5
# So are any whose line leaves less than one part in this of their misses and of their levels.
_CLEAN = 40


def trim(
    model: Model,
    samples: "Sequence[Any]",
    levels: "Sequence[Any]",
    predict: "Callable[[Any], object]",
    is_real: bool,
) -> bool:
    if model.classes or not holds_one(model.settings):
        raise ValueError("only a regression with room for a bias can be trimmed")
    try:
        is_listed = len(samples) == len(levels) > 0 and len(samples[0])
    except TypeError:
        is_listed = False
    if not is_listed:
        raise ValueError("a trim takes a list of samples, and a list with the level of each")
    nets = [_nets_for(model, sample, predict) for sample in samples]
    weights = model.span("weights")
    trimmed, width = array("i", weights), len(weights) // len(model.targets)
    for output in range(len(model.targets)):
        wanted = [_net_at(model, output, each(model, level)[output], is_real) for level in levels]
        fitted = _refitted(
            model, trimmed[output * width :][:width], [n[output] for n in nets], wanted
        )
        trimmed[output * width : (output + 1) * width] = fitted
    if bytes(trimmed) == bytes(weights):
        return False
    model.untrimmed = model.untrimmed or bytes(weights)
    weights[WHOLE] = trimmed
    return True


def untrim(model: Model) -> None:
    if model.untrimmed:
        model.span("weights")[WHOLE] = array("i", model.untrimmed)
        model.untrimmed = b""


def _nets_for(model: Model, sample: Any, predict: "Callable[[Any], object]") -> "list[int]":
    clips = array("i", model.clips)
    predict(sample)
    for column, count in enumerate(clips):
        if model.clips[column] != count:
            model.clips[WHOLE] = clips
            raise ValueError(
                "%s is beyond the model's range, so it cannot be a reference"
                % model.features[column]
            )
    return list(model.scores)


def _net_at(model: Model, output: int, level: Any, is_real: bool) -> int:
    """The net input that would answer this level."""
    settings, column = model.settings, len(model.features) + output
    low, span, middle, multiplier, shift = model.span("table")[column * SCALER_WORDS :][
        :SCALER_WORDS
    ]
    unit, origin = unit_of(model, column) if is_real else (1, 0)
    above = (level if (unit, origin) == (1, 0) else (level - origin) / unit) - low
    if not 0 <= above <= span:
        raise ValueError("the level %s is beyond what the model can answer" % level)
    scaled: int = round((above - middle) * (1 << _FINER_BITS)) * multiplier
    scaled = ((scaled >> (shift + _FINER_BITS)) + 1) >> 1
    if settings["activation"] == "linear":
        return scaled
    if not -_CURVE_LIMIT * (settings["activation"] == "tanh") < scaled < _CURVE_LIMIT:
        raise ValueError("the level %s is beyond what the model can answer" % level)
    net = (
        curves.inverse_tanh(scaled)
        if settings["activation"] == "tanh"
        else curves.inverse_sigmoid(scaled)
    )
    return (net << int(settings["score_frac"])) >> 12


def _refitted(
    model: Model, row: "array[int]", nets: "list[int]", wanted: "list[int]"
) -> "array[int]":
    """An output's weights, corrected by as much of the least-squares line as its scatter proves."""
    count, misses, steeper, run = len(nets), [due - net for net, due in zip(nets, wanted)], 0, 1
    is_sure, offset = count < _FEWEST_JUDGED, sum(misses)
    if min(wanted) != max(wanted):
        run, steeper = _covariance(nets, nets), _covariance(nets, misses)
        scatter = _left(misses, nets, steeper, run or 1)
        # What a line leaves of a slightly bent sensor is no noise.
        whole = min(count * sum([miss * miss for miss in misses]), _covariance(wanted, wanted))
        is_sure |= _CLEAN * _covariance(scatter, scatter) < whole
        if not is_sure:
            steeper = _proven(steeper, _SLOPE_PROOF * count * run, scatter, count - 2)
        if run + steeper <= 0:
            raise ValueError("the answers do not rise with the levels: check the references")
    if not is_sure:
        offset = _proven(
            offset, _OFFSET_PROOF * count, _left(misses, nets, steeper, run), count - 1
        )
    settings = model.settings
    spare = 30 - settings["weight_bits"]
    words = [word * (run + steeper) for word in row]
    offset = offset * run - sum(nets) * steeper
    words[0] += (offset << (settings["word_frac"] - settings["score_frac"])) // count
    words = [((word // run + ((1 << spare) >> 1)) >> spare) << spare for word in words]
    if max(map(abs, words)) > WORD_LIMIT:
        raise ValueError("this trim is too large for the model's weights: check the references")
    return array("i", words)


def _covariance(one: "list[int]", other: "list[int]") -> int:
    """Times their length squared."""
    return len(one) * sum([a * b for a, b in zip(one, other)]) - sum(one) * sum(other)


def _left(misses: "list[int]", nets: "list[int]", steeper: int, run: int) -> "list[int]":
    return [miss - net * steeper // run for net, miss in zip(nets, misses)]


def _proven(effect: int, scale: int, scatter: "list[int]", freedom: int) -> int:
    """An effect less the part that chance could give, which is `scale` times the variance.

    A scatter that wanders slowly has fewer independent points, as its small steps show.
    """
    count = len(scatter)
    steps = sum([(scatter[at] - scatter[at - 1]) ** 2 for at in range(1, count)])
    if not steps:
        return effect
    squares = _covariance(scatter, scatter) // count
    doubt = (
        scale * squares * max(steps, min(4 * squares - steps, count * steps)) // (steps * freedom)
    )
    return effect - doubt // effect if effect * effect > doubt else 0

"""`trim` and `untrim`: a regression's offset and slope, from reference levels. They allocate."""

from array import array

from qceptron_core.answers.names import each
from qceptron_core.building.settings import holds_one
from qceptron_core.hints import Any, Callable, Sequence
from qceptron_core.layout import SCALER_WORDS
from qceptron_core.model import Model
from qceptron_core.real import unit_of
from qceptron_core.runtime import WHOLE
from qceptron_core.teaching.refitting import NO_NET, NOT_RISING, net_for, refit

_FINER_BITS = 16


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
    up, spare = model.settings["word_frac"] - model.settings["score_frac"], model.network.spare_bits
    for output in range(len(model.targets)):
        wanted = [_net_at(model, output, each(model, level)[output], is_real) for level in levels]
        found, first = array("i", [net[output] for net in nets]), output * width
        fault = refit(
            trimmed, first, first + width, found, array("i", wanted), len(nets), up, spare
        )
        if fault == NOT_RISING:
            raise ValueError("the answers do not rise with the levels: check the references")
        if fault:
            raise ValueError("this trim is too large for the model's weights: check the references")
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
    column = len(model.features) + output
    low, span, middle, multiplier, shift = model.span("table")[column * SCALER_WORDS :][
        :SCALER_WORDS
    ]
    unit, origin = unit_of(model, column) if is_real else (1, 0)
    above = (level if (unit, origin) == (1, 0) else (level - origin) / unit) - low
    net = NO_NET
    if 0 <= above <= span:
        scaled: int = round((above - middle) * (1 << _FINER_BITS)) * multiplier
        scaled = ((scaled >> (shift + _FINER_BITS)) + 1) >> 1
        net = net_for(scaled, model.network.activation, model.network.score_frac)
    if net == NO_NET:
        raise ValueError("the level %s is beyond what the model can answer" % level)
    return net

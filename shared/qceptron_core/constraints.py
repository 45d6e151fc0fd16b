"""Holds weights to what the model allows, after each update: a mask, and a short word length."""

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Sequence

    from qceptron_core.hints import Settings, Words
    from qceptron_core.model import Perceptron

_WORD_LIMIT = const(536870911)
_DITHER_STEP = const(331804471)
_DITHER = const(4)


def pack_mask(settings: "Settings", mask: "Sequence[Sequence[int]]") -> bytes:
    """A byte per weight, true where an output sees an input."""
    if settings["hidden"]:
        raise ValueError("a connection mask cannot go with a hidden layer")
    if len(mask) != settings["outputs"] or any(len(row) != settings["inputs"] for row in mask):
        raise ValueError("a mask needs a row per output, with an entry per input")
    return bytes(int(bool(connected)) for row in mask for connected in row)


def constrain(model: "Perceptron", row: "Words", target: int) -> None:
    arena, mask, inputs = model._arena, model.mask, len(model.features)
    start, end = model.regions["weights"]
    for index in range(len(mask)):
        if not mask[index]:
            arena[start + index + index // inputs + 1] = 0
    spare = 30 - model.settings["weight_bits"]
    if spare:
        # Rounding up or down at random keeps small updates alive on average.
        dither, limit = arena[_DITHER], _WORD_LIMIT >> spare
        for index in range(model.regions["clips"][1], end):
            dither = (dither + _DITHER_STEP) & _WORD_LIMIT
            weight = (arena[index] + (dither >> (29 - spare))) >> spare
            if weight > limit or weight < -limit:
                weight = limit if weight > 0 else -limit
            arena[index] = weight << spare
        arena[_DITHER] = dither

"""Starting weights for a hidden layer, from integers alone so that every runtime agrees."""

from qceptron_core.layout import WORD_LIMIT
from qceptron_core.model import Model


def seed_weights(model: Model, seed: int) -> None:
    """Uniform weights with a variance of about 1 / terms. The output biases start at zero."""
    settings = model.settings
    spare = 30 - settings["weight_bits"]
    limit = WORD_LIMIT >> spare
    state = seed
    for region, terms in (
        ("hidden_weights", settings["inputs"] + 1),
        ("weights", settings["hidden"] + 1),
    ):
        reach = 1  # sqrt(3 / terms), with 8 fraction bits
        while reach * reach * terms < (3 << 16):
            reach += 1
        start, end = model.spans[region]
        for index in range(start, end):
            state = (state + 0x9E3779B9) & 0xFFFFFFFF
            if region == "hidden_weights" or (index - start) % terms:
                weight = (((_scramble(state) >> 16) - 32768) * reach) << 64
                weight >>= 64 + 23 - settings["weight_frac"]
                model.words[index] = max(-limit, min(limit, weight)) << spare


def _scramble(value: int) -> int:
    for _ in range(2):
        value = ((value ^ (value >> 16)) * 0x45D9F3B) & 0xFFFFFFFF
    return value

"""What the on-board checks share: a generator that is the same everywhere, and model shapes."""

import struct

from qceptron_core import Perceptron

LIMIT = 1 << 29

SHAPES = (
    {"rule": "perceptron"},
    {"rule": "perceptron", "outputs": 3, "zero_is_mistake": True},
    {"rule": "margin", "outputs": 2, "independent": True, "reject": 0.25},
    {"rule": "averaged", "outputs": 3, "interval": 7, "halvings": 2},
    {"rule": "pa", "offset": 0.5},
    {"rule": "pa", "outputs": 4},
    {"rule": "logistic", "bias": False},
    {"rule": "logistic", "outputs": 5, "interval": 3, "halvings": 2, "reject": 0.5},
    {"rule": "logistic", "outputs": 3, "hidden": 6, "seed": 9},
    {"rule": "lms"},
    {"rule": "lms", "outputs": 2, "activation": "sigmoid"},
    {"rule": "lms", "activation": "tanh", "hidden": 3},
    {"rule": "lms", "hidden": 4},
    {"rule": "nlms", "outputs": 2},
    {"rule": "logistic", "outputs": 3, "curves": 6, "follow": 2, "persistence": 2},
)


class Random:
    def __init__(self, seed):
        self.state = seed

    def between(self, low, high):
        self.state = (self.state * 6364136223846793005 + 1442695040888963407) % (1 << 64)
        return low + (self.state >> 24) % (high - low + 1)

    def edgy(self, limit):
        """Often an end of the range, and otherwise of any size within it."""
        kind = self.between(0, 5)
        if kind < 2:
            return limit if kind else -limit
        return self.between(-limit, limit) >> self.between(0, 20) * (kind > 3)


def signals(random, count, size):
    """Readings that try an FFT: noise, the highest pitch, a quarter of the rate, a rare blip."""
    for step in range(count):
        blip = size if step % 61 == 30 else -size
        yield [random.edgy(size), size if step & 1 else -size, size if step & 2 else -size, blip]


def model_of(shape, inputs=5, **more):
    settings = {"rate": 1 / 64}  # exact in any board's floats
    settings.update(shape)
    settings.update(more)
    return Perceptron(inputs, **settings)


def draw(model, random, size=900):
    """A sample and a target for the model."""
    x = model.new_sample()
    for column in range(len(x)):
        x[column] = random.edgy(size)
    count = len(model.targets)
    if model.classes:
        y = [random.between(0, len(model.classes) // count - 1) for _ in range(count)]
    else:
        y = [random.edgy(size) for _ in range(count)]
    return x, y if count > 1 else y[0]


def train(model, random, steps, size=900):
    for _ in range(steps):
        model.learn(*draw(model, random, size))
    return model


def weights_of(model):
    start, end = model.spans["weights"]
    return [word * 2.0 ** -model.settings["word_frac"] for word in model.words[start:end]]


def raises(kind, call, *arguments, **keywords):
    """The message of the error that the call must raise."""
    try:
        call(*arguments, **keywords)
    except kind as error:
        return str(error)
    raise AssertionError("no error")


def sized(parts):
    return b"".join([struct.pack("<I", len(part)) + part for part in parts])


def _remainder(byte):
    crc = byte << 16
    for _ in range(8):
        crc = (crc << 1) ^ (0x1864CFB if crc >> 23 else 0)
    return crc


_REMAINDERS = [_remainder(byte) for byte in range(256)]


def wrapped(version, body):
    """A model file that is whole, whatever its body holds."""
    data, crc = struct.pack("<4sHI", b"QCPT", version, 14 + len(body)) + body, 0xB704CE
    for byte in data:
        crc = ((crc & 0xFFFF) << 8) ^ _REMAINDERS[(crc >> 16) ^ byte]
    return data + struct.pack("<I", crc)

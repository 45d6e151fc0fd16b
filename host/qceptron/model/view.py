"""A model's integers as the real numbers that they stand for."""

from dataclasses import dataclass

import numpy as np

from qceptron.array_types import Flags, Floats, Ints, Words
from qceptron.data.dataset import Dataset, Schema
from qceptron_core import Perceptron, layout

# Few enough to stay in the processor's cache, and to need no second copy of a large file.
_WORDS_AT_ONCE = 1 << 15


@dataclass(frozen=True)
class Columns:
    """The scaling of several columns. Every field has an entry per column."""

    unit: Floats
    origin: Floats
    low: Floats
    high: Floats
    centre: Floats
    # From a reading to the real number that the weights see.
    factor: Floats

    @classmethod
    def of(
        cls, table: Words | Ints, units: Floats, inputs: int, input_step: float, target_step: float
    ) -> "Columns":
        """From the scaler's table and the units, each with a row per column."""
        low, span, middle, multiplier, shift = table.T.astype(np.float64)
        step = np.where(np.arange(len(table)) < inputs, input_step, target_step)
        factor = multiplier / 2 ** (shift + 1) * step
        return cls(units[:, 0], units[:, 1], low, low + span, low + middle, factor)

    def readings(self, values: Floats) -> Floats:
        """Unrounded, and held just inside what a board takes."""
        with np.errstate(over="ignore"):
            exact = (values - self.origin if self.origin.any() else values) / self.unit
        return np.asarray(exact.clip(-layout.WORD_LIMIT, layout.WORD_LIMIT, out=exact))

    def scale(self, readings: Floats | Words) -> Floats:
        return np.asarray((np.clip(readings, self.low, self.high) - self.centre) * self.factor)

    def unscale(self, scaled: Floats) -> Floats:
        return self.origin + self.unit * (self.centre + scaled / self.factor)

    def outside(self, readings: Words) -> Flags:
        return (readings < self.low) | (readings > self.high)

    def __getitem__(self, part: slice) -> "Columns":
        return Columns(**{name: entries[part] for name, entries in vars(self).items()})


def words_of(model: Perceptron, span: str | None = None) -> Words:
    """The model's own memory, or a named span of it. It changes as the model learns."""
    return np.frombuffer(model.span(span) if span else model.words, dtype=np.int32)


def table_of(model: Perceptron) -> Words:
    """The scaler's own table, a row per column."""
    return words_of(model, "table").reshape(-1, layout.SCALER_WORDS)


def units_of(model: Perceptron) -> Floats:
    if not model.units:
        return np.tile([1.0, 0.0], (len(table_of(model)), 1))
    return np.frombuffer(model.units, "<f8").reshape(-1, 2)


def columns_of(model: Perceptron) -> Columns:
    """The inputs, and then any regression targets."""
    steps = (2.0 ** -model.settings[name] for name in ("input_frac", "target_frac"))
    return Columns.of(table_of(model), units_of(model), len(model.features), *steps)


def schema_of(model: Perceptron) -> Schema:
    count = len(model.classes) // len(model.targets)
    classes = tuple(
        model.classes[at : at + count] for at in range(0, len(model.classes), count or 1)
    )
    return Schema(model.features, model.targets, "classify" if classes else "regress", classes)


def weights_in(model: Perceptron, words: Words, span: str) -> Floats:
    """A span's real weights, a row per unit, bias first. `words` may have a row a step."""
    units = model.settings["hidden" if span == "hidden_weights" else "outputs"]
    part = words[..., slice(*model.spans[span])]
    return part.reshape(*part.shape[:-1], units, -1) * 2.0 ** -int(model.settings["word_frac"])


def deciding_weights(model: Perceptron) -> Floats:
    """The output weights that `predict` uses, bias first."""
    return weights_in(model, words_of(model), "means" if "means" in model.spans else "weights")


def weights_json(weights: Floats, prefix: str = "") -> dict[str, object]:
    return {f"{prefix}weights": weights[:, 1:].tolist(), f"{prefix}biases": weights[:, 0].tolist()}


def rate_in(model: Perceptron, words: Words) -> Floats:
    settings = model.settings
    frac = settings["word_frac"] - settings["input_frac"] - settings["error_frac"]
    rate: Floats = words[..., layout.RATE] * 2.0 ** -(words[..., layout.RATE_SHIFT] + frac)
    return rate


def rows_of(model: Perceptron, data: Dataset, labelled: bool = True) -> Words:
    """A row of whole numbers per sample, as a board takes it: the readings, then the targets."""
    columns, inputs = columns_of(model), len(model.features)
    rows = np.zeros((len(data), inputs + len(model.targets)), dtype=np.int32)
    own, size = columns[:inputs], max(1, _WORDS_AT_ONCE // inputs)
    for start in range(0, len(data), size):
        part = own.readings(data.values[start : start + size])
        rows[start : start + size, :inputs] = np.rint(part, out=part)
    if labelled and data.targets is not None:
        regress = not model.classes
        rows[:, inputs:] = (
            np.rint(columns[inputs:].readings(data.targets)) if regress else data.targets
        )
    return rows

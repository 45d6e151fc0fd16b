"""Turns the raw readings of a run into its samples, once they are split into training and test."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from qceptron.data.dataset import Dataset
from qceptron.data.phrases import counted, listed_names
from qceptron.errors import InputError
from qceptron.learning.new_framing import framing_for, ranges_of_features
from qceptron.learning.options import Options
from qceptron.learning.window_length import NEAR_EQUAL, choose_length
from qceptron.model.framing import Framing
from qceptron.model.windowing import Stream, label_changes, require_samples, stream_of, why_short

# At the last rate, 1/8, NLMS stays within 0.3 dB of the noise and still follows a change quickly.
_FILTER_HALVINGS = 2


@dataclass(frozen=True)
class Signals:
    train: Stream
    held: Stream | None
    # The score of each length that `--window auto` tried.
    tried: dict[int, float]

    @property
    def framing(self) -> Framing:
        return self.train.framing

    @property
    def streams(self) -> list[Stream]:
        return [self.train, self.held] if self.held else [self.train]

    def notes(self) -> list[str]:
        notes, framing = [], self.framing
        if self.tried:
            form = "{}: {:.1%}" if self.train.raw.schema.classes else "{}: R2 {:.3f}"
            scores = ", ".join(form.format(*entry) for entry in self.tried.items())
            notes.append(
                f"Cross-validated these windows on the training rows: {scores}. Took "
                f"{framing.length}, the longest within {100 * NEAR_EQUAL:g} points of the best."
            )
        counts = counted(len(self.train.samples), "training sample")
        counts += f" and {len(self.held.samples):,} to score" if self.held else ""
        notes.append(f"A sample is {framing}. That gives {counts}.")
        if self.held is None:
            return notes + self.train.notes()
        return notes + self.train.notes("training reading") + self.held.notes("held-out reading")

    def to_json(self) -> dict[str, Any]:
        tried = [{"length": length, "score": score} for length, score in self.tried.items()]
        return self.framing.to_json() | {"tried": tried}


def as_recordings(raw: Dataset, is_delay_line: bool) -> Dataset:
    """In one unbroken log, each spell of a class counts as a recording of it."""
    if raw.groups is not None or is_delay_line or not raw.schema.classes:
        return raw
    return replace(raw, groups=label_changes(raw))


def signals_of(
    train: Dataset, held: Dataset | None, options: Options, framing: Framing | None = None
) -> Signals:
    """`framing` is a saved model's. A new one depends on the training rows alone."""
    tried: dict[int, float] = {}
    if framing is None:
        length = options.lags or options.window
        if length == "auto":
            choice = choose_length(train, options, held if options.test is None else None)
            length, tried = choice.length, choice.scores
        framing = framing_for(train, int(length or 0), options)
    return Signals(stream_of(train, framing), stream_of(held, framing) if held else None, tried)


def require_every_class(stream: Stream) -> None:
    raw, samples = stream.raw, require_samples(stream).samples
    assert raw.targets is not None and samples.targets is not None
    for at, classes in enumerate(raw.schema.classes):
        if len(lost := np.setdiff1d(raw.targets[:, at], samples.targets[:, at])):
            cure = why_short(raw, stream.framing.length)
            raise InputError(
                f"{raw.source} has no {stream.framing.length} readings in a row of class "
                f"{listed_names(classes[int(label)] for label in lost)} to train on. "
                + (cure or "Record for longer, or use a shorter --window.")
            )


def options_for(stream: Stream, options: Options) -> Options:
    """The options for training on the samples. A filter has defaults of its own."""
    options = replace(options, ranges=ranges_of_features(stream, options))
    if options.window:
        return replace(options, bands=stream.framing.bands)
    if stream.framing.bands is not None or stream.raw.schema.classes:
        return options
    options = replace(options, shuffle=False)
    if options.model is not None or options.hidden or options.activation not in (None, "linear"):
        return options
    options = replace(options, rule=options.rule or "nlms")
    if options.rate is None and options.halvings is None and options.rule == "nlms":
        return replace(options, halvings=_FILTER_HALVINGS)
    return options

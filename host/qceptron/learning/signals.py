"""Turns the raw readings of a run into its samples, once they are split into training and test."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from qceptron.data.dataset import Dataset
from qceptron.data.phrases import counted, listed_names, quoted
from qceptron.errors import InputError
from qceptron.learning.holdout import recordings_by_class
from qceptron.learning.new_framing import framing_for, ranges_of_features
from qceptron.learning.options import Options
from qceptron.learning.window_choice import Choice, choose_window
from qceptron.learning.window_trials import Trial
from qceptron.model.framing import Framing
from qceptron.model.windowing import Stream, label_changes, require_samples, stream_of, why_short

# At the last rate, 1/8, NLMS stays within 0.3 dB of the noise and still follows a change quickly.
_FILTER_HALVINGS = 2
_FEWEST_TAKES = 4


@dataclass(frozen=True)
class Signals:
    train: Stream
    held: Stream | None
    choice: Choice

    @property
    def trials(self) -> tuple[Trial, ...]:
        return self.choice.trials

    @property
    def framing(self) -> Framing:
        return self.train.framing

    @property
    def streams(self) -> list[Stream]:
        return [self.train, self.held] if self.held else [self.train]

    def notes(self) -> list[str]:
        notes = [*self._trial_notes(), *self._trigger_notes()]
        counts = counted(len(self.train.samples), "training sample")
        counts += f" and {len(self.held.samples):,} to score" if self.held else ""
        notes.append(f"A sample is {self.framing}. That gives {counts}.")
        if self.held is None:
            return notes + self.train.notes()
        return notes + self.train.notes("training reading") + self.held.notes("held-out reading")

    def _trial_notes(self) -> Iterator[str]:
        if not self.trials:
            return
        form = "{}: {:.1%}" if self.train.raw.schema.classes else "{}: R2 {:.3f}"
        by_kind: dict[str, list[str]] = {}
        for trial in self._in_order():
            by_kind.setdefault(trial.framing.kind, []).append(
                form.format(trial.framing.length, trial.score)
            )
        scores = "; ".join(f"{kind} at {', '.join(each)}" for kind, each in by_kind.items())
        first, taken, points = (
            self.trials[0].framing,
            self.framing,
            f"{100 * self.choice.margin:.2g} points",
        )
        why = (
            f", which gains over {points}"
            if taken != first
            else f", as nothing else gains over {points}"
        )
        yield (
            f"Cross-validated these windows on the training rows: {scores}. Took {taken.kind} at "
            f"{taken.length}{why * (len(self.trials) > 1)}."
        )

    def _trigger_notes(self) -> Iterator[str]:
        if trigger := self.framing.trigger:
            pairs = zip(self.framing.axes, trigger.levels, strict=True)
            levels = [
                f"{axis.name} by {(level << axis.shift) * axis.unit:.3g}" for axis, level in pairs
            ]
            yield (
                f"A reading moves if, since {trigger.lag} before it, any axis has changed: "
                f"{', '.join(levels)}. A movement has {trigger.least} such readings or more, and "
                f"ends with {trigger.pause} still ones."
            )
            if trigger.rest >= 0:
                name = quoted(self.train.raw.schema.classes[0][trigger.rest])
                yield f"Class {name} is rest: its recordings should give no event, or that answer."

    def _in_order(self) -> list[Trial]:
        return sorted(self.trials, key=lambda trial: trial.framing.length)

    def to_json(self) -> dict[str, Any]:
        tried = [
            {"length": trial.framing.length, "features": trial.framing.kind, "score": trial.score}
            for trial in self._in_order()
        ]
        return self.framing.to_json() | {"tried": tried}


def as_recordings(raw: Dataset, is_delay_line: bool) -> Dataset:
    """With groups to hold out whole.

    In one unbroken log, each spell of a class is one. A class with a lone group has one for each of
    its takes, if those are enough.
    """
    if is_delay_line:
        return raw
    if raw.groups is None and raw.schema.classes:
        raw = replace(raw, groups=label_changes(raw))
    if raw.takes is None or raw.group_column:
        return raw
    groups = np.zeros(len(raw), np.int64) if raw.groups is None else raw.groups.copy()
    for rows, *others in recordings_by_class(raw):
        if not others and len(np.unique(raw.takes[rows])) >= _FEWEST_TAKES:
            groups[rows] = groups.max() + 1 + raw.takes[rows]
    return replace(raw, groups=groups) if groups.any() else raw


def signals_of(
    train: Dataset, held: Dataset | None, options: Options, framing: Framing | None = None
) -> Signals:
    """`framing` is a saved model's. A new one depends on the training rows alone."""
    if framing or options.lags:
        choice = Choice(framing or framing_for(train, options.lags or 0, options))
    else:
        choice = choose_window(train, options, held if options.test is None else None)
    tested = stream_of(held, choice.framing) if held else None
    return Signals(stream_of(train, choice.framing, with_rest=True), tested, choice)


def require_every_class(stream: Stream) -> None:
    raw, samples = stream.raw, require_samples(stream).samples
    assert raw.targets is not None and samples.targets is not None
    for at, classes in enumerate(raw.schema.classes):
        if len(lost := np.setdiff1d(raw.targets[:, at], samples.targets[:, at])):
            names = listed_names(classes[int(label)] for label in lost)
            if stream.framing.trigger:
                raise InputError(
                    f"{raw.source}: class {names} gives no event, as it hardly moves. Only one "
                    "class can stand for rest: join such classes, or leave out --events."
                )
            cure = why_short(raw, stream.framing.length)
            raise InputError(
                f"{raw.source} has no {stream.framing.length} readings in a row of class "
                f"{names} to train on. " + (cure or "Record for longer, or use a shorter --window.")
            )


def options_for(stream: Stream, options: Options) -> Options:
    """The options for training on the samples. A filter has defaults of its own."""
    options = replace(options, ranges=ranges_of_features(stream, options))
    if options.window or options.events:
        return replace(options, window=options.window or "auto")
    if stream.framing.bands is not None or stream.raw.schema.classes:
        return options
    options = replace(options, shuffle=False)
    if options.model is not None or options.hidden or options.activation not in (None, "linear"):
        return options
    options = replace(options, rule=options.rule or "nlms")
    if options.rate is None and options.halvings is None and options.rule == "nlms":
        return replace(options, halvings=_FILTER_HALVINGS)
    return options

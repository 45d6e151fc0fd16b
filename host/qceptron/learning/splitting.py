"""Divides a run's rows into the samples to train on and those to score."""

from dataclasses import dataclass, replace

import numpy as np

from qceptron.data.columns.file_labels import LABEL
from qceptron.data.dataset import Dataset, Verdict
from qceptron.data.far.verdicts import glitch_notes
from qceptron.data.load import load_like
from qceptron.data.phrases import listed
from qceptron.data.selection import Selection
from qceptron.errors import InputError
from qceptron.learning.holdout import hold_out, keep_unseen
from qceptron.learning.options import Options
from qceptron.learning.signals import Signals, as_recordings, require_every_class, signals_of
from qceptron.model.framing import Framing
from qceptron.model.movements import with_repeats_cut
from qceptron.model.sensing import Sensing, sensing_of
from qceptron.model.unscored import Unscored, lost_classes, lost_in_reading
from qceptron.model.windowing import require_samples


@dataclass(frozen=True)
class Split:
    # All that was read but the glitches, as it was read.
    sound: Dataset
    train: Dataset
    held: Dataset | None
    # Whether the model never learns from the `held` rows, nor from copies of them.
    is_unseen: bool
    # Those or else the training rows, together with any that were set aside as glitches.
    scored: Dataset
    unscored: Unscored
    # The raw readings behind `train` and `held`, if the model has a window or a delay line.
    signals: Signals | None
    notes: list[str]


def split_rows(
    data: Dataset, selection: Selection, options: Options, sensing: Sensing, framing: Framing | None
) -> Split:
    """`framing` is a saved model's."""
    sound, glitches = _without_glitches(data)
    is_delay_line = framing.bands is None if framing else bool(options.lags)
    is_filter = is_delay_line and not data.schema.classes
    cut = with_repeats_cut if options.events or (framing and framing.trigger) else _as_it_is
    rows = as_recordings(cut(sound), is_delay_line) if selection.raw else sound
    if options.test is None:
        train, held, notes = hold_out(rows, options, selection.raw, is_filter)
        unscored = lost_in_reading(data) | lost_classes(rows, held or rows)
    else:
        tested = cut(
            load_like(options.test, data.schema, selection, ranges=options.ranges, training=sound)
        )
        sensing_of(tested, selection, sensing)
        notes = [f"{tested.source}: {note}" for note in (*tested.notes, *glitch_notes(tested))]
        train, (held, glitches) = rows, _without_glitches(labelled(tested))
        unscored = lost_in_reading(tested)
        if untrained := lost_in_reading(data).names:
            notes.append(f"No row to train on is left of {listed(untrained)}.")
        if absent := lost_classes(rows, held).names:
            notes.append(f"{tested.source} has no row of {listed(absent, 64)} to score.")

    signals = None
    if selection.raw:
        signals = signals_of(train, held, options, framing)
        if signals.held and options.test is not None:
            require_samples(signals.held)
        elif signals.held and not len(signals.held.samples):
            signals = replace(
                signals_of(rows, None, options, signals.framing), choice=signals.choice
            )
            notes = ["Too few readings to hold a window out: the score is on the training rows."]
            unscored = lost_in_reading(data)
        require_every_class(signals.train)
        train, held = signals.train.samples, signals.held.samples if signals.held else None
        notes, unscored = notes + signals.notes(), unscored | signals.streams[-1].unscored()
    is_unseen = False
    if held:
        train, is_unseen, copies = keep_unseen(train, held, is_filter)
        notes += copies
    scored = (train if held is None else held).joined(glitches)
    notes = [*rows.notes[len(data.notes) :], *notes]
    return Split(sound, train, held, is_unseen, scored, unscored, signals, notes)


def labelled(data: Dataset) -> Dataset:
    """Rows for a saved model, or to score on, need their targets."""
    if data.targets is None and data.schema.task_name == "novelty":
        notes = (*data.notes, f"Taking every row of {data.source} as normal.")
        return replace(data, targets=np.zeros((len(data), 1)), notes=notes)
    if data.targets is None:
        lack = f"{data.source} has no column {', '.join(data.schema.targets)!r}"
        if data.schema.targets == (LABEL,) and data.files.paths:
            lack += ", and no file's name or folder is one of the classes"
            lack += " (--label-from makes a new class of it)"
        raise InputError(lack)
    return data


def _as_it_is(data: Dataset) -> Dataset:
    return data


def _without_glitches(data: Dataset) -> tuple[Dataset, Dataset]:
    is_glitch = data.marked(Verdict.GLITCH)
    return data.take(~is_glitch) if is_glitch.any() else data, data.take(is_glitch)

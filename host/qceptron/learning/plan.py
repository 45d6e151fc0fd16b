"""Everything that is settled before the first step: rows, their order, and the starting model."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from qceptron.array_types import Floats, Ints
from qceptron.data.columns.file_labels import LABEL
from qceptron.data.dataset import Dataset, Verdict
from qceptron.data.far.verdicts import doubt_text, glitch_notes
from qceptron.data.folders import paths_in
from qceptron.data.load import Source, load, load_like
from qceptron.data.phrases import counted, listed_names
from qceptron.data.selection import Selection
from qceptron.errors import InputError, refused_as
from qceptron.learning import new_classes, schedule
from qceptron.learning.holdout import hold_out, keep_unseen, missing_classes
from qceptron.learning.new_model import Design, design, spreads_of
from qceptron.learning.options import Options
from qceptron.learning.raw_hint import looks_like_a_signal
from qceptron.learning.schedule import Schedule
from qceptron.learning.signals import (
    Signals,
    as_recordings,
    options_for,
    require_every_class,
    signals_of,
    split_for,
)
from qceptron.model.files import load_model, model_bytes
from qceptron.model.footprint import footprint_of
from qceptron.model.framing import framing_of
from qceptron.model.off_scale import off_scale_notes
from qceptron.model.scores import Score
from qceptron.model.scoring import score
from qceptron.model.view import rate_in, words_of
from qceptron.model.windowing import load_for, require_samples
from qceptron_core import Perceptron, configure, layout

_FEWEST_NORMAL_ROWS = 10


@dataclass(frozen=True)
class Plan:
    model: Perceptron
    # None when going on from a saved model.
    design: Design | None
    # None if a saved model keeps its own.
    schedule: Schedule | None
    train: Dataset
    # The unseen rows, if there are any.
    test: Dataset | None
    # Those or else the training rows, together with any that were set aside as glitches.
    scored: Dataset
    epochs: int
    options: Options
    rows_used: int
    rows_skipped: int
    notes: tuple[str, ...]
    # The file of a saved model, as it was given.
    saved: bytes = b""
    # The raw readings behind `train` and `test`, if the model has a window or a delay line.
    signals: Signals | None = None
    # It has neither, but its rows look as if it should.
    lacks_window: bool = False
    # How many rows at the end of `train` come from a saved model's memory.
    remembered: int = 0

    @property
    def given_rows(self) -> Dataset:
        """`train`, but for any remembered rows."""
        return (
            self.train.take(np.arange(len(self.train) - self.remembered))
            if self.remembered
            else self.train
        )

    @property
    def steps(self) -> int:
        return self.epochs * len(self.train)

    def batches(self, size: int) -> Iterator[Ints]:
        """Positions in `train`, in training order, `size` at a time."""
        random = np.random.default_rng([self.options.seed, 2])
        rows = len(self.train)
        epochs_at_once = max(1, size // rows)
        for done in range(0, self.epochs, epochs_at_once):
            epochs = np.tile(np.arange(rows), (min(epochs_at_once, self.epochs - done), 1))
            order = (random.permuted(epochs, axis=1) if self.options.shuffle else epochs).ravel()
            for start in range(0, len(order), size):
                yield order[start : start + size]

    def score(self, predicted: Floats, rounded: Floats | None = None) -> Score:
        result = score(self.scored, predicted, self.test is not None, rounded)
        assert result is not None
        return result

    def facts(self) -> dict[str, Any]:
        """What every command's JSON says of its data."""
        tested = 0 if self.test is None else len(self.test)
        return {
            "rows": {
                "used": self.rows_used,
                "skipped": self.rows_skipped,
                "train": len(self.train) - self.remembered,
                "test": tested,
            },
            "window": self.signals and self.signals.to_json() | footprint_of(self.model),
            "features": list(self.model.features),
            "targets": list(self.model.targets),
            "classes": list(self.model.classes),
            "task": self.train.schema.task_name,
            "rule": self.model.settings["rule"],
            "epochs": self.epochs,
            "steps": self.steps,
            "notes": list(self.notes),
        }


def source_of(data: Any, y: Any) -> Source:
    """Lets a library call take `X, y` as well as one source."""
    is_array = isinstance(data, np.ndarray | list) and not paths_in(data)
    return (data, y) if is_array or y is not None else data


def make_plan(source: Source, selection: Selection, options: Options) -> Plan:
    if options.model is None:
        return plan_for(load(source, selection, ranges=options.ranges), selection, options)
    saved = model_bytes(options.model)
    model = load_model(options.model)
    data = _labelled(load_for(model, source, selection))
    new = new_classes.add_classes(model, data)
    if new:
        saved, options = model.to_bytes(), new_classes.at_first_rate(model, options)
    plan = plan_for(data, replace(selection, raw=bool(model.window)), options, model, len(new))
    return replace(plan, saved=saved)


def plan_for(
    data: Dataset,
    selection: Selection,
    options: Options,
    model: Perceptron | None = None,
    gained: int = 0,
) -> Plan:
    """The plan for rows that are already read. `model`, if given, is changed as it trains.

    Its last `gained` classes are new.
    """
    if not options.scale:  # the values are to be used as they are
        data = replace(data, far=())
    if model is None and (doubt := doubt_text(data)):
        raise InputError(doubt)
    sound, glitches = _without_glitches(data)
    notes, skipped = [*data.notes, *glitch_notes(data)], data.skipped + len(glitches)
    framing = framing_of(model) if model else None
    if selection.raw:
        sound = as_recordings(sound, framing.bands is None if framing else bool(options.lags))
    if options.test is None:
        train, held, how = hold_out(sound, split_for(sound, options) if selection.raw else options)
    else:
        tested = load_like(
            options.test, data.schema, selection, ranges=options.ranges, training=sound
        )
        how = [f"{tested.source}: {note}" for note in (*tested.notes, *glitch_notes(tested))]
        train, (held, glitches) = sound, _without_glitches(_labelled(tested))
    test = signals = None
    if selection.raw:
        signals = signals_of(train, held, options, framing)
        if signals.held and options.test is not None:
            require_samples(signals.held)
        elif signals.held and not len(signals.held.samples):
            signals = replace(
                signals_of(sound, None, options, signals.framing), tried=signals.tried
            )
            how = ["Too few readings to hold a window out: the score is on the training rows."]
        require_every_class(signals.train)
        train, held = signals.train.samples, signals.held.samples if signals.held else None
        options, how = options_for(signals.train, options), how + signals.notes()
    if held:
        how += missing_classes(train, held) if options.test is None else []
        is_filter = bool(signals and signals.framing.bands is None and not options.shuffle)
        train, unseen, copies = keep_unseen(train, held, is_filter)
        test, how = held if unseen else None, how + copies
    scored = (train if held is None else held).joined(glitches)
    notes += how

    given = len(train)
    if model and gained:
        train = train.joined(new_classes.remembered_rows(model, train, gained))
        names, rows = listed_names(model.classes[-gained:]), counted(len(train) - given, "row")
        notes.append(f"Added the class {names}. Training takes in {rows} from the model's memory.")
    if model and gained and len(set(scored.columns[-1])) < len(model.classes):
        notes.append(
            "The score leaves out the classes that have no rows here: add --test to see them."
        )
    if train.schema.task_name == "novelty":
        options = _for_novelty(train, options)

    spreads = None if model else spreads_of(train, options)
    course = schedule.course_for(train, spreads, options)
    if not course.enough:
        notes.append("Training is likely to end short of the best fit: more --epochs may help.")
    epochs = course.epochs

    made = None
    rates: Schedule | None
    if model is None:
        made = design(train, course, options, spreads)
        model, rates = made.model, made.schedule
        model.window = signals.framing.build() if signals else None
    else:
        rates = _retune(model, epochs * len(train), options)
    if made is None:
        notes += off_scale_notes(model, train, signals.train if signals else None)
    if held and options.test is not None:
        notes += off_scale_notes(model, held, signals.held if signals else None)
    if len(model.classes) != 1:
        notes.append(_training_note(model, len(train), epochs, options))
    plan = Plan(
        model, made, rates, train, test, scored, epochs, options, len(sound), skipped, tuple(notes)
    )
    lacks_window = not signals and looks_like_a_signal(sound)
    return replace(plan, signals=signals, lacks_window=lacks_window, remembered=len(train) - given)


def _for_novelty(train: Dataset, options: Options) -> Options:
    """With one class there are no weights to learn, only its profile."""
    if not options.profile:
        raise InputError("--task novelty learns only a profile: leave out --no-profile")
    if options.model is None and len(train) < _FEWEST_NORMAL_ROWS:
        raise InputError(
            f"{train.source} gives {counted(len(train), 'training sample')}, but it takes "
            f"{_FEWEST_NORMAL_ROWS} to learn what is normal. Record for longer."
        )
    return replace(options, epochs=options.epochs or 1, rate=options.rate or 2.0**-6)


def _without_glitches(data: Dataset) -> tuple[Dataset, Dataset]:
    is_glitch = data.marked(Verdict.GLITCH)
    return data.take(~is_glitch) if is_glitch.any() else data, data.take(is_glitch)


def _labelled(data: Dataset) -> Dataset:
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


def _retune(model: Perceptron, steps: int, options: Options) -> Schedule | None:
    """Give a saved model the options that may change. Returns its new schedule, if any."""
    rates = None
    with refused_as(InputError):
        if options.rate is not None or options.halvings is not None:
            rate = options.rate or float(rate_in(model, words_of(model)))
            rates = schedule.spanning(rate, options.halvings or 0, steps, options)
            configure.set_rate(model, **vars(rates))
        if options.reject is not None:
            configure.set_reject(model, options.reject)
    return rates


def _training_note(model: Perceptron, rows: int, epochs: int, options: Options) -> str:
    settings, words = model.settings, words_of(model)
    rate = f"rate {float(rate_in(model, words)):.3g}"
    if words[layout.HALVINGS]:
        rate += f", halved {words[layout.HALVINGS]} times"
    hidden = f" with {settings['hidden']} hidden units" if settings["hidden"] else ""
    order = "shuffled" if options.shuffle else "in file order"
    return (
        f"Rule {settings['rule']}{hidden}, {rate}; {epochs} x {rows} rows, {order}; "
        f"{settings['input_bits']}-bit inputs, {settings['weight_bits']}-bit weights."
    )

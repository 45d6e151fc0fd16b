"""Everything that is settled before the first step: rows, their order, and the starting model."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

import numpy as np

from qceptron.array_types import Floats, Ints
from qceptron.data.dataset import Dataset
from qceptron.data.far.verdicts import doubt_text, glitch_notes
from qceptron.data.folders import paths_in
from qceptron.data.load import Source
from qceptron.data.phrases import counted, listed_names
from qceptron.data.selection import Selection
from qceptron.errors import InputError, refused_as
from qceptron.learning import going_on, schedule
from qceptron.learning.advice import Adviser, adviser_for, curve_adviser_for
from qceptron.learning.curve_choice import choose_curves
from qceptron.learning.drifting import drift_of
from qceptron.learning.new_model import Design, design, spreads_of
from qceptron.learning.options import Options
from qceptron.learning.schedule import Schedule
from qceptron.learning.signals import (
    Signals,
    options_for,
)
from qceptron.learning.splitting import Split, labelled, split_rows
from qceptron.learning.spread import Spread
from qceptron.learning.vetting import refuse_mixed_scales, training_rows
from qceptron.model.files import load_model, model_bytes
from qceptron.model.footprint import footprint_of, sizes_json
from qceptron.model.framing import framing_of
from qceptron.model.judging import watch
from qceptron.model.novelty import has_profile
from qceptron.model.off_scale import off_scale_notes
from qceptron.model.ranking import ranking_of
from qceptron.model.recordings import with_recordings
from qceptron.model.scores import Score
from qceptron.model.scoring import score
from qceptron.model.sensing import Sensing, rate_notes, sensing_of
from qceptron.model.unscored import Unscored
from qceptron.model.view import rate_in, words_of
from qceptron.model.windowing import load_for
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
    # How many rows at the end of `train` come from a saved model's memory.
    remembered: int = 0
    unscored: Unscored = field(default_factory=Unscored)
    # Finds, for each input, how far it would move if the log went on as long again.
    drift: Callable[[], Floats] = field(default=lambda: np.zeros(0))
    advisers: tuple[Adviser, ...] = ()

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
        result = score(self.scored, predicted, self.test is not None, rounded, self.unscored)
        assert result is not None
        return with_recordings(
            result,
            self.signals.streams[-1] if self.signals else None,
            predicted,
            len(self.model.classes),
        )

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
            **sizes_json(self.model),
            "ranking": ranking_of(self.model),
            "curves": self.model.settings["curves"],
            "window": self.signals and self.signals.to_json() | footprint_of(self.model),
            **Sensing.of(self.model).to_json(),
            "features": list(self.model.features),
            "targets": list(self.model.targets),
            "classes": list(self.model.classes),
            "task": self.train.schema.task_name,
            "rule": self.model.settings["rule"],
            "epochs": self.epochs,
            "steps": self.steps,
            "notes": list(self.notes),
        }

    def alarms_json(self) -> dict[str, Any]:
        """Those of a trained novelty model, in the scored rows."""
        if len(self.model.classes) != 1 or not has_profile(self.model):
            return {}
        return {"alarms": watch(self.model, self.scored).entries(self.scored)}


def source_of(data: Any, y: Any) -> Source:
    """Lets a library call take `X, y` as well as one source."""
    is_array = isinstance(data, np.ndarray | list) and not paths_in(data)
    return (data, y) if is_array or y is not None else data


def make_plan(source: Source, selection: Selection, options: Options) -> Plan:
    if options.model is None:
        return plan_for(training_rows(source, selection, options), selection, options)
    saved = model_bytes(options.model)
    model = load_model(options.model)
    model.untrimmed = b""  # or `untrim` would take this training back
    data = labelled(load_for(model, source, selection))
    if not selection.as_is:
        refuse_mixed_scales(data)
    if new := going_on.add_classes(model, data):
        saved, options = model.to_bytes(), going_on.at_first_rate(model, options)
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
    split, sensing, notes = _vetted_split(data, selection, options, model)
    train, signals = split.train, split.signals
    options = options_for(signals.train, options) if signals else options
    if model:
        going_on.require_within_curves(model, train)
        train = train.joined(going_on.remembered_rows(model, train, gained))
        notes += _going_on_notes(model, gained, len(train) - len(split.train))
        notes += off_scale_notes(model, train, signals.train if signals else None)
    if train.schema.task_name == "novelty":
        options = _for_novelty(train, options)

    spreads = None if model else spreads_of(train, options)
    advisers = [] if signals else [adviser_for(split.sound)]
    if spreads and options.curves is None and not (signals or options.against_curves):
        advisers.append(curve_adviser_for(train, spreads, options))
    if spreads and options.curves:
        options, said = _with_curves(train, spreads, options)
        notes += said
    course = schedule.course_for(train, spreads, options)
    made = None
    rates: Schedule | None
    if model is None:
        made = design(train, course, options, spreads)
        model, rates = made.model, made.schedule
        model.window = signals.framing.build() if signals else None
    else:
        rates = _retune(model, course.epochs * len(train), options)
    sensing.give_to(model)
    notes += _closing_notes(model, split, len(train), course, options)
    return Plan(
        model,
        made,
        rates,
        train,
        split.held if split.is_unseen else None,
        split.scored,
        course.epochs,
        options,
        len(split.sound),
        data.skipped + len(data) - len(split.sound),
        tuple(notes),
        signals=signals,
        remembered=len(train) - len(split.train),
        unscored=split.unscored,
        drift=cache(partial(_drift_in, split, options)),
        advisers=tuple(advisers),
    )


def _vetted_split(
    data: Dataset, selection: Selection, options: Options, model: Perceptron | None
) -> tuple[Split, Sensing, list[str]]:
    """With what the rows say of their sensors, and the notes on them."""
    if not options.scale:  # the values are to be used as they are
        data = replace(data, far=())
    if model is None and (doubt := doubt_text(data)):
        raise InputError(doubt)
    known, framing = (Sensing.of(model), framing_of(model)) if model else (Sensing({}, None), None)
    sensing = known | sensing_of(data, selection, known)
    split = split_rows(data, selection, options, sensing, framing)
    rates = rate_notes(data, selection, sensing.rate)
    return split, sensing, [*data.notes, *glitch_notes(data), *rates, *split.notes]


def _closing_notes(
    model: Perceptron, split: Split, rows: int, course: schedule.Course, options: Options
) -> Iterator[str]:
    if not course.enough:
        yield "Training is likely to end short of the best fit: more --epochs may help."
    if split.held and options.test is not None:
        yield from off_scale_notes(model, split.held, split.signals.held if split.signals else None)
    if len(model.classes) != 1:
        yield _training_note(model, rows, course.epochs, options)


def _drift_in(split: Split, options: Options) -> Floats:
    if not (signals := split.signals):
        return drift_of(split.sound, False)
    samples = signals.train.samples
    if signals.held and options.test is None:
        samples = samples.joined(signals.held.samples)
    return drift_of(samples.take(np.argsort(samples.beats)), True)


def _going_on_notes(model: Perceptron, gained: int, remembered: int) -> list[str]:
    notes = [f"Added the class {listed_names(model.classes[-gained:])}."] * bool(gained)
    if remembered:
        rows = counted(remembered, "row")
        notes.append(f"Training also uses {rows} from the model's memory, for the other classes.")
    return notes


def _with_curves(
    train: Dataset, spreads: Sequence[Spread], options: Options
) -> tuple[Options, list[str]]:
    """With a number of knots in place of `auto`."""
    if train.schema.task_name == "novelty":
        raise InputError("--task novelty learns only a profile: leave out --curves")
    if options.curves != "auto":
        return options, []
    choice = choose_curves(train, spreads, options)
    if not choice or not choice.knots:
        why = (
            "curves validated no better" if choice else "there are too few rows to validate curves"
        )
        return replace(options, curves=None), [f"Kept straight lines, as {why}."]
    note = f"Chose curves of {choice.knots} knots. They validated at {choice.figures}."
    return replace(options, curves=choice.knots), [note]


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
    rate = f"learning rate {float(rate_in(model, words)):.3g}"
    if words[layout.HALVINGS]:
        rate += f", halved {words[layout.HALVINGS]} times"
    hidden = f" with {settings['hidden']} hidden neurons" if settings["hidden"] else ""
    hidden += f" with curves of {settings['curves']} knots" * bool(settings["curves"])
    order = "shuffled" if options.shuffle else "in file order"
    return (
        f"Rule {settings['rule']}{hidden}, {rate}; {counted(epochs, 'epoch')} of "
        f"{counted(rows, 'row')}, {order}; "
        f"{settings['input_bits']}-bit inputs, {settings['weight_bits']}-bit weights."
    )

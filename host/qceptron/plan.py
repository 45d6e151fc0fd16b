"""Everything that is settled before the first step: rows, their order, and the starting model."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from qceptron import convergence, schedule
from qceptron.data.dataset import Dataset, Ints
from qceptron.data.load import Source, load, load_like
from qceptron.data.selection import Selection
from qceptron.design import Design, design, spreads_of
from qceptron.errors import InputError
from qceptron.holdout import hold_out
from qceptron.model_files import load_model
from qceptron.options import Options
from qceptron.spread import Spread
from qceptron.view import rate_in, schema_of, words_of
from qceptron_core import Perceptron, configure, layout


@dataclass(frozen=True)
class Plan:
    model: Perceptron
    # None when going on from a saved model.
    design: Design | None
    train: Dataset
    test: Dataset | None
    epochs: int
    options: Options
    rows_used: int
    rows_skipped: int
    notes: tuple[str, ...]

    @property
    def steps(self) -> int:
        return self.epochs * len(self.train)

    @property
    def scored(self) -> Dataset:
        return self.train if self.test is None else self.test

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

    def facts(self) -> dict[str, Any]:
        """What every command's JSON says of its data."""
        tested = 0 if self.test is None else len(self.test)
        return {
            "rows": {
                "used": self.rows_used,
                "skipped": self.rows_skipped,
                "train": len(self.train),
                "test": tested,
            },
            "features": list(self.model.features),
            "targets": list(self.model.targets),
            "classes": list(self.model.classes),
            "task": self.train.schema.task,
            "rule": self.model.settings["rule"],
            "epochs": self.epochs,
            "steps": self.steps,
            "notes": list(self.notes),
        }


def source_of(data: Any, y: Any) -> Source:
    """Lets a library call take `X, y` as well as one source."""
    is_array = isinstance(data, np.ndarray | list)
    return (data, y) if is_array or y is not None else data


def make_plan(source: Source, selection: Selection, options: Options) -> Plan:
    if options.model is None:
        return plan_for(load(source, selection), selection, options)
    model = load_model(options.model)
    data = _labelled(load_like(source, schema_of(model), selection))
    for known, found in zip(schema_of(model).classes, data.schema.classes, strict=True):
        if len(found) > len(known):
            raise InputError(
                f"{data.source}: the model has no class {found[len(known)]!r}, "
                "and cannot gain one: train a new model"
            )
    return plan_for(data, selection, options, model)


def plan_for(
    data: Dataset, selection: Selection, options: Options, model: Perceptron | None = None
) -> Plan:
    """The plan for rows that are already read. `model`, if given, is changed as it trains."""
    notes = list(data.notes)
    test: Dataset | None
    if options.test is None:
        train, test, how = hold_out(data, options)
        notes += how
    else:
        train, test = data, _labelled(load_like(options.test, data.schema, selection))
        notes += [f"{test.source}: {note}" for note in test.notes]
    spreads = None if model else spreads_of(train, options)
    if spreads and options.scale:
        train = _without_glitches(train, spreads, notes)
    epochs, enough = options.epochs, True
    if not epochs:
        epochs, enough = convergence.default_epochs(train, spreads, options)
    if not enough:
        notes.append(
            "Some columns move almost as one, which slows learning: more --epochs may help."
        )
    steps = epochs * len(train)

    made = None
    if model is None:
        made = design(train, steps, options, spreads)
        model = made.model
    else:
        _retune(model, steps, options)
    notes.append(_training_note(model, len(train), epochs, options))
    return Plan(model, made, train, test, epochs, options, len(data), data.skipped, tuple(notes))


def _without_glitches(train: Dataset, spreads: tuple[Spread, ...], notes: list[str]) -> Dataset:
    """A classifier can learn from a clipped glitch, but one would bend a regression's line."""
    names = train.schema.features + train.schema.targets
    glitched = [name for name, spread in zip(names, spreads, strict=False) if spread.glitches]
    if not glitched:
        return train
    count = sum(spread.glitches for spread in spreads)
    shown = ", ".join(glitched[:6]) + (", ..." if len(glitched) > 6 else "")
    action = "clipped them"
    if train.targets is not None and not train.schema.classes:
        pairs = zip([*train.values.T, *train.targets.T], spreads, strict=True)
        sound = np.all([(s.low <= column) & (column <= s.high) for column, s in pairs], axis=0)
        if sound.mean() >= 0.5:
            action = f"left their {np.sum(~sound)} rows out of training"
            train = train.take(np.flatnonzero(sound))
    notes.append(
        f"Took {count} far-off values in {shown} for glitches, and {action}. "
        "If they are real, cover them with --range."
    )
    return train


def _labelled(data: Dataset) -> Dataset:
    if data.targets is None:
        raise InputError(f"{data.source} has no column {', '.join(data.schema.targets)!r}")
    return data


def _retune(model: Perceptron, steps: int, options: Options) -> None:
    try:
        if options.rate is not None or options.halvings is not None:
            rate = options.rate or float(rate_in(model, words_of(model)))
            rates = schedule.spanning(rate, options.halvings or 0, steps, options)
            configure.set_rate(model, **vars(rates))
        if options.reject is not None:
            configure.set_reject(model, options.reject)
    except ValueError as error:
        raise InputError(str(error)) from error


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

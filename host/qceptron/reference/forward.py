"""Checks the way from a row to its answer, stage by stage, against float64."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from qceptron.array_types import Flags, Floats, Ints, Words
from qceptron.data.dataset import Dataset
from qceptron.model.precision import CURVE_ERROR, WORD_LIMIT, dot
from qceptron.reference.real_terms import RealTerms, with_bias

FLOAT_SLACK = 1e-12


@dataclass(frozen=True)
class Calls:
    """What the core did with some rows. `states` has its words before each, and after the last."""

    data: Dataset
    rows: Words
    states: Words
    spans: Mapping[str, tuple[int, int]]
    answers: Ints


@dataclass(frozen=True)
class Signal:
    """Values as the core has them and as float would, and how far apart those may be."""

    fixed: Floats
    exact: Floats
    drift: Floats


class ForwardAudit:
    """`faults` has, for each stage in order, which calls are out of its bound."""

    def __init__(self, terms: RealTerms, calls: Calls, weights: str) -> None:
        self._terms, self._calls, self._format = terms, calls, terms.format
        self._before, self._after = calls.states[:-1], calls.states[1:]
        self.faults: dict[str, Flags] = {}
        # What is wrong, by stage and call, for the first call that fails each check.
        self._causes: dict[tuple[str, int], str] = {}
        self.clipped, self.saturated, self._branched = np.zeros((3, len(calls.rows)), dtype=bool)

        self.inputs = self._seen = self._check_inputs()
        if terms.blueprint.shape["hidden"]:
            self._seen = self._check_units()
        if terms.blueprint.shape["curves"]:
            self._seen = self._check_shares()
        layer, seen = self._weights(self._before, weights), self._seen
        nets = self._read("nets", self._format.last.step)
        rounding = self._format.last.bound(layer, seen.fixed)
        self._require("net input", nets, dot(layer, seen.fixed), rounding)
        self.nets = Signal(nets, dot(layer, seen.exact), rounding + dot(np.abs(layer), seen.drift))
        self._check_answers()
        self._require("scaling", self._read("table", 1), self._span(self._before, "table"), 0)

    @property
    def failed(self) -> Flags:
        return np.asarray(np.any(list(self.faults.values()), axis=0))

    def first_fault(self) -> tuple[int, str, str]:
        """The first call that fails, its earliest stage that does, and how."""
        call = int(self.failed.argmax())
        stage = next(stage for stage, failed in self.faults.items() if failed[call])
        return call, stage, self._causes.get((stage, call), f"its {stage} is out of bounds")

    def _check_inputs(self) -> Signal:
        terms, step, data = self._terms, self._format.input_step, self._calls.data
        readings = self._calls.rows[:, : data.values.shape[1]]
        self._require("reading", readings, terms.inputs.readings(data.values), 0.5)
        inputs = self._read("inputs", step)[:, : 1 + readings.shape[1]]
        if not self._format.holds_one:  # then it has no bias input, and no use for one
            inputs[:, 0] = 1
        scaled, exact = with_bias(terms.inputs.scale(readings)), terms.scaled(data)
        is_reading = np.arange(inputs.shape[1]) > 0
        self._require("scaled input", inputs, scaled, step / 2 * is_reading)
        self._check_clips(terms.inputs.outside(readings), 0)
        return Signal(inputs, exact, (np.abs(scaled - exact) + step / 2) * is_reading)

    def _check_clips(self, outside: Flags, first: int) -> None:
        self.clipped |= outside.any(axis=1)
        was, counts = (
            self._span(at, "clips")[:, first : first + outside.shape[1]]
            for at in (self._before, self._after)
        )
        self._require("clip count", counts, np.minimum(was + outside, WORD_LIMIT), 0)

    def _check_shares(self) -> Signal:
        step, due = self._format.input_step, self._terms.bent(self.inputs.fixed)
        lower = self._span(self._after, "places").clip(1, due.shape[1] - 2)
        places = np.c_[0 * lower[:, 0], np.stack([lower, lower + 1], 2).reshape(len(lower), -1)]
        shares, exact = np.zeros_like(due), self._terms.bent(self.inputs.exact)
        np.put_along_axis(shares, places, self._read("shares", step), axis=1)
        rounding = step / 2 * (due != 0) * (np.arange(due.shape[1]) > 0)
        self._require("share of a knot", shares, due, rounding)
        return Signal(shares, exact, np.abs(due - exact) + rounding)

    def _check_units(self) -> Signal:
        form, inputs = self._format, self.inputs
        weights = self._weights(self._before, "hidden_weights")
        nets = self._read("hidden_nets", form.first.step)
        units = self._read("hidden", form.input_step)
        rounding = form.first.bound(weights, inputs.fixed)
        self._require("hidden net input", nets, dot(weights, inputs.fixed), rounding)
        self.saturated |= any_of(nets > form.unit_limit)
        is_unit = np.arange(units.shape[1]) > 0
        rectified = with_bias(np.clip(nets, 0, form.unit_limit))
        self._require("hidden neuron", units, rectified, form.input_step / 2 * is_unit)
        exact = with_bias(np.clip(dot(weights, inputs.exact), 0, form.unit_limit))
        self._branched |= any_of((units > 0) != (exact > 0))
        drift = with_bias(rounding + dot(np.abs(weights), inputs.drift) + form.input_step / 2)
        return Signal(units, exact, drift * is_unit)

    def _check_answers(self) -> None:
        """`answers` become class indices, or values in the targets' own units."""
        terms, answers = self._terms, self._calls.answers
        rule, targets, nets = terms.rule, terms.targets, self.nets.fixed
        if not rule.regresses:
            self.answers = answers * 1.0
            self._require("answer", answers, rule.decide(nets, terms.reject), 0)
            return
        self.answers = targets.origin + targets.unit * answers
        shifts = terms.blueprint.spans["table"][len(terms.inputs.unit) :, -1] + 1
        farthest = (WORD_LIMIT >> shifts) * self._format.target_step
        exact = targets.centre + np.clip(rule.output(nets), -farthest, farthest) / targets.factor
        self._require("answer", answers, exact, 0.5 + CURVE_ERROR[rule.activation] / targets.factor)

    def _span(self, states: Words, span: str) -> Words:
        return states[:, slice(*self._calls.spans[span])]

    def _read(self, span: str, step: float) -> Floats:
        return self._span(self._after, span) * step

    def _weights(self, states: Words, span: str) -> Floats:
        size = self._terms.blueprint.spans[span].shape
        return self._span(states, span).reshape(-1, *size) * self._format.word_step

    def _require(
        self,
        stage: str,
        actual: Floats | Words | Ints,
        exact: Floats | Words | Ints,
        bound: Floats | float,
    ) -> None:
        wrong = ~(np.abs(actual - exact) <= bound + FLOAT_SLACK * np.abs(exact))
        self.faults[stage] = self.faults.get(stage, False) | any_of(wrong)
        if wrong.any():
            at = np.unravel_index(wrong.argmax(), wrong.shape)
            got, due, slack = (np.broadcast_to(n, wrong.shape)[at] for n in (actual, exact, bound))
            cause = f"its {stage} is {got:.9g}, not {due:.9g}" + f" ± {slack:.2g}" * bool(slack)
            self._causes.setdefault((stage, int(at[0])), cause)


class PredictionAudit(ForwardAudit):
    """A prediction answers by the deciding weights, and changes nothing but clip counts."""

    def __init__(self, terms: RealTerms, calls: Calls) -> None:
        super().__init__(terms, calls, "means" if terms.rule.averages else "weights")
        kept = np.r_[slice(*calls.spans["state"])]
        kept = np.delete(kept, np.r_[slice(*calls.spans["clips"])][: len(terms.inputs.unit)])
        self._require("effect on the model", self._after[:, kept], self._before[:, kept], 0)


def any_of(flags: Flags) -> Flags:
    """For each call, whether any of its flags is set."""
    return np.asarray(flags.reshape(len(flags), -1).any(axis=1))

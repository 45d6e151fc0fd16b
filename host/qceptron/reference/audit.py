"""Checks each integer update against one float64 step from the same weights and sample.

A step is checked twice. Stage by stage, each result must be the float result of that stage's own
integer inputs, within that stage's rounding: these bounds are tight. End to end, the update must
be the float update from the unrounded sample, within the rounding carried through all stages,
unless the two took different branches.
"""

from dataclasses import dataclass

import numpy as np

from qceptron.data.dataset import Dataset, Flags, Floats, Ints
from qceptron.reference import bounds, pace
from qceptron.reference.bounds import Format, dot
from qceptron.reference.setup import Setup, with_bias
from qceptron.view import Words, rate_in, weights_in
from qceptron_core import Perceptron, layout

WITHIN_BOUND, BRANCH, SATURATION, UNEXPLAINED = range(4)
VERDICTS = ("within bound", "branch", "saturation", "unexplained")
_FLOAT_SLACK = 1e-12


@dataclass(frozen=True)
class LayerUpdate:
    """Arrays of steps by units by terms, bias first."""

    weights: Floats  # after the step
    fixed: Floats
    exact: Floats
    bound: Floats


class Audit:
    """Findings for a run of steps. `states` has the model's words before each, and at the end."""

    def __init__(
        self,
        model: Perceptron,
        setup: Setup,
        states: Words,
        rows: Words,
        data: Dataset,
        outputs: Ints,
    ) -> None:
        self._model, self._setup, self._format = model, setup, Format(model.settings)
        self._before, self._after = states[:-1], states[1:]
        self._rate = rate_in(model, self._before)[:, None] * setup.rate_correction
        steps = len(rows)
        self.faults: dict[str, Flags] = {}
        self.clipped = np.zeros(steps, dtype=bool)
        self.saturated = np.zeros(steps, dtype=bool)
        self._branched = np.zeros(steps, dtype=bool)
        self.layers: dict[str, LayerUpdate] = {}

        self._check_step(rows, data)
        self._check_outputs(outputs)
        self._check_pace(data)
        if "means" in model.regions:
            self._check_means()

        # Each update's worst distance from the float update, as a share of its bound.
        self.bound_share = np.max([_share(layer) for layer in self.layers.values()], axis=0)
        beyond = self.bound_share > 1
        self.faults["update"] = self.faults["update"] | (beyond & ~self._branched)
        moved = np.any([_any(layer.fixed != 0) for layer in self.layers.values()], axis=0)
        self.verdicts = np.select(
            [
                np.any(list(self.faults.values()), axis=0),
                beyond,
                self.saturated | self.clipped & moved,
            ],
            [UNEXPLAINED, BRANCH, SATURATION],
            WITHIN_BOUND,
        ).astype(np.int8)
        least = self._format.gain_step
        wanted = np.any([_any(abs(layer.exact) >= least) for layer in self.layers.values()], axis=0)
        self.lost = wanted & ~moved & (self.verdicts == WITHIN_BOUND)

    def first_fault(self, step: int) -> str:
        """The earliest stage of that step that is out of bounds."""
        return next(stage for stage, failed in self.faults.items() if failed[step])

    def _check_step(self, rows: Words, data: Dataset) -> None:
        setup, form, rule = self._setup, self._format, self._setup.rule
        count = len(self._model.features)
        self.inputs, exact_inputs, input_drift = self._check_inputs(rows[:, :count], data)
        self.wanted = exact_wanted = setup.wanted(data)
        wanted_drift: Floats | float = 0.0
        if rule.regresses:
            self.wanted = self._read("inputs", form.target_step)[:, 1 + count :]
            scaled = setup.targets.scale(rows[:, count:])
            self._require("scaled target", self.wanted, scaled, form.target_step / 2)
            self.clipped |= setup.targets.outside(rows[:, count:]).any(axis=1)
            wanted_drift = np.abs(scaled - exact_wanted) + form.target_step / 2

        seen, exact_seen, seen_drift = self.inputs, exact_inputs, input_drift
        hidden = "hidden" in self._model.regions
        if hidden:
            seen, exact_seen, seen_drift = self._check_units(exact_inputs, input_drift)
        weights = weights_in(self._model, self._before, "weights")
        self.nets = self._read("nets", form.last.step)
        rounding = form.last.bound(weights, seen)
        self._require("net input", self.nets, dot(weights, seen), rounding)
        self.exact_nets = dot(weights, exact_seen)
        net_drift = rounding + dot(np.abs(weights), seen_drift)

        energy, exact_energy, energy_drift = self._check_energy(exact_inputs, input_drift)
        errors = self._clamp(
            rule.errors(self.nets, self.wanted, energy, self._rate), form.error_limit
        )
        slack = bounds.error_rounding(rule, errors, form.error_step)
        exact_errors = rule.errors(self.exact_nets, exact_wanted, exact_energy, self._rate)
        exact_errors = np.clip(exact_errors, -form.error_limit, form.error_limit)
        error_drift = slack + bounds.error_drift(
            rule, exact_errors, net_drift + wanted_drift, exact_energy, energy_drift, self._rate
        )
        self._branched |= _any(
            rule.branch(self.nets, self.wanted) != rule.branch(self.exact_nets, exact_wanted)
        )
        if hidden or not (rule.name == "lms" and rule.activation == "linear"):
            stored = self._read("errors", form.error_step)  # plain lms never stores its errors
            self._require("error", stored, errors, slack)
            errors, slack = stored, np.zeros_like(slack)

        self._check_update(
            "weights", (errors, slack, seen), (exact_errors, error_drift, exact_seen, seen_drift)
        )
        if hidden:
            back = np.swapaxes(weights[:, :, 1:], 1, 2)
            slack = (form.back.bound(back, errors) + form.error_step / 2) * (seen[:, 1:] > 0)
            blame = self._clamp(dot(back, errors) * (seen[:, 1:] > 0), form.error_limit)
            active = exact_seen[:, 1:] > 0
            exact = np.clip(dot(back, exact_errors) * active, -form.error_limit, form.error_limit)
            drift = slack + dot(np.abs(back), error_drift) * active
            self._check_update(
                "hidden_weights",
                (blame, slack, self.inputs),
                (exact, drift, exact_inputs, input_drift),
            )

    def _check_inputs(self, readings: Words, data: Dataset) -> tuple[Floats, Floats, Floats]:
        setup, step = self._setup, self._format.input_step
        inputs = self._read("inputs", step)[:, : 1 + readings.shape[1]]
        scaled, exact = with_bias(setup.inputs.scale(readings)), setup.scaled(data)
        # A format too fine to hold 1 has no bias input, which is right only with no bias.
        unused = (
            not setup.trains_bias
            and not weights_in(self._model, self._before, "weights")[0, :, 0].any()
        )
        if unused and "hidden" not in self._model.regions:
            inputs[:, 0] = 1
        self._require("scaled input", inputs, scaled, step / 2)
        self.clipped |= setup.inputs.outside(readings).any(axis=1)
        drift = np.abs(scaled - exact) + step / 2
        drift[:, 0] = 0
        return inputs, exact, drift

    def _check_units(self, exact_inputs: Floats, drift: Floats) -> tuple[Floats, Floats, Floats]:
        form = self._format
        weights = weights_in(self._model, self._before, "hidden_weights")
        nets, units = (
            self._read("hidden_nets", form.first.step),
            self._read("hidden", form.input_step),
        )
        rounding = form.first.bound(weights, self.inputs)
        self._require("hidden net input", nets, dot(weights, self.inputs), rounding)
        rectified = with_bias(self._clamp(np.maximum(nets, 0), form.unit_limit))
        self._require("hidden unit", units, rectified, form.input_step / 2)
        exact = with_bias(np.clip(dot(weights, exact_inputs), 0, form.unit_limit))
        self._branched |= _any((units > 0) != (exact > 0))
        unit_drift = with_bias(rounding + dot(np.abs(weights), drift) + form.input_step / 2)
        unit_drift[:, 0] = 0
        return units, exact, unit_drift

    def _check_energy(self, exact_inputs: Floats, drift: Floats) -> tuple[Floats, Floats, Floats]:
        setup, step = self._setup, self._format.energy_step
        exact = setup.energy(exact_inputs)
        if "energy" not in self._model.regions:
            return exact, exact, np.zeros_like(exact)
        energy, rounding = self._read("energy", step), exact_inputs.shape[1] * step
        self._require("energy", energy, setup.energy(self.inputs), rounding)
        energy_drift = rounding + setup.energy(np.abs(exact_inputs) + drift) - exact
        return (
            (np.maximum(energy, step) if setup.rule.name == "pa" else energy),
            exact,
            energy_drift,
        )

    def _check_update(
        self,
        region: str,
        staged: tuple[Floats, Floats, Floats],
        end_to_end: tuple[Floats, Floats, Floats, Floats],
    ) -> None:
        """Each tuple has errors, their slack and inputs; the second has the inputs' drift too."""
        form, last = self._format, region == "weights"
        before, after = (weights_in(self._model, at, region) for at in (self._before, self._after))
        learns = self._setup.learns if last else 1.0
        gain_limit = form.last_gain_limit if last else form.first_gain_limit

        errors, slack, inputs = staged
        gains = self._clamp(self._rate * errors, gain_limit)
        # A gain is rounded up or down to its step, unless it is on one already.
        gain_rounding = form.gain_step * ((slack > 0) | (gains % form.gain_step != 0))
        moved = self._clamp(before + _outer(gains, inputs) * learns, form.weight_limit)
        allowed = _outer(self._rate * slack + gain_rounding, np.abs(inputs)) * learns
        short_rounding = form.weight_rounding * ((allowed > 0) | (moved != before))
        self._require("update", after, moved, allowed + short_rounding)

        errors, drift, inputs, input_drift = end_to_end
        gains = np.clip(self._rate * errors, -gain_limit, gain_limit)
        moved = np.clip(
            before + _outer(gains, inputs) * learns, -form.weight_limit, form.weight_limit
        )
        bound = _outer(self._rate * drift + gain_rounding, np.abs(inputs) + input_drift)
        bound = (bound + _outer(np.abs(gains), input_drift)) * learns + short_rounding
        self.layers[region] = LayerUpdate(
            after, after - before, moved - before, bound + self._noise
        )

    def _check_outputs(self, outputs: Ints) -> None:
        rule = self._setup.rule
        self.outputs = outputs * (self._format.target_step if rule.regresses else 1.0)
        if rule.regresses:
            bound = bounds.CURVE_ERROR[rule.activation]
            self._require("output", self.outputs, rule.output(self.nets), bound)
        else:
            self._require("output", self.outputs, rule.decide(self.nets, self._setup.reject), 0.0)

    def _check_pace(self, data: Dataset) -> None:
        before, after = self._before, self._after
        phase = before[:, layout.PHASE] + 1
        ended = phase >= before[:, layout.INTERVAL]
        halved = ended & (before[:, layout.HALVINGS] > 0)
        left = before[:, layout.HALVINGS] - halved
        undone = np.zeros_like(left)
        if before[0, layout.RESTART]:
            was, was_usual = before[:, [layout.RECENT_MISS, layout.USUAL_MISS]].T * pace.MISS_STEP
            recent, usual = after[:, [layout.RECENT_MISS, layout.USUAL_MISS]].T * pace.MISS_STEP
            assert data.targets is not None
            labels = np.array([pace.label_of(targets) for targets in data.targets.tolist()])
            run = before[:, layout.RUN] % 16 * (before[:, layout.RUN] // 16 == labels)
            counted = run < pace.COUNTED_IN_A_RUN
            self._require(
                "schedule", after[:, layout.RUN] * 1.0, 16.0 * labels + run + counted, 0.0
            )
            errors = np.abs(self._read("errors", self._format.error_step))
            miss = np.where(counted, errors.max(axis=1), was_usual)
            self._require(
                "schedule", recent, was + (miss - was) / pace.RECENT_STEPS, pace.MISS_STEP
            )
            settled = np.where(left, recent, was_usual + (miss - was_usual) / pace.USUAL_STEPS)
            self._require("schedule", usual, settled, pace.MISS_STEP)
            undone = before[:, layout.RESTART] * ((left == 0) & (recent > pace.alarm_level(usual)))
        rates = rate_in(self._model, after) / rate_in(self._model, before)
        self._require("schedule", rates, 2.0 ** (undone - halved), 0.0)
        self._require("schedule", after[:, layout.HALVINGS] * 1.0, (left + undone) * 1.0, 0.0)
        self._require(
            "schedule", after[:, layout.PHASE] * 1.0, phase * ~(ended | (undone > 0)) * 1.0, 0.0
        )

    def _check_means(self) -> None:
        was, means = (weights_in(self._model, at, "means") for at in (self._before, self._after))
        counts = self._after[:, [layout.PHASE, layout.STEPS_LOW, layout.STEPS_HIGH]].astype(
            np.int64
        )
        share = pace.averaging_share(counts @ np.array([1, 1, 2**24]))[:, None, None]
        exact = was + (self.layers["weights"].weights - was) * share
        self._require("average", means, exact, self._format.word_step / 2)

    @property
    def _noise(self) -> float:
        """Float64's own rounding in a sum with a weight: far below the weights' last bit."""
        return _FLOAT_SLACK * self._format.weight_limit

    def _read(self, region: str, step: float) -> Floats:
        return self._after[:, slice(*self._model.regions[region])] * step

    def _clamp(self, values: Floats, limit: float) -> Floats:
        self.saturated |= _any(np.abs(values) > limit)
        return np.clip(values, -limit, limit)

    def _require(self, stage: str, actual: Floats, exact: Floats, bound: Floats | float) -> None:
        failed = _any(~(np.abs(actual - exact) <= bound + _FLOAT_SLACK * np.abs(exact)))
        self.faults[stage] = self.faults.get(stage, False) | failed


def _outer(per_unit: Floats, per_term: Floats) -> Floats:
    return per_unit[:, :, None] * per_term[:, None, :]


def _any(flags: Flags) -> Flags:
    return np.asarray(flags.reshape(len(flags), -1).any(axis=1))


def _share(layer: LayerUpdate) -> Floats:
    return np.asarray((np.abs(layer.fixed - layer.exact) / layer.bound).max(axis=(1, 2)))

"""Checks each integer update against one float64 step from the same weights and sample.

A step is checked twice. Stage by stage, each result must be the float result of that stage's own
integer inputs, within that stage's rounding: these bounds are tight. End to end, the update must
be the float update from the unrounded sample, within the rounding carried through all stages,
unless the two took different branches.
"""

from dataclasses import dataclass

import numpy as np

from qceptron.array_types import Flags, Floats
from qceptron.model.precision import WORD_LIMIT, dot
from qceptron.reference import pace
from qceptron.reference.blueprint import HEADER
from qceptron.reference.forward import FLOAT_SLACK, Calls, ForwardAudit, Signal, any_of
from qceptron.reference.real_terms import RealTerms
from qceptron.reference.rules import Step

WITHIN_BOUND, BRANCH, SATURATION, UNEXPLAINED = range(4)
VERDICTS = ("within bound", "branch", "saturation", "unexplained")
# Of two roundings in one update, the coarser can be told apart if it is this many times as large.
_COARSER = 16


@dataclass(frozen=True)
class LayerUpdate:
    """Arrays of steps by units by terms, bias first."""

    weights: Floats  # after the step
    fixed: Floats
    exact: Floats
    bound: Floats


class Audit(ForwardAudit):
    """Findings for a run of learning steps."""

    def __init__(self, terms: RealTerms, calls: Calls) -> None:
        super().__init__(terms, calls, "weights")
        self.layers: dict[str, LayerUpdate] = {}
        # For "gain" and "weight": what was rounded at random and what it became, in steps.
        self.roundings: list[tuple[str, Floats, Floats]] = []
        was, now = (
            dict(zip(HEADER, states.T.astype(np.int64), strict=False))
            for states in (self._before, self._after)
        )
        self._rate = self._format.rate(was["rate"], was["rate shift"])[:, None]
        # The fewest and the most values that each step can have saturated.
        self._saturations = np.zeros((2, len(calls.rows)))

        errors = self._check_errors()
        self._check_update("weights", errors, self._seen)
        if terms.blueprint.shape["hidden"]:
            self._check_update("hidden_weights", self._check_blame(errors), self.inputs)
        fewest, most = np.minimum(was["saturated"] + self._saturations, WORD_LIMIT)
        self._require(
            "saturation count", now["saturated"], (fewest + most) / 2, (most - fewest) / 2
        )
        assert calls.data.targets is not None
        for check in pace.checks(was, now, errors.fixed, calls.data.targets, terms.rule.restarts):
            self._require(*check)
        if terms.rule.averages:
            self._check_means(pace.averaging_share(pace.steps_of(now)))
        self._judge()

    def add_fault(self, stage: str, failed: Flags, cause: str, first: bool = False) -> None:
        """Count a fault that only the whole run can show, as the first stage or the last."""
        self.faults = {stage: failed} | self.faults if first else self.faults | {stage: failed}
        self.verdicts[failed] = UNEXPLAINED
        self._causes[stage, int(failed.argmax())] = cause

    def _judge(self) -> None:
        # Each update's worst distance from the float update, as a share of its bound.
        layers = self.layers.values()
        shares = [(np.abs(u.fixed - u.exact) / u.bound).max(axis=(1, 2)) for u in layers]
        self.bound_share = np.max(shares, axis=0)
        beyond = self.bound_share > 1
        self.faults["update"] = self.faults["update"] | (beyond & ~self._branched)
        moved = np.any([any_of(layer.fixed != 0) for layer in layers], axis=0)
        self.verdicts = np.select(
            [self.failed, beyond, self.saturated | self.clipped & moved],
            [UNEXPLAINED, BRANCH, SATURATION],
            WITHIN_BOUND,
        ).astype(np.int8)
        due = np.any([any_of(abs(u.exact) >= self._format.gain_step) for u in layers], axis=0)
        self.lost = due & ~moved & (self.verdicts == WITHIN_BOUND)

    def _check_errors(self) -> Signal:
        form, rule, nets = self._format, self._terms.rule, self.nets
        wanted, energy = self._check_targets(), self._check_energy()
        step = Step(nets.fixed, wanted.fixed, energy.fixed, self._rate)
        exact_step = Step(nets.exact, wanted.exact, energy.exact, self._rate)
        self._branched |= any_of(rule.branch(step) != rule.branch(exact_step))

        errors = rule.errors(step)
        slack = rule.rounding(errors, wanted.fixed, form.error_step)
        errors = self._clamp(errors, form.error_limit, slack)
        if rule.is_plain and not self._terms.blueprint.shape["hidden"]:  # it stores no errors
            fixed = _nearest(errors, form.error_step)
        else:
            fixed = self._read("errors", form.error_step)
            self._require("error", fixed, errors, slack)
        exact = np.clip(rule.errors(exact_step), -form.error_limit, form.error_limit)
        slack = rule.rounding(errors, wanted.fixed, form.error_step)
        drift = slack + rule.drift(exact_step, exact, nets.drift + wanted.drift, energy.drift)
        return Signal(fixed, exact, drift)

    def _check_targets(self) -> Signal:
        terms, step, data = self._terms, self._format.target_step, self._calls.data
        exact, count = terms.wanted(data), data.values.shape[1]
        if not terms.rule.regresses:
            return Signal(exact, exact, np.zeros_like(exact))
        assert data.targets is not None
        readings, fixed = self._calls.rows[:, count:], self._read("inputs", step)[:, 1 + count :]
        self._require("reading", readings, terms.targets.readings(data.targets), 0.5)
        scaled = terms.targets.scale(readings)
        self._require("scaled target", fixed, scaled, step / 2)
        self._check_clips(terms.targets.outside(readings), count)
        return Signal(fixed, exact, np.abs(scaled - exact) + step / 2)

    def _check_energy(self) -> Signal:
        terms, step, inputs = self._terms, self._format.energy_step, self._seen
        exact = terms.energy(inputs.exact)
        if not terms.rule.divides_by_energy:
            return Signal(exact, exact, np.zeros_like(exact))
        energy, rounding = (
            self._read("energy", step),
            np.count_nonzero(inputs.fixed, axis=1, keepdims=True) * step,
        )
        self._require("energy", energy, terms.energy(inputs.fixed), rounding)
        drift = rounding + terms.energy(np.abs(inputs.exact) + inputs.drift) - exact
        # With no damping to add, the core divides by at least a step.
        return Signal(energy if terms.rule.damping else np.maximum(energy, step), exact, drift)

    def _check_blame(self, errors: Signal) -> Signal:
        """The hidden neurons' errors."""
        form, limit = self._format, self._format.error_limit
        back = np.swapaxes(self._weights(self._before, "weights")[:, :, 1:], 1, 2)
        blame, rounding = self._read("blame", form.back.step), form.back.bound(back, errors.fixed)
        self._require("hidden error", blame, dot(back, errors.fixed), rounding)
        is_on, is_exactly_on = self._seen.fixed[:, 1:] > 0, self._seen.exact[:, 1:] > 0
        return Signal(
            self._clamp(_nearest(blame, form.error_step) * is_on, limit, 0),
            np.clip(dot(back, errors.exact) * is_exactly_on, -limit, limit),
            (rounding + form.error_step / 2) * is_on
            + dot(np.abs(back), errors.drift) * is_exactly_on,
        )

    def _check_update(self, span: str, errors: Signal, inputs: Signal) -> None:
        form, last = self._format, span == "weights"
        before, after = (self._weights(states, span) for states in (self._before, self._after))
        learns = self._terms.learns if last else np.ones(before.shape[1:])
        gain_limit = form.last_gain_limit if last else form.first_gain_limit

        gains = self._clamp(self._rate * errors.fixed, gain_limit, form.gain_step)
        # A gain is rounded up or down to its step, unless it is on one already.
        gain_rounding = form.gain_step * (gains % form.gain_step != 0)
        allowed = _outer(gain_rounding, np.abs(inputs.fixed))
        # A masked weight is updated like the others, and only then set to zero again.
        updates = _outer(gains, inputs.fixed)
        updates[:, :, 0] *= learns[:, 0]
        moved = np.where(learns, self._clamp(before + updates, form.weight_limit, allowed), before)
        short_rounding = form.weight_rounding * ((allowed > 0) | (moved != before)) * learns
        self._require("update", after, moved, allowed * learns + short_rounding)
        is_free = (learns > 0) & (np.abs(moved) + allowed + short_rounding < form.weight_limit)
        self._collect_roundings(moved - before, after - before, inputs.fixed[:, None, :] * is_free)

        gains = np.clip(self._rate * errors.exact, -gain_limit, gain_limit)
        moved = np.clip(
            before + _outer(gains, inputs.exact) * learns, -form.weight_limit, form.weight_limit
        )
        bound = _outer(
            self._rate * errors.drift + gain_rounding, np.abs(inputs.exact) + inputs.drift
        )
        bound = (bound + _outer(np.abs(gains), inputs.drift)) * learns + short_rounding
        # Float64's own rounding in a sum with a weight is far below the weights' last bit.
        noise = FLOAT_SLACK * form.weight_limit
        self.layers[span] = LayerUpdate(after, after - before, moved - before, bound + noise)

    def _collect_roundings(self, due: Floats, made: Floats, inputs: Floats) -> None:
        """`inputs` is 0 for a weight that does not learn or that saturated."""
        form = self._format
        # A gain shows best in the weight with the largest input.
        largest = np.abs(inputs).argmax(axis=2)[:, :, None]
        of_gain = [
            np.take_along_axis(part, largest, 2) for part in (due, made, inputs * form.gain_step)
        ]
        short = np.full_like(due, form.weight_rounding) * (inputs != 0)
        for name, (exact, actual, step), finer in (
            ("gain", of_gain, form.weight_rounding),
            ("weight", (due, made, short), np.abs(inputs) * form.gain_step),
        ):
            shows = np.abs(step) > _COARSER * finer
            blur = np.broadcast_to(finer, step.shape)[shows] / np.abs(step[shows])
            exact, actual = exact[shows] / step[shows], np.rint(actual[shows] / step[shows])
            # Within the finer rounding of a step, the side that it lies on is not known.
            is_clear = np.abs(exact - np.rint(exact)) > blur
            self.roundings.append((name, exact[is_clear], actual[is_clear]))

    def _check_means(self, share: Floats) -> None:
        was, means = (self._weights(states, "means") for states in (self._before, self._after))
        exact = was + (self.layers["weights"].weights - was) * share[:, None, None]
        self._require("average", means, exact, self._format.word_step / 2)

    def _clamp(self, values: Floats, limit: float, slack: Floats | float) -> Floats:
        """The core counts each value that it clamps. Its own value is within `slack` of ours."""
        excess = np.abs(values) - limit
        self.saturated |= any_of(excess > 0)
        for counts, flags in zip(self._saturations, (excess > slack, excess > -slack), strict=True):
            counts += flags.reshape(len(flags), -1).sum(axis=1)
        return np.clip(values, -limit, limit)


def _nearest(values: Floats, step: float) -> Floats:
    return np.floor(values / step + 0.5) * step


def _outer(per_unit: Floats, per_term: Floats) -> Floats:
    return per_unit[:, :, None] * per_term[:, None, :]

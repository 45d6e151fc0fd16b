"""`compare`: stream rows to a device, and check every update."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from qceptron.array_types import Flags, Floats, Ints, Words
from qceptron.comparison import teaching
from qceptron.comparison.features import check_features
from qceptron.comparison.findings import Event, Findings
from qceptron.comparison.judging import check_judging
from qceptron.comparison.novelty import check_novelty
from qceptron.comparison.result import Comparison, Cost
from qceptron.data.dataset import Dataset
from qceptron.errors import DeviceError
from qceptron.learning.finishing import finish
from qceptron.learning.plan import Plan
from qceptron.learning.stepping import compiled_calls
from qceptron.learning.training import Progress, equip, score_trained
from qceptron.link.compiled import CompiledModel
from qceptron.link.device import Device, NoMemoryError
from qceptron.link.firmware import Firmware
from qceptron.link.lockstep import Lockstep, Outcome, without
from qceptron.link.mismatch import Mismatch
from qceptron.model import inference
from qceptron.model.files import model_bytes
from qceptron.model.gates import Gates
from qceptron.model.novelty import has_profile
from qceptron.model.refining import reading_finely, refined
from qceptron.model.scores import finite
from qceptron.model.view import deciding_weights, rows_of, words_of
from qceptron.reference.audit import Audit
from qceptron.reference.blueprint import blueprint_of, sections_of
from qceptron.reference.forward import Calls
from qceptron.reference.real_terms import RealTerms, first_departure, terms_of
from qceptron_core import Perceptron
from qceptron_device import protocol, wrapper_checks

# Called with each run of training rows and what the reference found for them.
Observer = Callable[[Dataset, Audit], None]


def compare_plan(
    plan: Plan,
    device: Device,
    gates: Gates,
    request: dict[str, Any],
    observers: list[Observer],
    progress: Progress | None = None,
) -> Comparison:
    """`request` holds the keywords of `compare` that a report repeats."""
    run = _Run(plan, progress, request.get("teach", False), device.is_fixed)
    try:
        lockstep = Lockstep(device, plan.model, request.get("kernel"))
        return run.on(lockstep, observers, gates, request)
    except DeviceError as error:
        error.partial = run.partial()
        raise


def digest_of(model: Perceptron) -> str:
    return hashlib.sha256(words_of(model, "learned").astype("<i4").tobytes()).hexdigest()[:32]


def check_wrappers(device: Device, kernel: str | None) -> tuple[dict[str, Event], list[str]]:
    """The calls that fail on the device, and those that it has no room to check."""
    failed, unchecked = {}, []
    for number, call in enumerate(wrapper_checks.CALLS):
        try:
            step, fault = device.persist(partial(device.check_wrapper, number, kernel))
        except NoMemoryError:
            unchecked.append(call)
            continue
        if step:
            failed[call] = Event(step, None, call, f"one of its calls {fault}")
    return failed, unchecked


def check_file(plan: Plan, device: Device) -> dict[str, Event]:
    """The file that `--model` names must come back whole, if the device has room for it."""
    data = model_bytes(plan.options.model) if plan.options.model is not None else b""

    def reopened() -> bytes:
        device.set_model(data)
        return device.model_bytes()

    with suppress(NoMemoryError):
        is_current = data[4:6] == plan.model.to_bytes()[4:6]
        if is_current and sections_of(device.persist(reopened)) != sections_of(data):
            return {"the model's file": Event(1, None, "file", "saving it again changes it")}
    return {}


class _Run:
    def __init__(self, plan: Plan, progress: Progress | None, teach: bool, is_fixed: bool) -> None:
        self._plan, self._progress = plan, progress
        model, self._blueprint = plan.model, blueprint_of(plan)
        if teach:
            teaching.prepare(plan, self._blueprint)
        departure = first_departure(model, self._blueprint)
        self._lessons = teaching.Lessons(model, self._blueprint) if teach else None
        # The memory holds whole readings, so a taught model must keep its units.
        self._fractional = plan.train.take(np.arange(0)) if teach or is_fixed else plan.train
        with reading_finely(model, self._fractional):
            self._train = rows_of(model, plan.train)
            self._clipped = Counter(inference.clipped_inputs(model, self._train))
        steps = self._lessons.steps_in(plan, self._train) if self._lessons else plan.steps
        self._findings = Findings(self._terms(self._fractional, False), steps, departure)
        self._done = 0

    def on(
        self, lockstep: Lockstep, observers: list[Observer], gates: Gates, request: dict[str, Any]
    ) -> Comparison:
        plan, findings, device = self._plan, self._findings, lockstep.device
        mismatch = cost = digest = windows = fixed = None
        is_c = isinstance(device, Firmware)
        wrappers, unchecked = ({}, []) if is_c else check_wrappers(device, lockstep.kernel)
        if not (self._lessons and "teach" in wrappers):
            with without(plan.model, *(() if self._lessons else ("memory", "profile"))):
                with (
                    reading_finely(plan.model, self._fractional) as is_refined,
                    compiled_calls(plan.model, plan.steps),
                ):
                    windows = check_features(plan, lockstep)
                    mismatch = (windows and windows.mismatch) or self._learn(lockstep, observers)
                if not mismatch:
                    digest = digest_of(plan.model)
                    mismatch, fixed = self._test(lockstep, is_refined)
        unexplained = findings.first_unexplained | wrappers
        if fixed is not None:
            if device.is_fixed:  # it could not take what follows
                mismatch = self._check_field_calls(lockstep, unexplained)
            if not self._lessons:
                equip(plan)
            finish(plan, is_taught=bool(self._lessons))
            if not device.is_fixed:
                mismatch = self._check_field_calls(lockstep, unexplained)
            cost = self._cost(fixed)
        for stage, cause in device.faults.items() if isinstance(device, CompiledModel) else ():
            unexplained[f"the {stage}"] = Event(1, None, stage, cause)
        if not (is_c or mismatch or unexplained):
            unexplained |= check_file(plan, device)
        if windows and windows.first_unexplained:
            unexplained = {"samples": windows.first_unexplained} | unexplained
        return Comparison(
            plan=plan,
            request=request,
            model=plan.model,
            device=device.name,
            identity=device.identity,
            kernel=lockstep.kernel,
            first_mismatch=mismatch,
            updates=findings.counts(),
            predictions=dict(findings.predictions),
            windows=windows,
            unexplained=unexplained,
            unchecked=tuple(unchecked),
            first_fork=findings.first_fork,
            lost_updates=findings.lost_updates,
            cost=cost,
            digest=digest,
            history=findings.history,
            resent=device.resent,
            recoveries=device.recoveries,
            missed_gates=tuple(gates.missed(cost.fixed_score)) if cost else (),
        )

    def learn_alone(self, lockstep: Lockstep) -> tuple[Mismatch | None, Event | None]:
        """Only the learning: its mismatch, and its first unexplained event."""
        return self._learn(lockstep, []), self._findings.first_unexplained.get("updates")

    def partial(self) -> dict[str, object]:
        history = self._findings.history
        return {
            "steps": history.done,
            "planned_steps": history.total,
            "updates": self._findings.counts(),
        }

    def _check_field_calls(self, lockstep: Lockstep, events: dict[str, Event]) -> Mismatch | None:
        """Those on the profile, and teaching from nothing. Adds what it finds to `events`."""
        plan, mismatch, found = self._plan, None, dict[str, Event | None]()
        is_fixed = lockstep.device.is_fixed
        if plan.model.profile and has_profile(plan.model):
            with without(plan.model, "memory"):
                mismatch, found["novelty"] = check_novelty(plan, lockstep)
                if not (mismatch or found["novelty"]):
                    mismatch, found["alarms and confidence"] = check_judging(plan, lockstep)
        for blank in teaching.from_nothing(plan) if self._lessons and not is_fixed else ():
            if not (mismatch or found.get("teaching from nothing")):
                run = _Run(blank, None, True, False)
                beside = Lockstep(lockstep.device, blank.model, lockstep.kernel)
                mismatch, found["teaching from nothing"] = run.learn_alone(beside)
        events |= {name: event for name, event in found.items() if event}
        return mismatch

    def _terms(self, data: Dataset, answers: bool) -> RealTerms:
        made = self._blueprint
        table, units = refined(made.spans["table"], made.units, data, answers)
        return terms_of(replace(made, spans=made.spans | {"table": table}, units=units))

    def _learn(self, lockstep: Lockstep, observers: list[Observer]) -> Mismatch | None:
        plan, lessons = self._plan, self._lessons

        def on_row(row: Words) -> None:
            if lessons:
                lessons.follow(row)
            self._count_row(row)

        lockstep.expect(self._train)
        for positions in plan.batches(lockstep.batch):
            data, rows = plan.train.take(positions), self._train[positions]
            outcome = lockstep.run(protocol.TEACH if lessons else protocol.LEARN, rows, on_row)
            for steps, calls, faults in self._steps_of(data, rows, outcome):
                again = np.flatnonzero(np.diff(steps, prepend=-1) == 0)
                audit = self._findings.add(positions[steps], calls, faults, again)
                for observer in observers:
                    observer(calls.data, audit)
            if mismatch := self._mismatch(outcome, data):
                return mismatch
        difference = lockstep.final_difference()
        return Mismatch(self._findings.history.done, None, difference) if difference else None

    def _steps_of(
        self, data: Dataset, rows: Words, outcome: Outcome
    ) -> Iterator[tuple[Ints, Calls, dict[str, Flags]]]:
        """In parts that can each be audited at once: each step's row, its call, and any faults."""
        if self._lessons:
            for spell, steps, calls, faults in self._lessons.take(data):
                self._blueprint.spans["table"] = spell.table
                self._findings.retune(
                    terms_of(self._blueprint), spell.boost, calls if spell.is_refitted else None
                )
                yield steps, calls, faults
        elif len(outcome.answers):
            yield np.arange(len(outcome.answers)), self._calls(data, rows, outcome), {}

    def _test(self, lockstep: Lockstep, reload: bool) -> tuple[Mismatch | None, Floats | None]:
        """As the model stands, and again with finer units if the score needs those."""
        model, data = self._plan.model, self._plan.scored
        trained = words_of(model).copy()
        clips = inference.clipped_inputs(model, rows_of(model, data))
        mismatch, fixed = self._predict(lockstep, terms_of(self._blueprint), reload)
        with lockstep.reading_finely(data, answers=True) as is_refined:
            if is_refined and not mismatch:
                mismatch, fixed = self._predict(lockstep, self._terms(data, True), True)
        words_of(model)[:] = trained  # the scored rows' clips are not the model's
        if mismatch:
            return mismatch, None
        if self._plan.test is not None:
            self._clipped.update(clips)
        return None, fixed

    def _predict(
        self, lockstep: Lockstep, terms: RealTerms, reload: bool
    ) -> tuple[Mismatch | None, Floats]:
        model, scored = self._plan.model, self._plan.scored
        rows, parts, mismatch = rows_of(model, scored, labelled=False), [], None
        lockstep.expect(rows, reload)
        for at in np.array_split(np.arange(len(rows)), -(-len(rows) // lockstep.batch)):
            outcome = lockstep.run(protocol.PREDICT, rows[at], self._count_row)
            if len(outcome.answers):
                self._findings.add_predictions(
                    terms, self._calls(scored.take(at), rows[at], outcome)
                )
            parts.append(inference.as_predictions(model, outcome.answers))
            if mismatch := self._mismatch(outcome, scored.take(at)):
                break
        return mismatch, np.concatenate(parts)

    def _calls(self, data: Dataset, rows: Words, outcome: Outcome) -> Calls:
        agreed, spans = np.arange(len(outcome.answers)), self._plan.model.spans
        return Calls(data.take(agreed), rows[agreed], outcome.states, spans, outcome.answers)

    def _mismatch(self, outcome: Outcome, data: Dataset) -> Mismatch | None:
        if outcome.error:
            raise outcome.error
        if not outcome.mismatched:
            return None
        row, file = data.place(len(outcome.answers))
        return Mismatch(self._findings.calls_checked + 1, row, outcome.difference, file)

    def _cost(self, fixed: Floats) -> Cost:
        model, data, float_model = self._plan.model, self._plan.scored, self._findings.float_model
        exact = float_model.predict(data)
        assert data.targets is not None
        with np.errstate(all="ignore"):
            tolerance = 0 if model.classes else 0.01 * data.targets.std(axis=0)
            agreement = float(np.mean(np.abs(fixed - exact) <= tolerance))
            distance = np.linalg.norm(deciding_weights(model) - float_model.deciding_weights)
            length = np.linalg.norm(float_model.deciding_weights)
            drift = finite(float(distance and distance / length))
        scores = score_trained(self._plan, fixed), self._plan.score(exact)
        if len(model.classes) == 1:  # it is scored by its novelty, which is checked apart
            scores = scores[0], scores[0]
        return Cost(*scores, fixed, exact, agreement, drift, dict(self._clipped))

    def _count_row(self, _: Words) -> None:
        self._done += 1
        if self._progress:
            self._progress(self._done, max(self._done, self._plan.steps + len(self._plan.scored)))

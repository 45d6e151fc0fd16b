"""`compare`: stream rows to a device, and check every update."""

import hashlib
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import numpy as np

import qceptron
from qceptron import inference
from qceptron.comparison_result import Comparison, Cost
from qceptron.data.dataset import Dataset
from qceptron.errors import DeviceError
from qceptron.findings import Findings
from qceptron.gates import Gates
from qceptron.link.connection import DEFAULT_TIMEOUT, Notify
from qceptron.link.device import Device, connect
from qceptron.link.packing import RowPacker
from qceptron.lockstep import Lockstep, without_memory
from qceptron.memory import fill_memory
from qceptron.mismatch import Difference, Mismatch
from qceptron.model_files import check_model_output, save_model
from qceptron.options import check_kernel, sort_keywords
from qceptron.output_files import PathLike, check_outputs, replacing
from qceptron.plan import Plan, make_plan, source_of
from qceptron.reference.audit import Audit
from qceptron.refining import reading_finely
from qceptron.scores import finite
from qceptron.trace import TraceWriter
from qceptron.training import Progress, score_trained
from qceptron.view import deciding_weights, rows_of, words_of
from qceptron_core import Perceptron

# Called with each run of training rows and what the reference found for them.
Observer = Callable[[Dataset, Audit], None]

_BATCH_WORDS, _MOST_BATCH_STEPS = 200_000, 2000


def compare(
    data: Any,
    y: Any = None,
    *,
    device: str = "sim",
    kernel: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    trace: PathLike | None = None,
    report: PathLike | None = None,
    output: PathLike | None = None,
    min_score: float | None = None,
    max_error: float | None = None,
    progress: Progress | None = None,
    notify: Notify | None = None,
    observer: Observer | None = None,
    **options: Any,
) -> Comparison:
    """Train a device on a file, a DataFrame or arrays `X, y`. The keywords are the CLI's options.

    A failed check is a result whose `passed` is false. Trouble raises InputError or DeviceError.
    """
    selection, chosen = sort_keywords(options)
    check_kernel(kernel)
    check_outputs([trace, report, output], [data, chosen.test, chosen.model])
    check_model_output(output)
    plan = make_plan(source_of(data, y), selection, chosen)
    gates = Gates(min_score, max_error)
    gates.check_usable(plan.scored)
    request = options | {"device": device, "kernel": kernel} | vars(gates)
    run = _Run(plan, progress, kernel)
    with ExitStack() as stack:
        observers = [observer] if observer else []
        if trace is not None:
            observers.append(TraceWriter(stack.enter_context(replacing(trace)), plan.model).write)
        link = stack.enter_context(connect(device, timeout, notify))
        try:
            result = run.on(link, observers, gates, request)
        except DeviceError as error:
            error.partial = run.partial()
            raise
    # A model that the device or the reference disputes must not replace a good file.
    if output is not None and result.identical and not result.first_unexplained:
        save_model(result.model, output)
    if report is not None:
        qceptron.write_report(result, report)
    return result


def digest_of(model: Perceptron) -> str:
    weights = words_of(model)[model.regions["clips"][1] : model.regions["inputs"][0]]
    return hashlib.sha256(weights.astype("<i4").tobytes()).hexdigest()[:32]


def _final_mismatch(lockstep: Lockstep) -> Mismatch | None:
    theirs, ours = lockstep.final_model(), without_memory(lockstep.model)
    if theirs == ours:
        return None
    at = next(n for n in range(len(ours)) if theirs[n : n + 1] != ours[n : n + 1])
    byte = theirs[at] if at < len(theirs) else -1
    return Mismatch(None, None, Difference(f"byte {at} of the model", byte, ours[at]))


class _Run:
    def __init__(self, plan: Plan, progress: Progress | None, kernel: str | None) -> None:
        self._plan, self._progress, self._kernel = plan, progress, kernel
        with reading_finely(plan.model, plan.train):
            self._findings = Findings(plan)
            self._train = rows_of(plan.model, plan.train)
            self._clipped = Counter(inference.clipped_inputs(plan.model, self._train))
        self._batch = min(_MOST_BATCH_STEPS, max(8, _BATCH_WORDS // len(plan.model.words)))
        self._done = 0

    def on(
        self, device: Device, observers: list[Observer], gates: Gates, request: dict[str, Any]
    ) -> Comparison:
        plan, findings = self._plan, self._findings
        cost = digest = None
        lockstep = Lockstep(device, plan.model, RowPacker(self._train), self._kernel)
        with reading_finely(plan.model, plan.train) as refined:
            mismatch = self._learn(lockstep, observers) or _final_mismatch(lockstep)
        if not mismatch:
            digest = digest_of(plan.model)
            mismatch, cost = self._test(lockstep, refined)
            fill_memory(plan)
        return Comparison(
            plan=plan,
            request=request,
            model=plan.model,
            device=device.connection.name,
            identity=device.identity,
            kernel=lockstep.kernel,
            first_mismatch=mismatch,
            updates=findings.counts(),
            first_unexplained=findings.first_unexplained,
            first_fork=findings.first_fork,
            lost_updates=findings.lost_updates,
            cost=cost,
            digest=digest,
            history=findings.history,
            resent=device.connection.channel.resent,
            recoveries=device.recoveries,
            missed_gates=tuple(gates.missed(cost.fixed_score)) if cost else (),
        )

    def partial(self) -> dict[str, object]:
        return {
            "steps": self._findings.history.done,
            "planned_steps": self._plan.steps,
            "updates": self._findings.counts(),
        }

    def _learn(self, lockstep: Lockstep, observers: list[Observer]) -> Mismatch | None:
        plan, findings = self._plan, self._findings
        for positions in plan.batches(self._batch):
            rows = self._train[positions]
            outcome = lockstep.run(rows, True, self._count_row)
            agreed = len(outcome.outputs)
            if agreed:
                audit = findings.add(
                    positions[:agreed], rows[:agreed], outcome.states, outcome.outputs
                )
                for observer in observers:
                    observer(plan.train.take(positions[:agreed]), audit)
            if outcome.error:
                raise outcome.error
            if outcome.mismatched:
                row = int(plan.train.file_rows[positions[agreed]])
                return Mismatch(self._done + 1, row, lockstep.replay(outcome, rows, True))
        return None

    def _test(self, lockstep: Lockstep, reload: bool) -> tuple[Mismatch | None, Cost | None]:
        model, data = self._plan.model, self._plan.scored
        trained = words_of(model).copy()
        with reading_finely(model, data) as refined:
            rows = rows_of(model, data, labelled=False)
            if self._plan.test is not None:
                self._clipped.update(inference.clipped_inputs(model, rows))
            lockstep.switch_to(RowPacker(rows), reload or refined)
            mismatch, fixed = lockstep.predict(data, rows, self._count_row)
        words_of(model)[:] = trained  # the scored rows' clips are not the model's
        if mismatch:
            return mismatch, None
        float_model = self._findings.float_model
        exact = float_model.predict(data)
        assert data.targets is not None
        with np.errstate(all="ignore"):
            tolerance = 0 if model.classes else 0.01 * data.targets.std(axis=0)
            agreement = float(np.mean(np.abs(fixed - exact) <= tolerance))
            distance = np.linalg.norm(deciding_weights(model) - float_model.deciding_weights)
            length = np.linalg.norm(float_model.deciding_weights)
            drift = finite(float(distance and distance / length))
        scores = score_trained(self._plan, fixed), self._plan.score(exact)
        return None, Cost(*scores, fixed, exact, agreement, drift, dict(self._clipped))

    def _count_row(self) -> None:
        self._done += 1
        if self._progress:
            self._progress(self._done, self._plan.steps + len(self._plan.scored))

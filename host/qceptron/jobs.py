"""`compare`, `check` and `sweep`: the jobs that can end in a report."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from numpy.typing import ArrayLike

from qceptron.analysis.checking import Check, check_source
from qceptron.analysis.sweeping import Sweep, sweep_source
from qceptron.comparison.comparing import Observer, compare_plan
from qceptron.comparison.result import Comparison
from qceptron.comparison.teaching import require_teachable
from qceptron.comparison.trace import TraceWriter
from qceptron.data.folders import input_files
from qceptron.errors import InputError
from qceptron.learning.keywords import (
    CheckKeywords,
    Data,
    SweepKeywords,
    TrainKeywords,
    spelled_out,
)
from qceptron.learning.options import Options, check_kernel, sort_keywords
from qceptron.learning.plan import Plan, make_plan, source_of
from qceptron.learning.reported import reported
from qceptron.learning.training import Progress, without_readings
from qceptron.link.compiled import reach
from qceptron.link.connection import DEFAULT_TIMEOUT, Notify
from qceptron.link.firmware import Firmware
from qceptron.link.processes import C_DEVICE
from qceptron.model.files import check_model_output, save_model
from qceptron.model.gates import Gates
from qceptron.model.refining import rounding_notes
from qceptron.output_files import MODEL, REPORT, TRACE, PathLike, check_outputs, replacing

_NO_KERNELS = "--kernel needs MicroPython: C has only one"


@spelled_out
def compare(
    data: Data,
    y: ArrayLike | None = None,
    *,
    device: str = "sim",
    kernel: str | None = None,
    teach: bool = False,
    timeout: float = DEFAULT_TIMEOUT,
    output: PathLike | None = None,
    trace: PathLike | None = None,
    report: PathLike | None = None,
    min_score: float | None = None,
    max_error: float | None = None,
    progress: Progress | None = None,
    notify: Notify | None = None,
    **options: Unpack[TrainKeywords],
) -> Comparison:
    """Train a model on a device, and check every weight update against the float reference.

    Args:
        data, y, output, min_score, max_error, progress, options: as for `train`.
        device: "sim", "micropython", "c", "auto", a serial port or a pyserial URL.
        kernel: "thumb", "viper" or "portable". By default the device takes its fastest.
        teach: pass the rows to `teach` in place of `learn`.
        timeout: how many seconds the device may stay silent.
        trace: a CSV file to write, with a row for each step.
        report: an HTML file to write, with charts.
        notify: called with each message about the link, such as a board's traceback.

    Returns:
        A Comparison. A failed check does not raise: it makes `passed` false.

    Raises:
        InputError: the data, an option or an output file cannot be used.
        DeviceError: the device or the link to it failed.
    """
    selection, chosen = sort_keywords(options)
    check_kernel(kernel)
    if device == C_DEVICE and kernel:
        raise InputError(_NO_KERNELS)
    inputs = [*input_files(data, chosen.test), chosen.model]
    check_outputs([(report, REPORT), (trace, TRACE), (output, MODEL)], inputs)
    check_model_output(output)
    if teach and chosen.epochs is None:  # as on a board, each sample is taught once
        chosen = replace(chosen, epochs=1)
    plan_for = partial(make_plan, source_of(data, y), selection)
    plan = plan_for(chosen)
    if teach:
        require_teachable(plan)
    gates = Gates(min_score, max_error)
    gates.check_usable(plan.scored)
    request = {**options, "device": device, "kernel": kernel, "teach": teach, **vars(gates)}
    request["output"] = output
    with (
        nullcontext() if trace is None else replacing(trace, TRACE) as file,
        reach(device, timeout, notify) as link,
    ):
        if isinstance(link, Firmware) and link.is_fixed:
            plan = _plan_on(link, plan_for, chosen, request)
        if teach or link.is_fixed:
            plan = replace(plan, notes=plan.notes + rounding_notes(plan.model, plan.train))
        tracers: list[Observer] = []
        if file:
            tracers.append(TraceWriter(file, plan.model, plan.train.files).write)
        result = compare_plan(plan, link, gates, request, tracers, progress)
    # A model that the device or the reference disputes must not replace a good file.
    if output is not None and result.identical and not result.unexplained:
        save_model(without_readings(plan) if teach else result.model, output)
    return reported(result, report)


def _plan_on(
    firmware: Firmware, plan_for: Callable[[Options], Plan], chosen: Options, asked: dict[str, Any]
) -> Plan:
    """Its model is built in, so the run goes on from that, or from one like it."""
    if asked["kernel"]:
        raise InputError(_NO_KERNELS)
    if asked["teach"] and not firmware.teaches:
        raise InputError(f"{firmware.name} has no lessons: export its model with --teach")
    start = firmware.starting_from(chosen.model)
    try:
        plan = plan_for(replace(chosen, model=start))
        if plan.model.classes != start.classes:
            raise InputError(f"it has no class {plan.model.classes[-1]!r}")
    except InputError as error:
        raise InputError(
            f"compare goes on from the model in {firmware.name}, but {error}"
        ) from None
    return plan


@spelled_out
def check(
    data: Data,
    y: ArrayLike | None = None,
    *,
    report: PathLike | None = None,
    **options: Unpack[CheckKeywords],
) -> Check:
    """Decide exactly whether a perceptron with no hidden layer can fit every row.

    Args:
        data, y: as for `train`.
        report: an HTML file to write.
        options: those of `qceptron check`.

    Returns:
        A Check, with weights that fit or with rows that no weights fit.

    Raises:
        InputError: the data, an option or the report's file cannot be used.
    """
    check_outputs([(report, REPORT)], input_files(data))
    return reported(check_source(source_of(data, y), dict(options)), report)


@spelled_out
def sweep(
    data: Data,
    y: ArrayLike | None = None,
    *,
    input_bits: int | Sequence[int] | None = None,
    weight_bits: int | Sequence[int] | None = None,
    tolerance: float = 0.01,
    report: PathLike | None = None,
    progress: Progress | None = None,
    **options: Unpack[SweepKeywords],
) -> Sweep:
    """Train at many word lengths, and find the narrowest that keeps the float model's score.

    Args:
        data, y, progress: as for `train`.
        input_bits, weight_bits: the word lengths to try. Every pair of them is trained.
        tolerance: how much accuracy, coverage or R2 may be lost. 0.01 is one point.
        report: an HTML file to write.
        options: those of `qceptron sweep`.

    Returns:
        A Sweep. Pass its `keywords` to `train` to get the narrowest model.

    Raises:
        InputError: the data or an option cannot be used, or the float model has no score.
    """
    check_outputs([(report, REPORT)], input_files(data, options.get("test")))
    source, grid = source_of(data, y), (input_bits, weight_bits, tolerance)
    return reported(sweep_source(source, dict(options), *grid, progress), report)

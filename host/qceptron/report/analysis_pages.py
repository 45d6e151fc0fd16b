"""The pages for `check` and `sweep`."""

from collections.abc import Callable

import numpy as np

from qceptron.analysis.checking import Check
from qceptron.analysis.fitting import activate
from qceptron.analysis.sweeping import Sweep, Trial
from qceptron.report import boundary, values, wording
from qceptron.report.command import command
from qceptron.report.parts import Boundary, Cell, Command, HeatMap, Page

# A score this far below float gets the darkest shade.
_WORST_LOSS = 0.2


def check_page(result: Check) -> Page:
    data = result.data
    fitted = [activate(fit.activation, data.values @ fit.weights + fit.bias) for fit in result.fits]
    first, *rest = wording.check_sections(result) or [wording.Section([])]
    return Page(
        name="check",
        source=data.source,
        commands=[command("To repeat this check:", "check", data, result.request)],
        verdict=wording.check_verdict(result),
        mood="good" if result.separable or result.solvable else "bad",
        summary=() if first.table else first.lines,
        parts=[
            *([Boundary(boundary.of_check(result))] if boundary.can_draw(data) else ()),
            *(values.residuals(data, np.transpose(fitted)) if fitted else ()),
            *([first, *rest] if first.table else rest),
        ],
        notes=result.notes,
    )


def sweep_page(result: Sweep) -> Page:
    exact = result.float_score

    def score_cell(trial: Trial) -> Cell:
        loss = 1.0 if trial.score is None else (exact.value or 0) - trial.score
        text = wording.with_coverage(result.scores[trial]) + " ✓" * trial.within_tolerance
        return Cell(text, min(1, max(0, loss) / _WORST_LOSS) ** 0.5, trial is result.narrowest)

    def counts(title: str, field: str) -> HeatMap:
        most = max(1, *(getattr(trial, field) for trial in result.trials))

        def cell(trial: Trial) -> Cell:
            return Cell(f"{getattr(trial, field):,}", (getattr(trial, field) / most) ** 0.5)

        return _grid(result, title, f"Counted over {result.plan.steps:,} steps.", cell)

    legend = "Darker is worse. Ticks are within the tolerance, and the narrowest is framed."
    return Page(
        name="sweep",
        source=result.plan.train.source,
        commands=_sweep_commands(result),
        verdict=wording.sweep_verdict(result),
        mood="good" if result.narrowest else "bad",
        summary=wording.sweep_findings(result),
        parts=[
            _grid(result, "Score", legend, score_cell),
            counts("Updates lost to rounding", "lost_updates"),
            counts("Clipped inputs", "clipped"),
            counts("Saturated values", "saturated"),
        ],
        notes=result.notes,
    ).in_view_of(result.score)


def _sweep_commands(result: Sweep) -> list[Command]:
    data = result.plan.train
    commands = [command("To repeat this sweep:", "sweep", data, result.request)]
    if result.narrowest:
        request = result.request | result.keywords | {"tolerance": None}
        commands.append(command("To train in the narrowest format:", "train", data, request))
    return commands


def _grid(result: Sweep, title: str, caption: str, cell: Callable[[Trial], Cell]) -> HeatMap:
    rows: dict[int, list[Cell]] = {}
    for trial in result.trials:
        rows.setdefault(trial.input_bits, []).append(
            Cell("refused") if trial.refusal else cell(trial)
        )
    columns = sorted({trial.weight_bits for trial in result.trials})
    return HeatMap(
        title, f"Input bits down, weight bits across. {caption}", columns, [*rows.items()]
    )

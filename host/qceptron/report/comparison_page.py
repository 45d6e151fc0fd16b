"""The page for `compare`."""

import numpy as np

from qceptron.comparison.result import Comparison, Cost
from qceptron.data.dataset import Dataset
from qceptron.data.phrases import counted
from qceptron.model.curves import term_names
from qceptron.report import boundary, charts
from qceptron.report.command import command
from qceptron.report.parts import Cell, Chart, HeatMap, Page
from qceptron_core import UNSURE

# The characters that fit across the top of a confusion matrix.
_ROOM_FOR_NAMES = 30


def comparison_page(result: Comparison) -> Page:
    plan, cost = result.plan, result.cost
    verdict = f"Pass: the device's {counted(result.steps, 'step')} agree with the float maths."
    if result.failures:
        verdict = f"Fail: {result.failures[0]}."
    return Page(
        name="compare",
        source=plan.train.source,
        commands=[command("To repeat this run:", "compare", plan.train, result.request)],
        verdict=verdict,
        mood="good" if result.passed else "bad",
        summary=[*(f"Also, {failure}." for failure in result.failures[1:]), *_summary(result)],
        boundary=boundary.of_comparison(result) if boundary.can_draw(plan.train) else None,
        charts=_charts(result),
        heat_maps=_confusion(plan.scored, cost) if cost else (),
        notes=plan.notes,
    ).in_view_of(result.score)


def _summary(result: Comparison) -> list[str]:
    identity, updates, cost = result.identity, result.updates, result.cost
    device = f"The device ({result.device}: {identity.runtime} {identity.release})"
    if not result.identical:
        lines = [
            f"{device} differed from the host after {counted(result.steps, 'identical step')}."
        ]
    elif identity.runtime == "cpython":
        lines = [f"{device} matched the host. Both are CPython, so this tests only the link."]
    else:
        lines = [f"{device} matched the host bit for bit, with the {result.kernel} kernel."]
    if result.windows and result.plan.signals:
        lines.append(f"A sample is {result.plan.signals.framing}. Features: {result.windows}.")
    lines.append(
        f"Updates: {updates['within_bound']:,} within their rounding bound, "
        f"{updates['explained']:,} explained by a near tie or saturation, "
        f"{updates['unexplained']:,} unexplained."
    )
    if cost:
        lines += [
            *cost.fixed_score.sentences(cost.float_score),
            f"{cost.agreement:.1%} of the fixed and float predictions agree.",
            f"{counted(sum(cost.clipped.values()), 'input')} clipped, "
            f"{counted(result.model.saturated, 'value')} saturated, "
            f"{counted(result.lost_updates, 'update')} lost to rounding.",
        ]
    if fork := result.first_fork:
        lines.append(f"They first disagree at step {fork.step:,} (row {fork.place}): {fork.cause}.")
    elif result.model.classes:
        lines.append("Fixed point and float took the same decision at every step.")
    return lines


def _charts(result: Comparison) -> list[Chart]:
    history, data, cost = result.history, result.plan.scored, result.cost
    if not history.done:
        return []
    regress, fork = not result.model.classes, result.first_fork
    drawn = [
        charts.learning_curves(history, regress),
        charts.weight_paths(history, _weight_names(result), fork.step if fork else None),
        charts.errors_against_bounds(history),
    ]
    if regress and cost:
        both = {"fixed": cost.fixed_predictions, "float": cost.float_predictions}
        drawn += charts.residuals(data, both)
    return drawn


def _weight_names(result: Comparison) -> list[str]:
    terms, outputs = ["bias", *term_names(result.model)], result.plan.train.schema.outputs
    return [f"{out}: {term}" for out in outputs for term in terms] if len(outputs) > 1 else terms


def _confusion(data: Dataset, cost: Cost) -> list[HeatMap]:
    assert data.targets is not None
    maps = []
    for at, classes in enumerate(data.schema.classes):
        # UNSURE is -1, so it lands in the spare last column.
        counts = np.zeros((len(classes), len(classes) + 1), dtype=np.int64)
        answers = cost.fixed_predictions[:, at].astype(int)
        possible = (answers >= -1) & (answers < len(classes))  # a broken core may answer anything
        np.add.at(counts, (data.targets[possible, at].astype(int), answers[possible]), 1)
        heads, labels = classes, classes
        caption = "True classes down, fixed-point answers across."
        if len(" ".join(classes)) > _ROOM_FOR_NAMES and max(map(len, classes)) > 2:
            heads = tuple(str(number + 1) for number in range(len(classes)))
            labels = tuple(map(": ".join, zip(heads, classes, strict=True)))
            caption += " A column has the number of its class's row."
        columns = [*heads, *["(unsure)"] * bool((answers == UNSURE).any())]
        rows = [
            (name, [Cell(f"{count:,}", count / max(1, row.sum())) for count in row[: len(columns)]])
            for name, row in zip(labels, counts, strict=True)
        ]
        maps.append(
            HeatMap(f"Confusion matrix of {data.schema.targets[at]}", caption, columns, rows)
        )
    return maps

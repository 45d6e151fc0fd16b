"""The page for `compare`."""

from qceptron.comparison.result import Comparison
from qceptron.data.phrases import counted
from qceptron.model.curves import term_names
from qceptron.report import boundary, steps
from qceptron.report.command import command
from qceptron.report.model_parts import Answered, model_parts
from qceptron.report.parts import Boundary, Chart, Page, Part


def comparison_page(result: Comparison) -> Page:
    plan, cost = result.plan, result.cost
    verb = "agrees" if result.steps == 1 else "agree"
    verdict = f"Pass: the device's {counted(result.steps, 'step')} {verb} with the float maths."
    parts: list[Part] = []
    if boundary.can_draw(plan.train):
        parts.append(Boundary(boundary.of_comparison(result)))
    if cost:
        scored = cost.fixed_predictions, cost.fixed_score, cost.float_predictions
        parts += model_parts(Answered.of(plan, *scored))
    if result.failures:
        verdict = f"Fail: {result.failures[0]}."
    return Page(
        name="compare",
        source=plan.train.source,
        commands=[command("To repeat this run:", "compare", plan.train, result.request)],
        verdict=verdict,
        mood="good" if result.passed else "bad",
        summary=[*(f"Also, {failure}." for failure in result.failures[1:]), *_summary(result)],
        parts=parts + _charts(result),
        notes=plan.notes,
    ).in_view_of(result.score)


def _summary(result: Comparison) -> list[str]:
    identity, updates, cost = result.identity, result.updates, result.cost
    device = f"The device ({identity.runtime} {identity.release} on {identity.platform})"
    kernel = f", with the {result.kernel} kernel"
    if identity.runtime == "c":
        device, kernel = f"The C that {identity.release} built for {identity.platform}", ""
    if not result.identical:
        lines = [
            f"{device} differed from the host after {counted(result.steps, 'identical step')}."
        ]
    elif identity.runtime == "cpython":
        lines = [f"{device} matched the host. Both are CPython, so this tests only the link."]
    else:
        lines = [f"{device} matched the host bit for bit{kernel}."]
    if result.windows and result.plan.signals:
        lines.append(f"A sample is {result.plan.signals.framing}. Features: {result.windows}.")
    if result.request.get("teach"):
        lines.append(
            "Each row was a lesson: one step on that row, and more that rehearse remembered rows."
        )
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
        lines.append(f"Fixed point and float first disagree {fork}.")
    elif len(result.model.classes) > 1:
        lines.append("Fixed point and float took the same decision at every step.")
    return lines


def _charts(result: Comparison) -> list[Chart]:
    """An alarm's lone class has no wrong answers, so its steps change nothing."""
    history, fork = result.history, result.first_fork
    if not history.done or len(result.model.classes) == 1:
        return []
    return [
        steps.learning_curves(history, not result.model.classes, bool(result.request.get("teach"))),
        steps.weight_paths(history, _weight_names(result), fork.step if fork else None),
        steps.errors_against_bounds(history),
    ]


def _weight_names(result: Comparison) -> list[str]:
    terms, outputs = ["bias", *term_names(result.model)], result.plan.train.schema.outputs
    return [f"{out}: {term}" for out in outputs for term in terms] if len(outputs) > 1 else terms

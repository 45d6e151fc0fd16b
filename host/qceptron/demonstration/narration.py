"""A demonstration as text: what was set, each step, and how it ended."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from qceptron.comparison.result import Comparison
from qceptron.data.phrases import counted, in_full, quoted
from qceptron.demonstration.by_hand import Numbers
from qceptron.demonstration.lessons import Demo, WorkedExample
from qceptron.report.wording import Section, contradiction

_STEPS_SHOWN = 200


def narrate(demo: Demo) -> Iterator[Section]:
    for lesson in demo.lessons:
        yield Section(_setting(lesson), _steps(lesson))
        yield Section([*_ending(lesson), *_ties(lesson), _device(lesson)])
        if lesson.separation and lesson.separation.witnesses:
            has_bias = lesson.exercise.bias or bool(lesson.exercise.threshold)
            yield contradiction(lesson.separation.witnesses, has_bias)
        if lesson.hidden:
            yield _hidden(lesson, lesson.hidden)
        if lesson.failures:
            yield Section([f"FAIL: {failure}" for failure in lesson.failures])


def _vector(values: Sequence[Fraction]) -> str:
    return f"({', '.join(map(in_full, values))})"


def _weights(lesson: WorkedExample, weights: Numbers) -> str:
    if lesson.exercise.bias:
        return f"{_vector(weights[:-1])} with bias {in_full(weights[-1])}"
    return _vector(weights)


def _sum(terms: Sequence[tuple[Fraction, str]]) -> str:
    text = ""
    for factor, name in terms:
        size = "" if name and abs(factor) == 1 else in_full(abs(factor))
        sign = (" - " if factor < 0 else " + ") if text else "-" * (factor < 0)
        text += sign + f"{size} {name}".strip() if factor else ""
    return text or "0"


def _line(lesson: WorkedExample, weights: Numbers) -> str:
    names, threshold = lesson.data.schema.features, lesson.exercise.threshold
    if not any(weights[: len(names)]):
        return "none, as w is 0"
    text = f"{_sum(list(zip(weights, (*names, ''), strict=False)))} = {in_full(threshold)}"
    if len(names) == 2 and weights[1]:
        level = threshold - sum(weights[2:])
        slope, intercept = (Fraction(f"{float(v / weights[1]):.4g}") for v in (-weights[0], level))
        text += f", or {names[1]} = {_sum([(slope, names[0]), (intercept, '')])}"
    return text


def _setting(lesson: WorkedExample) -> list[str]:
    exercise, classes = lesson.exercise, lesson.data.schema.classes[0]
    net = "w.x + bias" if exercise.bias else "w.x"
    if exercise.threshold:
        net += f" {'-' if exercise.threshold > 0 else '+'} {in_full(abs(exercise.threshold))}"
    lines = [
        f"== {lesson.title} ==",
        f"Start at {_weights(lesson, exercise.start)}. Output 1 means net = {net} >= 0.",
        f"Each step adds {in_full(exercise.rate)} * error * x to w, where error = target - output.",
    ]
    if exercise.zero_is_mistake:
        lines.append("A net of 0 counts as a mistake for both classes.")
    if classes != ("0", "1"):
        lines.append(f"Target 1 stands for {quoted(classes[1])}, and 0 for {quoted(classes[0])}.")
    return [*lines, f"Boundary at the start: {_line(lesson, exercise.start)}"]


def _steps(lesson: WorkedExample) -> list[Sequence[object]]:
    exercise, names = lesson.exercise, lesson.data.schema.features
    weights = [f"w{at + 1}" for at in range(len(names))] + ["bias"] * exercise.bias
    heading = ("step", "epoch", *names, "target", "net", "output", "error", *weights, "")
    rows: list[Sequence[object]] = [
        (
            at,
            step.epoch,
            *map(in_full, exercise.rows[step.position][: len(names)]),
            exercise.targets[step.position],
            in_full(step.net),
            step.output,
            step.error,
            *map(in_full, step.weights),
            "tie" * step.is_tie,
        )
        for at, step in enumerate(lesson.working.steps, 1)
    ]
    if len(rows) > _STEPS_SHOWN:
        rows[_STEPS_SHOWN // 2 : -_STEPS_SHOWN // 2] = [("...",) + ("",) * (len(heading) - 1)]
    return [heading, *rows]


def _ending(lesson: WorkedExample) -> list[str]:
    working, last = lesson.working, lesson.working.steps[-1].weights
    weights, boundary = _weights(lesson, last), f"Boundary now: {_line(lesson, last)}"
    if working.ending == "converged":
        return [f"It converged in epoch {working.epochs} at {weights}.", boundary]
    if len(working.steps) == 1:
        return [f"The step moves the weights to {weights}.", boundary]
    epochs = counted(working.epochs, "epoch")
    lines = [f"It had not converged after {epochs}, at {weights}.", boundary]
    if working.ending == "cycles":
        began = "it" if working.repeats == working.epochs else f"epoch {working.repeats}"
        lines = [f"It never converges: epoch {working.epochs} ends where {began} began, and so on."]
    if lesson.separation and lesson.separation.separable:
        if lesson.exercise.threshold:
            lines.append("The rows are separable with a trained bias: leave out --offset.")
        elif lesson.separation.margin == 0:
            lines.append(
                "The rows are separable, but only with some of them on the boundary itself."
            )
        else:
            lines.append("The rows are separable, so it will converge: raise --epochs.")
    return lines


def _ties(lesson: WorkedExample) -> list[str]:
    lines = []
    if any(step.is_tie for step in lesson.working.steps):
        lines.append("At a tie the net is exactly 0, and float rounding can tip it either way.")
    if lesson.float_departure:
        lines.append(
            f"The same sums in float64 do depart from this table, at step {lesson.float_departure}."
        )
    return lines


def _device(lesson: WorkedExample) -> str:
    run = lesson.on_device
    device = f"The device ({run.comparison.device}, {run.comparison.identity.runtime})"
    if not run.comparison.identical:
        return f"{device} differs from the host."
    if run.departure:
        return f"{device} departs at step {run.departure}, where its rounding tips the net."
    if run.largest_difference:
        return f"{device} gave the same outputs, with weights within {run.largest_difference:.2g}."
    return f"{device} gave exactly these outputs and weights."


def _hidden(lesson: WorkedExample, run: Comparison) -> Section:
    title = f"== {lesson.title} with a hidden layer =="
    if run.cost is None:
        return Section([title])
    exercise, names = lesson.exercise, lesson.data.schema.features
    outputs = run.cost.fixed_predictions[:, 0].astype(int).tolist()
    answers = list(zip(exercise.rows, exercise.targets, outputs, strict=True))
    right = sum(target == output for _, target, output in answers)
    units = run.model.settings["hidden"]
    lines = [
        title,
        f"Hidden neurons let the boundary bend. With --hidden {units}, after {run.steps:,} steps "
        f"the device gets {right} of {len(answers)} rows right.",
    ]
    rows = [(*map(in_full, row[: len(names)]), target, output) for row, target, output in answers]
    return Section(lines, [(*names, "target", "output"), *rows[:_STEPS_SHOWN]])

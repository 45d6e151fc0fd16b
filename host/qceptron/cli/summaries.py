"""Results as a few lines for a person to read."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qceptron.cli.terminal import table
from qceptron.data.phrases import counted, listed

if TYPE_CHECKING:
    from qceptron.comparison.result import Comparison
    from qceptron.learning.prediction import Prediction
    from qceptron.learning.training import Training
    from qceptron.model.description import Description
    from qceptron.model.scores import Score
    from qceptron_core import Perceptron

_NAMES_SHOWN, _RANKED_SHOWN = 5, 12


def comparison(result: "Comparison") -> list[str]:
    identity, updates, cost = result.identity, result.updates, result.cost
    board = f"identical to the host at all {counted(result.steps, 'step')}"
    board += f" and {counted(result.predictions['checked'], 'prediction')}"
    if not result.identical:
        board = f"DIFFERS from the host, after {result.steps:,} identical steps"
    elif identity.runtime == "cpython":
        board += " (both are CPython, so this tests only the link)"
    device = f"{result.device}: {identity.runtime} {identity.release}, {result.kernel} kernel"
    if identity.runtime == "c":
        built = f"built by {identity.release} for {identity.platform}"
        device = f"{result.device}: the exported header, {built}"
    verdicts = (
        f"{updates['within_bound']:,} within bound, {updates['explained']:,} explained by a "
        f"near tie or saturation, {updates['unexplained']:,} unexplained"
    )
    rows = [("Device", device), ("Board", board), ("Updates", verdicts)]
    if result.windows:
        rows[2:2] = [("Features", str(result.windows)), *_inputs(result.model)]
        rows += sizes(result.model)
    if result.unchecked:
        rows.append(
            ("Warning", f"The device has too little RAM to check {', '.join(result.unchecked)}.")
        )
    if cost:
        rows += _score(cost.fixed_score, cost.float_score)
        drift = "undefined" if cost.drift is None else f"{cost.drift:.1%}"
        agreement = f"{cost.agreement:.1%} of predictions agree; weights differ by {drift}"
        saturated = f"{result.model.saturated:,} values saturated"
        lost = f"{result.lost_updates:,} updates lost to rounding"
        rows += [("Cost", agreement), ("", f"{_clipped(cost.clipped)}, {saturated}, {lost}")]
    if fork := result.first_fork:
        rows.append(
            (
                "",
                f"float and fixed point first disagreed at step {fork.step:,} (row {fork.place}): "
                f"{fork.cause}",
            )
        )
    if result.resent or result.recoveries:
        rows.append(
            ("Link", f"{result.resent:,} retries, {result.recoveries} restarts of the agent")
        )
    return table(rows, 2) + (_failures(result.failures) or ["PASS"])


def training(result: "Training", output: Path | None) -> list[str]:
    model, rows = result.model, _score(result.score)
    counts = f"{model.clipped:,} inputs clipped, {model.saturated:,} values saturated"
    rows.append(("Steps", f"{result.plan.steps:,}; {counts}"))
    if clipped := result.scored_clipped:
        rows.append(("", f"in the scored rows, {_clipped(clipped)}"))
    rows += _ranking(model) + _inputs(model) + _persistence(model) * (len(model.classes) == 1)
    rows += sizes(model)
    rows.append(("Model", str(output or "not saved: name a file with -o")))
    return table(rows, 2) + _failures(result.failures)


def prediction(result: "Prediction") -> list[str]:
    title, verb = ("Rows", "predicted") if result.events is None else ("Events", "found")
    rows = [(title, f"{len(result.values):,} {verb}; {_clipped(result.clipped)}")]
    if result.novel_rows is not None:
        rows.append(
            (
                "Novelty",
                f"over 100 in {result.novel_rows:,} of them: those are unlike anything learned",
            )
        )
    if (len(result.model.classes) == 1 or "alarm" in result.columns) and result.alarms is not None:
        rows += _alarms(result.alarms)
    if result.score:
        rows += _score(result.score)
    return table(rows, 2) + _failures(result.failures)


def description(result: "Description") -> list[str]:
    from qceptron.model.files import HOLDS_READINGS

    facts = result.to_json()
    form, counters = facts["format"], facts["counters"]
    hidden = f", {facts['hidden']} hidden neurons" if facts["hidden"] else ""
    hidden += f", curves of {facts['curves']} knots" * bool(facts["curves"])
    inputs = f"{form['input_bits']}-bit inputs ({form['input_frac']} fraction bits)"
    weights = f"{form['weight_bits']}-bit weights ({form['weight_frac']} fraction bits)"
    rows = [("Target", ", ".join(facts["targets"]))]
    rows += [("Classes", ", ".join(facts["classes"]))] * bool(facts["classes"])
    rows += [
        *_ranking(result.model),
        *_inputs(result.model),
        *sizes(result.model),
        ("Rule", f"{facts['rule']}{hidden}; learning rate now {facts['rate']:.3g}"),
        ("Format", f"{inputs}, {weights}"),
        ("Steps", f"{facts['steps']:,}"),
        ("Counters", f"{counters['clipped']:,} clipped, {counters['saturated']:,} saturated"),
    ]
    if facts["rehearsal_rows"]:
        rows.append(("Memory", f"up to {facts['rehearsal_rows']} samples a class, for teaching"))
    if facts["holds_readings"]:
        rows.append(("", HOLDS_READINGS))
    if facts["has_novelty"]:
        rows.append(("Novelty", "available: the model has a profile of its training data"))
        rows += _persistence(result.model)
    if facts["trimmed"]:
        rows.append(("Trimmed", "yes: untrim gives the original back"))
    if facts["reject"] is not None:
        rows.append(("Unsure", f"when the lead is at most {facts['reject']:.4g}"))
    columns = [("Column", "clips below", "clips above", "resolution", "clipped")]
    for at, column in enumerate(facts["columns"]):
        ends = _ends(column["low"], column["high"]) if at < len(facts["features"]) else ("", "")
        columns.append((column["name"], *ends, f"{column['unit']:g}", f"{column['clipped']:,}"))
    lines = [*table(rows, 2), "", *table(columns), "", *(entry.text for entry in result.equations)]
    lines += _curves(result) if facts["curves"] else []
    lines += [f"The answer is {result.decision}."] * bool(result.decision)
    bound = max(entry.bound for entry in result.equations[facts["hidden"] :])
    rounded_up = bound * (1 + 5e-3)
    held = "lie within the knots" if facts["curves"] else "do not clip"
    return [
        *lines,
        f"The integer result is within {rounded_up:.3g} of the equation's, for inputs that "
        f"{held} and are whole if their resolution is 1.",
    ]


def _inputs(model: "Perceptron") -> list[tuple[str, str]]:
    from qceptron.model.framing import framing_of

    units = ", ".join(f"{name} in {unit}" for name, unit in model.unit_names.items())
    rows = [("Units", units)] * bool(units)
    if model.sample_rate:
        rows.append(("Sampled", f"at {model.sample_rate:g} Hz"))
    if not (framing := framing_of(model)):
        return rows
    delay = f"the first answer after {framing.length:,} readings, then one every {framing.hop:,}"
    if framing.trigger:
        delay = f"an answer {framing.trigger.pause:,} readings after a movement ends"
    return [*rows, ("Window", str(framing)), ("Delay", delay)]


def sizes(model: "Perceptron", teach: bool = False, agent: bool = False) -> list[tuple[str, str]]:
    from qceptron.model.footprint import board_size, c_size

    board, c = board_size(model), c_size(model, teach, agent)
    on_board = f"{_bytes(board.ram)} of free heap for a Learner, and {_bytes(board.flash)} of flash"
    flash = f"{_bytes(c.flash['avr'])} of flash on an AVR or {_bytes(c.flash['arm'])} on Arm"
    rows = [("Size", f"MicroPython: about {on_board}"), ("", _fits(board.fits))]
    rows.append(("", f"C: about {_bytes(c.ram)} of RAM, {_bytes(c.stack)} of stack, and {flash}"))
    if more := c.alarm_flash:
        rows.append(
            ("", f"  the alarm and confidence add {_bytes(more['avr'])} or {_bytes(more['arm'])}")
        )
    return [*rows, ("", _fits(c.fits))]


def single_file(model: "Perceptron", path: Path, viper: bool, whole: bool) -> list[tuple[str, str]]:
    from qceptron.exporting.saved import saved_size
    from qceptron.model.view import units_of

    runs = "MicroPython with viper" if viper else "any Python"
    rows = [("Runs on", runs + (", and mpy-cross can compile it" if whole else ", as a .py file"))]
    inputs = len(model.features)
    if window := model.window:
        rows.append(("Takes", f"whole readings of {listed(window.axes)}, through window.push"))
        rows += [("", "window.push_real takes them in your data's units")] * bool(window.units)
    else:
        rows.append(("Takes", f"samples of {counted(inputs, 'whole reading')}"))
        if (units_of(model)[:inputs] != (1, 0)).any():
            rows.append(("", "sample_from(values) makes one from values in your data's units"))
    size = f"{_bytes(path.stat().st_size)}, and save() writes {_bytes(saved_size(model))} twice"
    return [*rows, ("Size", size)]


def _fits(names: tuple[str, ...]) -> str:
    return f"  fits: {', '.join(names) or 'none of the common chips'}"


def _bytes(count: int) -> str:
    return f"{count:,} bytes" if count < 1024 else f"{count / 1024:.{int(count < 20_000)}f} KB"


def _ranking(model: "Perceptron") -> list[tuple[str, str]]:
    from qceptron.model.ranking import ranking_of

    losses = ranking_of(model)
    if len(losses) < 2:
        return []
    texts = [
        f"{name} {100 * loss:.1f}" if model.classes else f"{name} {loss:.4f}"
        for name, loss in losses.items()
    ]
    lost = "points of accuracy" if model.classes else "R2"
    title = "Axes" if model.window else "Inputs"
    return [(title, f"{lost} lost without each: {listed(texts, _RANKED_SHOWN)}")]


def _persistence(model: "Perceptron") -> list[tuple[str, str]]:
    from qceptron_core.layout import USUAL_PERSISTENCE

    text = (
        f"rings after {counted(model.settings['persistence'] or USUAL_PERSISTENCE, 'novel sample')}"
    )
    if follow := model.settings["follow"]:
        text += f"; follows a drift of up to {counted(follow, 'standard deviation')}"
    return [("Alarm", text)]


def _alarms(alarms: list[dict[str, Any]]) -> list[tuple[str, str]]:
    from qceptron.data.places import Place

    rows = [("Alarm", f"rang {counted(len(alarms), 'time')}" if alarms else "never rang")]
    longest = sorted(alarms, key=lambda one: -one["rows"])[:_NAMES_SHOWN]
    if len(longest) < len(alarms):
        rows[0] = "Alarm", f"{rows[0][1]}; --json has them all, and the longest were"
    for one in (one for one in alarms if one in longest):
        place, length = Place(one["row"], one.get("file")), counted(one["rows"], "sample")
        when = f"{one['time']}, " if one["time"] else ""
        rows.append(
            ("", f"at {when}row {place}, for {length}; the most unusual input was {one['blame']}")
        )
    return rows


def _curves(result: "Description") -> list[str]:
    """A table for each input, with a column for each output."""
    lines, equations = [], result.equations
    for name in result.model.features:
        heads = [f"curve({name})"] if len(equations) == 1 else [one.name for one in equations]
        knots = zip(*(one.curves[name] for one in equations), strict=True)
        rows = [(f"{points[0][0]:.7g}", *(f"{y:.6g}" for _, y in points)) for points in knots]
        lines += ["", *table([(name, *heads), *rows])]
    return [
        *lines,
        "",
        "A curve is straight between two knots, and goes on straight past its ends.",
    ]


def _ends(low: float, high: float) -> tuple[str, str]:
    """Enough digits to tell the ends of a narrow range on a large offset apart."""
    offset = max(abs(low), abs(high)) / (high - low) if high > low else 1
    digits = min(17, 6 + max(0, math.floor(math.log10(offset))))
    return f"{low:.{digits}g}", f"{high:.{digits}g}"


def _score(score: "Score", float_score: "Score | None" = None) -> list[tuple[str, str]]:
    first, *rest = score.lines(float_score)
    warnings = (("Warning", warning) for warning in score.warnings)
    return [("Score", first), *(("", line) for line in rest), *warnings]


def _clipped(counts: dict[str, int]) -> str:
    worst = sorted(counts, key=lambda name: -counts[name])
    names = ", ".join(worst[:_NAMES_SHOWN]) + (", ..." if len(worst) > _NAMES_SHOWN else "")
    return f"{sum(counts.values()):,} inputs clipped" + (f" ({names})" if counts else "")


def _failures(failures: tuple[str, ...]) -> list[str]:
    return [f"FAIL: {failure}" for failure in failures]

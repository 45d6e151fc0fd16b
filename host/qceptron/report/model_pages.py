"""The pages for `train` and `predict`."""

from collections.abc import Sequence
from typing import Any

from qceptron.data.dataset import Dataset
from qceptron.data.phrases import counted
from qceptron.data.places import Place
from qceptron.learning.prediction import Prediction
from qceptron.learning.training import Training
from qceptron.model.inference import predict_data
from qceptron.model.judging import watch
from qceptron.model.scores import Score, figure
from qceptron.report import boundary
from qceptron.report.command import command
from qceptron.report.model_parts import Answered, model_parts
from qceptron.report.parts import Boundary, Page, Part
from qceptron.report.wording import Section

_EVENTS_LISTED = 60


def training_page(result: Training) -> Page:
    plan = result.plan
    found = Answered.of(plan, predict_data(result.model, plan.scored)[0], result.score)
    return _page("train", result, found, plan.train, result.notes)


def prediction_page(result: Prediction) -> Page:
    # A device that differed has answered only some rows.
    data, stream = result.data.take(slice(len(result.values))), result.stream
    stream = stream if len(data) == len(result.data) else None
    found = Answered(result.model, data, result.values, result.score, stream, stream)
    return _page("predict", result, found, data, result.notes)


def _page(
    name: str, result: Training | Prediction, found: Answered, rows: Dataset, notes: Sequence[str]
) -> Page:
    score, parts = found.score, list[Part]()
    if boundary.can_draw(rows):
        parts.append(Boundary(boundary.of_model(found.model, rows)))
    if isinstance(result, Prediction) and not score and result.events:
        parts.append(_events(result.events))
    parts += model_parts(found, bool(result.request.get("alarm")))
    verdict, is_quiet = _verdict(found)
    summary = score.sentences() if score else []
    if result.failures:
        others = (f"Also, {failure}." for failure in result.failures[1:])
        verdict, summary = f"Fail: {result.failures[0]}.", [*others, verdict, *summary]
    return Page(
        name=name,
        source=rows.source,
        commands=[command("To repeat this run:", name, rows, result.request)],
        verdict=verdict,
        mood="bad" if result.failures else "good" if is_quiet else "doubtful",
        summary=summary,
        parts=parts,
        notes=notes,
    ).in_view_of(score)


def _events(events: list[dict[str, Any]]) -> Section:
    is_timed = events[0]["seconds"] is not None
    table: list[list[object]] = [[*["Seconds"] * is_timed, "Row", "Answer"]]
    for one in events[:_EVENTS_LISTED]:
        place = Place(one["first_row"], one.get("file"))
        table.append([*[one["seconds"]] * is_timed, place, one["answer"] or "unsure"])
    lines = [f"These are the first {_EVENTS_LISTED} of {len(events):,}. --json has them all."]
    return Section(lines * (len(events) > _EVENTS_LISTED), table, "When each movement began")


def _verdict(found: Answered) -> tuple[str, bool]:
    """And whether that is good news."""
    score, samples = found.score, counted(len(found.data), "sample")
    if len(found.model.classes) == 1:
        rings = len(watch(found.model, found.data).onsets) if len(found.data) else 0
        how_often = {0: "never rang", 1: "rang once"}.get(rings, f"rang {rings:,} times")
        return f"The alarm {how_often} in {score.scored_rows if score else samples}.", not rings
    if score:
        return f"{_finding(score, len(found.model.targets))}.", True
    if found.stream and found.stream.framing.trigger:
        return f"Found {counted(len(found.data), 'event')}.", True
    return f"Answered {samples}.", True


def _finding(score: Score, targets: int) -> str:
    if count := score.answered_recordings:
        kind = {True: "unseen ", False: "training ", None: ""}[score.unseen]
        right = count - len(score.wrong_recordings)
        return f"{right:,} of {counted(count, kind + 'recording')} got the right answer"
    if score.metric == "accuracy":
        return f"{score} of its {'sure ' * (score.coverage != 1)}answers are right"
    others = ", and the other targets by less" * (targets > 1)
    return f"It misses {score.target} by about {figure(score.rmse, 4)}{others}"

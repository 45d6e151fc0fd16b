"""Replays a case of tests/core/vectors.jsonl, whose format is in CONTRIBUTING.md."""

from array import array

from qceptron_core import Perceptron, configure, rehearsal
from qceptron_core.window import Window


def replay(case, kernel):
    """The results of each of the case's stages."""
    if "window" in case:
        window = Window(**case["window"])
        return [_push(window, stage["rows"]) for stage in case["stages"]]
    model = build(case, kernel)
    return [_train(model, stage) for stage in case["stages"]]


def build(case, kernel):
    model = Perceptron(kernel=kernel, **case["settings"])
    assert model.kernel == kernel
    for column, scaling in enumerate(case.get("scaling", ())):
        configure.set_scaling(model, column, **scaling)
    for target, scaling in enumerate(case.get("target_scaling", ())):
        configure.set_target_scaling(model, target, **scaling)
    if "memory_rows" in case:
        rehearsal.reserve(model, case["memory_rows"])
    return model


def _weights(model):
    """The only part of a replay that knows where a model keeps its numbers."""
    names = {"weights": "weights", "hidden_weights": "hidden_weights", "means": "averaged_weights"}
    return {
        names[span]: list(model.words[start:end])
        for span, (start, end) in model.spans.items()
        if span in names
    }


def _taught(model, samples):
    rows = [rehearsal.rows_of(model, y) for y in range(len(model.classes))]
    return {
        "scaling": list(model.span("table")),
        "memory": [[list(readings) + [weight] for readings, weight in own] for own in rows],
        "novelty": [model.novelty(x) for x, _ in samples],
    }


def _train(model, stage):
    inputs, several = len(model.features), len(model.targets) > 1
    samples = [
        (array("i", row[:inputs]), array("i", row[inputs:]) if several else row[inputs])
        for row in stage["rows"]
    ]
    step = getattr(model, stage["call"])
    if "arguments" in stage:
        step(*stage["arguments"])
    for _ in range(stage.get("passes", 0)):
        for x, y in samples:
            step(x, y)
    results = _weights(model)
    if stage.get("field"):
        results.update(_taught(model, samples))
    results.update(
        scores=list(model.scores),
        clips=list(model.clips),
        saturated=model.saturated,
        steps=model.steps,
    )
    answers = (model.predict(x) for x, _ in samples)
    results["answers"] = [list(answer) if several else answer for answer in answers]
    results["last_answer_scores"] = list(model.scores)
    if stage.get("judges"):
        results["judged"] = [_judged(model, x) for x, _ in samples]
    return results


def _judged(model, x):
    model.predict(x)
    return [model.confidence(), model.blame(x), int(model.alarm(x))]


def _push(window, rows):
    window.reset()
    ends, features = [], []
    for index, row in enumerate(rows):
        if window.push(array("i", row)):
            ends.append(index)
            features.append(list(window.features))
    return {"ends": ends, "features": features, "clipped": window.clipped}

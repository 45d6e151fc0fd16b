"""Describes a stored model, then has it learn on. It runs on a release's core and on today's."""

from array import array

_SPANS = ("table", "hidden_weights", "weights", "means")


def resume(model, spans, rows, calls):
    """A description at the start, and after each call has been given all of the rows."""
    inputs, several = len(model.features), len(model.targets) > 1
    samples = [
        (array("i", row[:inputs]), array("i", row[inputs:]) if several else row[inputs])
        for row in rows
    ]
    found = {"opened": _describe(model, spans, samples)}
    found["opened"].update(
        features=list(model.features),
        targets=list(model.targets),
        classes=list(model.classes),
        rule=model.settings["rule"],
        activation=model.settings["activation"],
        mask=list(model.mask),
        units=model.units.hex(),
    )
    for call in calls:
        for x, y in samples:
            getattr(model, call)(x, y)
        found[call] = _describe(model, spans, samples)
    return found


def _describe(model, spans, samples):
    found = {name: list(model.words[at[0] : at[1]]) for name, at in spans.items() if name in _SPANS}
    found.update(
        header=list(model.words[:15]),  # the words that format 1 has
        steps=model.steps,
        clips=list(model.clips),
        memory=list(model.memory),
    )
    answers = (model.predict(x) for x, _ in samples)
    found["answers"] = [list(answer) if len(model.targets) > 1 else answer for answer in answers]
    return found

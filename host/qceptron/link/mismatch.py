"""Says where a device and the host part ways."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from qceptron.array_types import Words
from qceptron.data.places import Place
from qceptron.model.curves import term_names
from qceptron.model.view import schema_of, words_of
from qceptron_core import Perceptron

_HEADER = ("schedule", "step count", "rate", "rate", "dither", "saturation count")
_PLACES = {"weights": "weight", "hidden_weights": "hidden weight", "means": "averaged weight"}
_STAGES = {
    "inputs": "scaled input",
    "hidden_nets": "hidden net input",
    "shares": "share of a knot",
    "nets": "net input",
    "errors": "error",
    "clips": "clip count",
    "table": "scaling",
}


@dataclass(frozen=True)
class Difference:
    """Where a device's memory first differs from the host's. The values are the integers."""

    what: str
    device: int
    host: int
    # For a weight: its row, and its input's position (None for the bias) and name.
    output: int | None = None
    weight: int | None = None
    name: str | None = None
    # The exception and the side, if the call in `what` raised one.
    raised: str | None = None


@dataclass(frozen=True)
class Mismatch:
    """A step at which the device and the host differed. `str` says how.

    Attributes:
        step: its number, from 1. Predictions are numbered on from the last learning step.
        row, file: where the sample came from. `file` is None unless there are several.
    """

    step: int
    row: int | None
    # None if it did not happen again when both sides were restored and the steps replayed.
    difference: Difference | None
    # The file that `row` is in, if several were read.
    file: str | None = None

    def __str__(self) -> str:
        where = f"at step {self.step}"
        where += f" (file row {Place(self.row, self.file)})" if self.row else ""
        found = self.difference
        if not found:
            return f"the device differs from the host {where}, but not when that is replayed"
        if found.raised:
            return f"{where}, {found.what} raised {found.raised}"
        what = f"{found.what} {found.name}" if found.name else found.what
        return f"the device differs {where}: {what} is {found.device} there, {found.host} here"

    def to_json(self) -> dict[str, Any]:
        """This part of the object that `--json` prints."""
        found = asdict(self.difference) if self.difference else {}
        place = Place(self.row, self.file).to_json()
        return {"step": self.step, **place, "repeats": bool(found)} | found


def first_difference(model: Perceptron, theirs: Words) -> Difference | None:
    ours = words_of(model)
    if len(theirs) == model.spans["checked"][1]:  # C keeps no more
        theirs = np.r_[theirs, ours[len(theirs) :]]
    if len(theirs) != len(ours):
        return Difference("size in words", len(theirs), len(ours))
    # A weight is what the user can look up, so it comes before the stages that led to it.
    spans = [name for name in (*_PLACES, *_STAGES) if name in model.spans]
    for span, (start, end) in [*((r, model.spans[r]) for r in spans), ("", (0, len(ours)))]:
        different = np.flatnonzero(theirs[start:end] != ours[start:end])
        if not len(different):
            continue
        at = int(different[0])
        values = int(theirs[start + at]), int(ours[start + at])
        if span not in _PLACES:
            what = _STAGES.get(span) or (_HEADER[at] if at < len(_HEADER) else f"word {at}")
            return Difference(what, *values)
        terms = model.features if span == "hidden_weights" else term_names(model)
        output, term = divmod(at, len(terms) + 1)
        owner = f"unit {output + 1}"
        if span != "hidden_weights":
            owner = schema_of(model).outputs[output]
        name = f"{terms[term - 1] if term else 'bias'} -> {owner}"
        return Difference(_PLACES[span], *values, output, term - 1 if term else None, name)
    return None

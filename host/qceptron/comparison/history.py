"""What a comparison remembers of its steps, in a size that a million of them can afford."""

from dataclasses import dataclass

import numpy as np

from qceptron.array_types import Floats, Ints
from qceptron.model.view import Columns
from qceptron.reference.audit import Audit

_EVERY_UPDATE_UP_TO = 200
_SNAPSHOTS = 300


@dataclass(frozen=True)
class Snapshot:
    """Output weights, bias first, after a step. Step 0 is the start."""

    step: int
    # The position in the training rows of the sample just learned.
    row: int | None
    fixed: Floats
    float: Floats
    # The scaling that they go with, which lessons may change.
    columns: Columns | None = None
    # The values and the class of a remembered row, if the step rehearsed one for that sample.
    rehearsed: Floats | None = None


class History:
    """The arrays have an entry per step. Only the first `done` are filled."""

    def __init__(self, total: int, done: int = 0) -> None:
        self.total, self.done = total, done
        self.verdicts = np.zeros(total, np.int8)
        # The update's worst distance from the float update, over its bound.
        self.bound_share = np.zeros(total, np.float32)
        # Before the update: the share of wrong answers, or the mean square error of scaled targets.
        self.fixed_loss, self.float_loss = np.zeros((2, total), np.float32)
        # The first updates one by one, and then steps at even spacing.
        self.snapshots: list[Snapshot] = []
        # The last one is there only because it is the latest.
        self._ends_in_a_spare = False

    def add(
        self,
        rows: Ints,
        audit: Audit,
        losses: Floats,
        float_weights: Floats,
        columns: Columns,
        rehearsed: dict[int, Floats],
    ) -> None:
        """`losses` has the fixed row and then the float row. `rehearsed` is by step, from 0."""
        part = slice(self.done, self.done + len(rows))
        if part.stop > len(self.verdicts):  # how many steps a lesson takes depends on its sample
            for name in ("verdicts", "bound_share", "fixed_loss", "float_loss"):
                setattr(self, name, np.pad(getattr(self, name), (0, part.stop)))
        self.verdicts[part] = audit.verdicts
        with np.errstate(over="ignore"):
            self.bound_share[part] = audit.bound_share
            self.fixed_loss[part], self.float_loss[part] = losses

        layer, steps = audit.layers["weights"], np.arange(part.start, part.stop) + 1
        kept = steps % max(1, -(-self.total // _SNAPSHOTS)) == 0
        del self.snapshots[len(self.snapshots) - self._ends_in_a_spare :]
        room = max(0, _EVERY_UPDATE_UP_TO - len(self.snapshots))
        kept[np.flatnonzero(layer.fixed.any(axis=(1, 2)))[:room]] = True
        self._ends_in_a_spare, kept[-1] = not kept[-1], True
        for at in np.flatnonzero(kept):
            weights = layer.weights[at].copy(), float_weights[at].copy()
            about = columns, rehearsed.get(int(at))
            self.snapshots.append(Snapshot(int(steps[at]), int(rows[at]), *weights, *about))
        self.done = part.stop

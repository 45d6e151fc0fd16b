"""Which samples `teach` keeps and rehearses, as docs/design.md describes it."""

import numpy as np

from qceptron.array_types import Flags, Floats, Ints
from qceptron.reference.profile import probes_of

_HEAVIEST, _HIGHEST_COST = 255, 2**29 - 1


def usual_rows(classes: int, inputs: int) -> int:
    """16 rows a class, or as few as 4 to stay within 24 KB."""
    return min(16, max(4, 24 * 1024 // (4 * classes * (inputs + 1))))


class Memory:
    """`words` are those of a model file: the turn, a count per class, then each class's rows."""

    def __init__(self, words: Ints, classes: int, inputs: int) -> None:
        self.words = words.astype(np.int64)
        self._counts = self.words[1 : 1 + classes]
        self._rows = self.words[1 + classes :].reshape(classes, -1, inputs + 1)

    @property
    def used(self) -> Ints:
        return np.minimum(self._counts, self._rows.shape[1])

    def keep(self, row: Ints, age: int, table: Ints, input_bits: int, voting: Flags) -> None:
        """The classes that are `voting` lose no rows."""
        label, (_, room, _) = row[-1], self._rows.shape
        own, used = self._rows[label], self.used
        sample = np.r_[np.clip(row[:-1], -(2**29), 2**29 - 1), label]
        if used[label] < room:
            own[used[label]], self._counts[label] = sample, used[label] + 1
            return
        probes = probes_of(self._rows[:, :, :-1], table, input_bits)
        squares = ((probes - probes_of(row[:-1], table, input_bits)) ** 2).sum(axis=2)
        cost = min(squares[label].min(), _HIGHEST_COST)
        nearest = squares[label].argmin() if cost < _HIGHEST_COST else 0

        is_rival = (np.arange(len(used)) != label) & (used > 1) & ~voting
        rivals = np.where(is_rival[:, None] & (np.arange(room) < used[:, None]), squares, np.inf)
        if rivals.min() <= cost:
            self._doubt(*divmod(int(rivals.argmin()), room))

        candidate, weights = (age + self.words[0]) % room, own[:, -1] // 256 + 1
        costs = ((probes[label] - probes[label, candidate]) ** 2).sum(axis=1)
        costs *= 2 * weights * weights[candidate] // (weights + weights[candidate])
        costs[candidate] = np.inf
        if costs.min() < cost:
            _merge(own[costs.argmin()], own[candidate])
            own[candidate] = sample
        else:
            _merge(own[nearest], sample)

    def rehearsals(self, label: int, count: int) -> list[Ints]:
        """Rows of readings and a class. The lesson's own class sits out the first round."""
        (classes, room, _), used, rows, turns = self._rows.shape, self.used, list[Ints](), 0
        while len(rows) < count:
            self.words[0], turns = (self.words[0] + 1) % (classes * room), turns + 1
            lap, other = divmod(int(self.words[0]), classes)
            if used[other] and (other != label or turns > classes):
                rows.append(np.r_[self._rows[other, lap % used[other], :-1], other])
        return rows

    def rows_of(self, label: int) -> tuple[Ints, Ints]:
        """The readings of a class's rows, and their weights."""
        rows = self._rows[label, : self.used[label]]
        return rows[:, :-1], rows[:, -1] // 256 + 1

    def lighten(self) -> None:
        self._rows[:, :, -1] = self._rows[:, :, -1] // 2048 * 256 + self._rows[:, :, -1] % 256

    def drop_strays(self, row: Ints, means: Floats, table: Ints, bits: int, counts: Ints) -> None:
        """`means` are the classes' own, as probes. One that is down to its count loses no rows."""
        label, sample = row[-1], probes_of(row[:-1], table, bits)
        for other in np.delete(np.arange(len(means)), label).tolist():
            while 2 < self.used[other] != counts[other]:
                probes = probes_of(self.rows_of(other)[0], table, bits)
                near, own = (((probes - means[y] // 1) ** 2).sum(axis=1) for y in (label, other))
                cost = min(own[near.argmin()], _HIGHEST_COST)
                if cost // 4 <= near.min() or cost <= ((probes[near.argmin()] - sample) ** 2).sum():
                    break
                self.drop(other, int(near.argmin()))

    def drop(self, label: int, slot: int) -> None:
        rows, last = self._rows[label], self.used[label] - 1
        rows[slot], self._counts[label] = rows[last], last
        rows[last] = 0

    def states(self, label: int) -> Ints:
        """The readings of a class's rows that stand for 8 samples or more."""
        readings, weights = self.rows_of(label)
        return np.asarray(readings[weights >= 8])

    def _doubt(self, label: int, slot: int) -> None:
        rows = self._rows[label]
        if weight := (rows[slot, -1] // 256 + 1) // 2:
            rows[slot, -1] = (weight - 1) * 256 + label
        else:
            self.drop(label, slot)


def _merge(row: Ints, other: Ints) -> None:
    (first, label), second = divmod(row[-1] + 256, 256), other[-1] // 256 + 1
    total, row[:-1] = first + second, np.clip(row[:-1], -(2**29), 2**29 - 1)
    row[:-1] = (
        row[:-1] * first + np.clip(other[:-1], -(2**29), 2**29 - 1) * second + total // 2
    ) // total
    row[-1] = (min(total, _HEAVIEST) - 1) * 256 + label

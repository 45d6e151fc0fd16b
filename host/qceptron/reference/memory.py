"""Which samples `teach` rehearses and keeps, as docs/core.md describes it."""

import numpy as np

from qceptron.array_types import Ints

_MOST_REHEARSALS, _STRIDE = 4, 8


def empty_memory(classes: int, inputs: int, rows: int | None) -> Ints:
    """By default 16 rows a class, or as few as 4 to stay within 24 KB."""
    rows = rows or min(16, max(4, 24 * 1024 // (4 * classes * (inputs + 1))))
    return np.zeros(1 + classes + classes * rows * (inputs + 1), np.int64)


class Memory:
    """`words` are those of a model file: the turn, a count per class, then each class's rows."""

    def __init__(self, words: Ints, classes: int, inputs: int) -> None:
        self.words = words.copy()
        self._seen = self.words[1 : 1 + classes]
        self._rows = self.words[1 + classes :].reshape(classes, -1, inputs + 1)

    def teach(self, row: Ints) -> list[Ints]:
        """The rows to learn for this lesson: its own, and then one each of some other classes."""
        (classes, room, _), label, lesson = self._rows.shape, row[-1], [row]
        for _ in range(classes):
            self.words[0] = (self.words[0] + 1) % (classes * room)
            lap, other = divmod(int(self.words[0]), classes)
            if other != label and self._seen[other]:
                lesson.append(self._rows[other, lap % min(self._seen[other], room)].copy())
                if len(lesson) > min(classes - 1, _MOST_REHEARSALS):
                    break
        seen = self._seen[label]
        if seen < room:
            self._rows[label, seen] = row
        elif (seen - room + 1) % _STRIDE == 0:
            self._rows[label, (seen - room) // _STRIDE] = row
        self._seen[label] = seen + 1 if seen + 1 < room * (1 + _STRIDE) else room
        return lesson

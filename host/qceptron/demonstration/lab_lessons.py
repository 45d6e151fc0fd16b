"""What the lab teaches: the exercises of `demo`, with the words that go beside them."""

from dataclasses import dataclass, replace
from fractions import Fraction

from qceptron.data.dataset import Dataset
from qceptron.data.folders import short_names
from qceptron.demonstration.by_hand import Exercise

# In tenths, with their targets. A line splits them, but 4 bits round (4, 4) and (6, 6) alike.
_SCATTERED = (
    (1, 2, 0), (10, 9, 1), (0, 8, 0), (10, 3, 1), (7, 0, 0), (4, 10, 1),
    (4, 4, 0), (6, 6, 1), (2, 6, 0), (10, 6, 1), (4, 1, 0), (7, 10, 1),
)  # fmt: skip


@dataclass(frozen=True)
class LabLesson:
    title: str
    about: str
    task: str
    exercise: Exercise
    neurons: int = 0
    # The names of the inputs, if they have any, and of the targets 0 and 1.
    features: tuple[str, ...] = ("", "")
    classes: tuple[str, ...] = ("0", "1")


def textbook_lessons(
    one_step: Exercise, both: Exercise, either: Exercise, neurons: int
) -> list[LabLesson]:
    with_bias = replace(
        both,
        rows=tuple((*row, Fraction(1)) for row in both.rows),
        start=(*both.start, -both.threshold),
        bias=True,
        threshold=Fraction(0),
    )
    scattered = replace(
        with_bias,
        rows=tuple((Fraction(a, 10), Fraction(b, 10), Fraction(1)) for a, b, _ in _SCATTERED),
        targets=tuple(target for _, _, target in _SCATTERED),
    )
    offset = float(both.threshold)
    return [
        LabLesson(
            "One step",
            "A perceptron draws a line, and answers 1 on one side of it and 0 on the other. "
            "Two numbers, its weights, set the line. Each mistake nudges them.",
            "This point is a 1, but it lies on the 0 side. Press Step. "
            "How many steps does the line need?",
            one_step,
        ),
        LabLesson(
            "AND",
            "AND is 1 only when both inputs are 1. A fixed offset holds the line away from (0, 0). "
            "The rule visits the points in turn, and one visit to them all is an epoch.",
            "Press Run. Then tap (0, 1) and (1, 0) to make them 1s. Can it learn that too?",
            both,
        ),
        LabLesson(
            "Bias",
            f"In AND we chose the offset of {offset} ourselves. Turn it into one more weight, "
            "whose input is always 1, and the rule learns it too. This weight is the bias.",
            "Run it and watch the bias. Then tap all four points to swap their classes. "
            f"Why could an offset of {offset} never learn that?",
            with_bias,
        ),
        LabLesson(
            "XOR",
            "XOR is 1 when the two inputs differ. No straight line has both 1s on one side and "
            "both 0s on the other: these points are not linearly separable.",
            "Run it and see it go round in circles. Then drag one point until a line can do it.",
            either,
        ),
        LabLesson(
            "Hidden layer",
            f"Now {neurons} hidden neurons each draw a line of their own, and the perceptron "
            "weighs what they say. So its boundary can bend.",
            "Run it on the XOR that one line could not learn. Then add points of your own.",
            replace(either, rate=both.rate),
            neurons,
        ),
        LabLesson(
            "Fewer bits",
            "A small chip stores each number as an integer. With fewer bits it needs less memory, "
            "but it must round more, and its line parts from the one that floats would draw.",
            "Run it. Then give the chip 8, 6 and 4 bits. How few are enough, and why?",
            scattered,
        ),
    ]


def own_lesson(data: Dataset, exercise: Exercise) -> LabLesson:
    return LabLesson(
        short_names([data.source])[0],
        "A perceptron draws a line, and answers 1 on one side of it and 0 on the other. Each "
        "mistake nudges its weights. One visit to all the points is an epoch.",
        "Press Step or Run. Can one line split these points?",
        exercise,
        features=data.schema.features,
        classes=data.schema.classes[0],
    )

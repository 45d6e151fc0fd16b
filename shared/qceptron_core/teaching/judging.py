"""What follows from novelty: an alarm, the input to blame, and how sure an answer is."""

from qceptron_core.answers.probability import probability
from qceptron_core.hints import Words
from qceptron_core.integers import clamp
from qceptron_core.layout import (
    ALARM,
    BLAME,
    CLASS_BITS,
    CLASS_MASK,
    MEAN_LIMIT,
    MEANS,
    NOVEL,
    RINGING,
    TALLY,
)
from qceptron_core.teaching.novelty import (
    HIGHEST_NOVELTY,
    is_reached,
    nearest_class,
    novelty_of,
    off_scale_input,
)
from qceptron_core.teaching.profile import as_probe, set_probe, squares
from qceptron_core.teaching.state import Lesson

FOLLOWING_SHIFT = 8  # a drift is followed over about 256 samples
PROBE_LIMIT = 2047


def judge(lesson: Lesson, question: int) -> int:
    """One entry for the three, as each costs a board RAM. The sample is in the lesson's row."""
    if question == ALARM:
        return alarm(lesson, lesson.row)
    if question == BLAME:
        return blame(lesson, lesson.row)
    return confidence(lesson)


def alarm(lesson: Lesson, sample: Words) -> int:
    """1 while novelty persists."""
    novelty = novelty_of(lesson, sample)
    if lesson.follow and novelty < HIGHEST_NOVELTY:
        nearest = nearest_but_for_drift(lesson)
        novelty = nearest >> CLASS_BITS
        if novelty <= NOVEL:
            follow(lesson, nearest & CLASS_MASK)
    return persists(lesson, novelty)


def persists(lesson: Lesson, novelty: int) -> int:
    """A tally rises with each novel sample, and falls with any other. It rings from full to 0."""
    state, persistence = lesson.alarm, lesson.persistence
    tally = clamp(state[TALLY] + (1 if novelty > NOVEL else -1), 0, persistence)
    state[TALLY] = tally
    if tally == 0 or tally == persistence:
        state[RINGING] = min(tally, 1)
    return state[RINGING]


def nearest_but_for_drift(lesson: Lesson) -> int:
    """As `nearest_class`, once the drift has been taken off the probe."""
    if lesson.follow:
        for column in range(lesson.inputs):
            steady = lesson.probe[column] - (lesson.drift[column] >> 16)
            lesson.probe[column] = clamp(steady, -PROBE_LIMIT, PROBE_LIMIT)
    return nearest_class(lesson)


def follow(lesson: Lesson, y: int) -> None:
    """The drift takes up what is left of the probe. It is bounded, so that no fault hides in it."""
    for column in range(lesson.inputs):
        mean, drift = y * lesson.part_words + MEANS + column, lesson.drift[column]
        moved = drift + (((lesson.probe[column] << 16) - lesson.parts[mean]) >> FOLLOWING_SHIFT)
        size = (min(abs(moved), MEAN_LIMIT) >> 14) // lesson.follow
        variance = max(lesson.parts[mean + lesson.inputs], lesson.floors[column])
        if abs(moved) < abs(drift) or (size * size <= variance and abs(moved) < MEAN_LIMIT):
            lesson.drift[column] = moved


def blame(lesson: Lesson, sample: Words) -> int:
    """The input that lies farthest from the nearest class."""
    set_probe(lesson, sample, 0)
    culprit = off_scale_input(lesson, sample)
    if culprit < 0:
        nearest = nearest_but_for_drift(lesson)
        y, most = nearest & CLASS_MASK, -1
        for column in range(lesson.inputs):
            size = squares(lesson, y, column, column + 1)
            if size > most:
                culprit, most = column, size
    return culprit


def confidence(lesson: Lesson) -> int:
    """The probability of the latest answer, in whole percent. A novel sample gets under 50."""
    is_off_scale = False
    for column in range(lesson.inputs):
        lesson.probe[column] = as_probe(lesson, lesson.network.scaled[column])
        if abs(lesson.probe[column]) >= lesson.clipped_probe and not is_reached(lesson, column):
            is_off_scale = True
    nearest = nearest_but_for_drift(lesson)
    novelty = HIGHEST_NOVELTY if is_off_scale else nearest >> CLASS_BITS
    sure = probability(lesson.network, lesson.logit)
    return sure if novelty <= NOVEL else min(sure, 50 * NOVEL // novelty)

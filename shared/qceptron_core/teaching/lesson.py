"""A lesson: one call of `teach`. docs/design.md gives the reasons for its parts."""

from qceptron_core import runtime
from qceptron_core.hints import Any
from qceptron_core.layout import (
    AGE,
    APART,
    COUNT,
    GROWN,
    HALVINGS,
    NEW,
    OWN_SCALING,
    PHASE,
    RATE_SHIFT,
    RESTART,
    SCALING_FOUND,
    SCALING_GIVEN,
    STEPS_LOW,
    STEPS_MASK,
    SURVEY_EVERY,
    TAUGHT_STEPS,
)
from qceptron_core.teaching import (
    glitches,
    judging,
    memory,
    nearest_mean,
    novelty,
    profile,
    scaling,
)
from qceptron_core.teaching.state import Lesson

MOST_REHEARSALS = 32
FEW_REHEARSALS = 4
# After more steps of `learn` than this, lessons must not undo what it has built.
MOST_OTHER_STEPS = 64


def teach(lesson: Lesson) -> bool:
    """Learn the sample in the lesson's row. False if it is a glitch."""
    if not screen(lesson):
        return False
    age = absorb(lesson)
    practise(lesson, age)
    return True


def screen(lesson: Lesson) -> bool:
    """False for a glitch. Any other sample may show that what was learned before is stale."""
    if not glitches.admit(lesson):
        return False
    if lesson.status[OWN_SCALING] == APART:
        nearest_mean.follow_a_move(lesson)
    return True


def absorb(lesson: Lesson) -> int:
    """Take the sample into the profile, the scaling and the memory. Returns its class's age."""
    y = lesson.row[lesson.inputs]
    age = grow_older(lesson, y)
    is_due = age <= NEW or age % SURVEY_EVERY == 0
    has_own_scaling = lesson.status[OWN_SCALING] != SCALING_GIVEN
    if has_own_scaling and make_room_for_sample(lesson, age):
        is_due = True
    profile.set_probe(lesson, lesson.row, 0)
    profile.take_in(lesson, y)
    if has_own_scaling and is_due:
        refit(lesson, age)
    elif is_due:
        profile.survey(lesson)
    memory.keep(lesson, y, age + lesson.turn[0])
    if is_due:
        memory.set_reach(lesson, y)
    if age % SURVEY_EVERY == 0:
        memory.drop_strays(lesson, y)
    return age


def grow_older(lesson: Lesson, y: int) -> int:
    at = y * lesson.part_words + AGE
    age = lesson.parts[at] + 1
    if age >= GROWN + SURVEY_EVERY:
        age = GROWN
    lesson.parts[at] = age
    # A forgotten class has the lowest bias there is, from which it would take long to rise.
    bias = y * lesson.row_words
    if (
        age == 1
        and lesson.network.output.rows > 1
        and lesson.weights[bias] == lesson.forgotten_bias
    ):
        lesson.weights[bias] = lesson.woken_bias
    return age


def make_room_for_sample(lesson: Lesson, age: int) -> bool:
    """True if the scaling had to widen."""
    known = 0
    for y in range(lesson.classes):
        known |= lesson.parts[y * lesson.part_words + COUNT]
    if not known:
        scaling.begin(lesson)
    if not profile.set_probe(lesson, lesson.row, 0):
        return False
    scaling.widen(lesson, age > NEW)
    # Whatever `learn` has built, it was on a range that was too narrow.
    lesson.status[TAUGHT_STEPS] = steps_of(lesson) & STEPS_MASK
    return True


def refit(lesson: Lesson, age: int) -> None:
    """Fit the scaling to the profile, and draw the weights towards the class means."""
    lesson.status[OWN_SCALING] = SCALING_FOUND
    if ((steps_of(lesson) - lesson.status[TAUGHT_STEPS]) & STEPS_MASK) > MOST_OTHER_STEPS:
        profile.survey(lesson)
        return
    scaling.standardise(lesson, age > NEW)
    if lesson.uses_means and nearest_mean.all_are_apart(lesson):
        lesson.status[OWN_SCALING] = APART
        nearest_mean.approach(lesson, 1, lesson.apart_gentleness)
    elif lesson.uses_means and age < GROWN:
        nearest_mean.approach(lesson, age, lesson.gentleness)


def practise(lesson: Lesson, age: int) -> None:
    """A step on the sample, and then rehearsals, at a learning rate that suits the class's age."""
    header, y = lesson.network.header, lesson.row[lesson.inputs]
    rehearsals = 0
    for other in range(lesson.classes):
        if lesson.used[other] and other != y:
            few = min(lesson.classes - 1, FEW_REHEARSALS)
            rehearsals = min(max(few, GROWN // age), MOST_REHEARSALS)
    boost = 0
    if lesson.status[OWN_SCALING] == APART:  # the lowest rate there is leaves the weights alone
        boost = header[RATE_SHIFT] + header[HALVINGS] - 29
    elif rehearsals and age < GROWN and lesson.network.restarts:
        young_shift = lesson.young_shift + (age >= 16) + (age >= 128) + (age >= 1024)
        boost = max(0, header[RATE_SHIFT] - max(0, young_shift))
    restart, before = header[RESTART], steps_of(lesson)
    # A run of one class is no sign that the world has changed, so it must not restart the rate.
    header[RESTART], header[RATE_SHIFT] = 0, header[RATE_SHIFT] - boost
    try:
        memory.rehearse(lesson, rehearsals)
    finally:
        header[RESTART], header[RATE_SHIFT] = restart, header[RATE_SHIFT] + boost
        taught = lesson.status[TAUGHT_STEPS] + steps_of(lesson) - before
        lesson.status[TAUGHT_STEPS] = taught & STEPS_MASK


def steps_of(lesson: Lesson) -> int:
    """Only its low 24 bits count."""
    return lesson.network.header[STEPS_LOW] + lesson.network.header[PHASE]


def functions() -> "dict[Any, Any]":
    """Those that a Lesson holds, and any shortcut among their native twins."""
    found = dict(runtime.functions.get("lessons", ()))
    found.update(teach=teach, survey=profile.survey, recall=memory.recall)
    found.update(novelty_of=novelty.novelty_of, judge=judging.judge)
    return found

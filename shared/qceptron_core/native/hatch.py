"""The hatch: a list through which a public call hands its arguments to native code.

    hatch[GIVEN] = x
    if hatch[STEP](STEP, hatch, 0):
        return hatch[RESULT]

Those lines take a *shortcut*, which does the whole call. It is false, and has changed nothing, if
it leaves the call to plain Python: an unusual argument, an error, or a board with no native code.
"""

from array import array

from qceptron_core import runtime
from qceptron_core.hints import Any

GIVEN, TARGET, RESULT = 0, 1, 2
# A quarter of each address: of the hatch itself, and of the records that the shortcuts work on.
ITSELF, OWNER, LESSON, UNITS = 3, 4, 5, 6
# Objects that native code must know by sight.
LIST, TUPLE, ARRAY, VIEW, SINGLE, NO, YES, ANSWERS = 7, 8, 9, 10, 11, 12, 13, 14
# The shortcuts of native/shortcuts.py. A window has PUSH where a model has STEP.
STEP, LEARN_ROWS, TEACH, NOVELTY, JUDGE, TAKE_REAL = 15, 16, 17, 18, 19, 20
PUSH = STEP


def declined(_0: int, _1: object, _2: int) -> bool:
    return False


def new_hatch(owner: Any, functions: Any) -> "list[Any]":
    hatch: list[Any] = [0] * LIST + [list, tuple, array, memoryview, 0, False, True, 0]
    hatch += [declined] * (TAKE_REAL + 1 - STEP)
    place = id(hatch)  # which wraps, where an address is too large for a small int
    hatch[ITSELF] = (place & 0x7FFFFFFF if place < 0 else place) >> 2
    open_hatch(hatch, OWNER, owner, functions)
    return hatch


def open_hatch(hatch: "list[Any]", place: int, record: Any, functions: Any) -> None:
    """To the shortcuts among these functions, which work on this record. It must be kept alive."""
    if runtime.IS_BUILT:
        hatch[place] = getattr(record, "address", 0)
        for shortcut in range(STEP, TAKE_REAL + 1):
            if shortcut in functions:
                hatch[shortcut] = functions[shortcut]


def drop_lesson(model: Any) -> None:
    """Call it before a model's memory or profile is replaced."""
    model.hatch[TEACH] = model.hatch[NOVELTY] = model.hatch[JUDGE] = declined
    model.lesson = None


def drop_real(owner: Any) -> None:
    """Call it when the units of a model or a window change, or a target's scaling."""
    owner.hatch[TAKE_REAL], owner.real = declined, None


def keep_calls(owner: Any) -> None:
    """A board finds an object's own attributes far sooner than its class's."""
    for name in ("predict", "learn", "name_of", "novelty", "predict_real"):
        setattr(owner, name, getattr(owner, name))

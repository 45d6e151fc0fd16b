"""Reads MicroPython's own objects, for shortcuts. It runs only as native code.

An *object* here is the machine word that stands for one: a small int, or an address. A *cell* is a
machine word in memory. The layouts are those of py/obj.h, py/objlist.h, py/objtuple.h and
py/objarray.h, and the self-tests refuse a firmware that has others.
"""

from qceptron_core.hints import Words, cast
from qceptron_core.native.hatch import ARRAY, LIST, NO, RESULT, TARGET, TUPLE, VIEW, YES

CELL_WORDS = 1  # the translator makes it 2 for a 64-bit machine
# Type codes of arrays.
INTS, SINGLES, SHORTS, UNSIGNED_SHORTS = ord("i"), ord("f"), ord("h"), ord("H")


def peek(address: int, cell: int) -> int:
    if CELL_WORDS == 1:
        return cast(Words, address)[cell]
    low = cast(Words, address)[2 * cell]
    return ((cast(Words, address)[2 * cell + 1] + (low < 0)) << 32) + low


def item_of(hatch: Words, place: int) -> int:
    return peek(cast(int, hatch), place)


def give(hatch: Words, result: int) -> None:
    hatch[RESULT * CELL_WORDS] = result
    if CELL_WORDS == 2:
        hatch[RESULT * CELL_WORDS + 1] = result >> 32


def record_in(hatch: Words, place: int) -> int:
    return (item_of(hatch, place) >> 1) << 2


def give_number(hatch: Words, number: int) -> None:
    give(hatch, (number << 1) | 1)


def give_truth(hatch: Words, truth: bool) -> None:
    give(hatch, item_of(hatch, NO + truth))


def label_in(hatch: Words) -> int:
    """The target, with False and True as the small ints 0 and 1."""
    item = item_of(hatch, TARGET)
    if item & 1:
        return item
    return 3 if item == item_of(hatch, YES) else item == item_of(hatch, NO)


def cells_of(hatch: Words, given: int, length: int) -> int:
    """The address of the items of a list or a tuple that has so many, or else 0."""
    if not given & 3:
        if peek(given, 0) == item_of(hatch, LIST) and peek(given, 2) == length:
            return peek(given, 3)
        if peek(given, 0) == item_of(hatch, TUPLE) and peek(given, 1) == length:
            return given + 8 * CELL_WORDS
    return 0


def code_of(hatch: Words, given: int) -> int:
    """The type code of an array or a memoryview, or else 0."""
    if not given & 3 and (
        peek(given, 0) == item_of(hatch, ARRAY) or peek(given, 0) == item_of(hatch, VIEW)
    ):
        return peek(given, 1) & 127
    return 0


def length_of(buffer: int) -> int:
    return peek(buffer, 2)


def items_of(hatch: Words, buffer: int, size: int) -> int:
    """The address of the first, where each has this many bytes."""
    if peek(buffer, 0) == item_of(hatch, VIEW):
        return peek(buffer, 3) + (peek(buffer, 1) >> 8) * size
    return peek(buffer, 3)


def take_whole(into: Words, hatch: Words, place: int, length: int) -> bool:
    """Copy so many readings from an array('i'), or from a list or a tuple of them within ±2^29."""
    given = item_of(hatch, place)
    if code_of(hatch, given) == INTS:
        if length_of(given) != length:
            return False
        items = items_of(hatch, given, 4)
        for at in range(length):
            into[at] = cast(Words, items)[at]
        return True
    cells = cells_of(hatch, given, length)
    if not cells:
        return False
    # Any other object clears the lowest bit, and a number out of range sets one of the highest.
    tags, sizes = 1, 0
    for at in range(length):
        item = peek(cells, at)
        tags &= item
        sizes |= (item >> 1) + (1 << 29)
        into[at] = item >> 1
    return tags > (sizes >> 30 != 0)


def take_shorts(into: Words, hatch: Words, place: int, length: int) -> bool:
    """Copy so many readings from an array of 16-bit ones, as sensors' drivers have."""
    given = item_of(hatch, place)
    code = code_of(hatch, given)
    if (code != SHORTS and code != UNSIGNED_SHORTS) or length_of(given) != length:
        return False
    sign, items = (code == SHORTS) << 15, items_of(hatch, given, 2)
    for at in range(length):
        address = items + 2 * at
        half = (cast(Words, address & -4)[0] >> (8 * (address & 2))) & 65535
        into[at] = (half ^ sign) - sign
    return True

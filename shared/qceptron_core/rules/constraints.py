"""Holds weights to what the model allows, after each update: a mask, and a short word length."""

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Call, Spans, Words

_WORD_LIMIT = const(536870911)
_DITHER_STEP = const(331804471)
_DITHER = const(4)
_WIDTH = const(5)
_WEIGHTS = const(7)


def calls(head: "Words", mask: bytes, spans: "Spans", spare: int) -> "list[Call]":
    """`spare` is the number of low bits that a weight does not use."""
    found: list[Call] = [(apply_mask, (head, mask))] if mask else []
    if spare:
        found.append((shorten, (spans["learned"][0], spans["weights"][1], spare)))
    return found


def apply_mask(arena: "Words", job: "tuple[Words, bytes]") -> None:
    head, mask = job
    start, inputs = head[_WEIGHTS], head[_WIDTH] - 1
    for index in range(len(mask)):
        if not mask[index]:
            arena[start + index + index // inputs + 1] = 0


def shorten(arena: "Words", job: "tuple[int, int, int]") -> None:
    """Rounding up or down at random keeps small updates alive on average."""
    start, end, spare = job
    dither, limit = arena[_DITHER], _WORD_LIMIT >> spare
    for index in range(start, end):
        dither = (dither + _DITHER_STEP) & _WORD_LIMIT
        weight = (arena[index] + (dither >> (29 - spare))) >> spare
        if weight > limit or weight < -limit:
            weight = limit if weight > 0 else -limit
        arena[index] = weight << spare
    arena[_DITHER] = dither

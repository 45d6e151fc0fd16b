"""The least and the most that an expression can be, so that C can use `int` where it is enough."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import product

from qceptron.translate.tree import BIG, BOOL, FOLDS, INT, Function, Node

Range = tuple[int, int]
ANY: Range = -(2**31), 2**31 - 1
# These take their extremes where their operands do.
_MONOTONE = ("+", "-", "*", "//", "<<", ">>", "neg", "min", "max")
# An end that moves more often than this may move for ever.
_MOST_MOVES = 8
RESULT = "return"


def is_short(bounds: Range) -> bool:
    """Whether an `int` of 16 bits holds it."""
    return max(-bounds[0], bounds[1]) < 2**15


class _UnsetError(Exception):
    """No value has reached a local yet."""


class Ranges:
    """Of a whole program. A local's range holds all that is ever assigned or passed to it."""

    def __init__(
        self,
        functions: Iterable[Function],
        roots: Collection[Function],
        of_item: Callable[[Node, Function], Range],
    ) -> None:
        """Roots may be given anything."""
        self._of_item = of_item
        self._locals = {(root, node.what): ANY for root in roots for node in root.parameters}
        flows = [
            (f, *flow) for f in functions for node in f.body.walk() for flow in _flows(f, node)
        ]
        moves, is_moving = Counter[object](), True
        while is_moving:
            is_moving = False
            for function, target, first, last, less in flows:
                try:
                    found = [self.of(first, function)[0], self.of(last, function)[1] - less]
                except _UnsetError:
                    continue
                old = self._locals.get(target, hull(found))
                new = list(hull([*old, found[0], max(found)]))
                for end in (0, 1):
                    moves[target, end] += new[end] != old[end]
                    new[end] = ANY[end] if moves[target, end] > _MOST_MOVES else new[end]
                is_moving |= self._locals.get(target) != (new[0], new[1])
                self._locals[target] = new[0], new[1]
        # No value reaches these, as in a loop that never runs.
        self._locals = {flow[1]: ANY for flow in flows} | self._locals

    def of_local(self, function: Function, name: str) -> Range:
        """Or of its RESULT."""
        if (function, name) not in self._locals:
            raise _UnsetError
        return self._locals[function, name]

    def of(self, node: Node, function: Function) -> Range:
        if node.number is not None:
            return node.number, node.number
        if node.type == BOOL:
            return 0, 1
        match node.kind:
            case "name":
                return self.of_local(function, node.what)
            case "call":
                return self.of_local(node.what, RESULT)
            case "item":
                return self._of_item(node, function)
            case "choice":
                return hull([end for arg in node.args[1:] for end in self.of(arg, function)])
        if node.kind not in FOLDS:
            return ANY
        operands = [self.of(arg, function) for arg in node.args]
        (low, high), (last_low, last_high) = operands[0], operands[-1]
        match node.kind:
            case "abs":
                return hull([0, abs(low), abs(high)])
            case "&" if low >= 0 or last_low >= 0:
                return 0, min(most for least, most in operands if least >= 0)
            case "%" if last_low >= 0:
                return 0, max(0, last_high - 1)
            case "//" if last_low < 0:
                return ANY
            case "//":
                operands[1] = max(1, last_low), max(1, last_high)
            case "<<" | ">>":
                operands[1] = max(0, min(last_low, 31)), max(0, min(last_high, 31))
        if node.kind not in _MONOTONE:
            return ANY
        return hull([FOLDS[node.kind](*corner) for corner in product(*operands)])

    def of_counter(self, loop: Node, function: Function) -> Range:
        """With the value that ends the loop, and its bounds."""
        start, stop, step = (self.of(bound, function) for bound in loop.args[:3])
        return hull([*start, *stop, *step, stop[1] + step[1]])


def _flows(
    function: Function, node: Node
) -> Iterator[tuple[tuple[Function, str], Node, Node, int]]:
    """Each local that this sets, to at least one expression and at most another less a number."""
    match node:
        case Node("assign", (Node("name", what=name), value)):
            yield (function, name), value, value, 0
        case Node("return", (value,)):
            yield (function, RESULT), value, value, 0
        case Node("for", (start, stop, *_), name):
            yield (function, name), start, stop, 1
        case Node("call", values, callee):
            for parameter, value in zip(callee.parameters, values, strict=True):
                if parameter.type in (INT, BOOL, BIG):
                    yield (callee, parameter.what), value, value, 0


def remainder(index: Node, divisor: int, function: Function) -> int | None:
    """If it is always the same, as for one column of a table."""
    if index.number is not None:
        return index.number % divisor
    if index.kind == "name" and index not in function.parameters:
        sources = [n for n in function.body.walk() if n.kind == "assign" and n.args[0] == index]
        if len(sources) == 1 and index.what not in sources[0].args[1].names():
            return remainder(sources[0].args[1], divisor, function)
    parts = [remainder(arg, divisor, function) for arg in index.args if index.kind in "+*"]
    if index.kind == "*" and 0 in parts:
        return 0
    return FOLDS[index.kind](*parts) % divisor if parts and None not in parts else None


def hull(numbers: Iterable[int]) -> Range:
    ends = sorted(numbers)
    return min(max(ends[0], ANY[0]), ANY[1]), max(min(ends[-1], ANY[1]), ANY[0])

"""Does for viper what an optimising compiler would: keeps fields in locals, and walks addresses.

A block whose `what` is HOT holds an innermost loop, with the lines that prepare for it.
"""

from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import count

from qceptron.translate.tree import (
    INT,
    WORDS,
    Node,
    assign,
    block,
    const,
    is_sure_to_set,
    local,
    operation,
    statements_of,
)

HOT = "hot"
_STEADY = ("const", "name", "field", "table", "cast", "+", "-", "*", "<<", ">>", "neg")
_FARTHEST_OFFSET = 31


def with_fields_kept(body: Node) -> Node:
    """A field that is used often is read into a local once, where it is first sure to be read.

    That may be before a loop of no turns, so only an `if` can guard a record that may be absent.
    """
    numbers = count()

    def change(node: Node) -> Node | None:
        if node.kind != "block":
            return None
        done, lines = [], list(statements_of(node))
        uses = Counter(_fields_in(node))
        while lines:
            often = [part for part in _always_run(lines[0]) if part.kind == "field"]
            often = [field for field in often if uses[field] > 2]
            often = [field for field in often if not {*field.names()} & {*lines[0].assigned()}]
            if often:
                kept = local(f"{often[-1].what}__kept{next(numbers)}", often[-1].type)
                done.append(assign(kept, often[-1]))
                lines = [_replaced(line, often[-1], kept) for line in lines]
                uses = Counter(_fields_in(block(*lines)))
            else:
                uses.subtract(_fields_in(lines[0]))
                done.append(lines.pop(0).mapped(change))
        return block(*done)

    return body.mapped(change)


def _fields_in(node: Node) -> list[Node]:
    """Those in a loop count thrice. A callback needs its records as they are."""
    inner = [field for part in node.args if node.kind != "callback" for field in _fields_in(part)]
    return [node] * (node.kind == "field") + inner * (3 if node.kind in ("for", "while") else 1)


def _replaced(node: Node, old: Node, new: Node) -> Node:
    if node == old or node.kind == "callback" or not node.args:
        return new if node == old else node
    return replace(node, args=tuple(_replaced(part, old, new) for part in node.args))


def with_while_loops(body: Node, items_a_turn: int) -> Node:
    numbers = count()

    def change(node: Node) -> Node | None:
        if node.kind != "for":
            return None
        if node.args[-1].has("for", "while") or not items_a_turn:
            return _counted(node, node.args[-1].mapped(change))
        return _Innermost(node, next(numbers)).walking(items_a_turn)

    return body.mapped(change)


def plus(left: Node, right: Node) -> Node:
    if left.number == 0 or right.number == 0:
        return right if left.number == 0 else left
    return operation("+", left, right)


def times(left: Node, right: Node) -> Node:
    if left.number is not None:
        left, right = right, left
    if right.number in (0, 1):
        return left if right.number else right
    return operation("*", left, right)


def split_offset(index: Node, farthest: int = _FARTHEST_OFFSET) -> tuple[Node, int]:
    """An index as an expression and a small number, which a load can add for nothing."""
    if index.number is not None and 0 <= index.number <= farthest:
        return const(0), index.number
    if index.kind == "+":
        (left, first), (right, second) = (split_offset(arg, farthest) for arg in index.args)
        if first + second <= farthest:
            return plus(left, right), first + second
    return index, 0


def address_of(buffer: Node, index: Node) -> Node:
    return plus(times(index, const(4 if buffer.type == WORDS else 1)), buffer)


def _counted(loop: Node, body: Node) -> Node:
    counter, (start, stop, step, _) = local(loop.what), loop.args
    turn = block(body, assign(counter, plus(counter, step)))
    return block(assign(counter, start), Node("while", (operation("<", counter, stop), turn)))


class _Innermost:
    def __init__(self, loop: Node, number: int) -> None:
        self._loop, self._number = loop, number
        self._changing = {loop.what, *loop.assigned()}
        self._before: list[Node] = []
        self._made: dict[Node, Node] = {}

    def walking(self, items_a_turn: int) -> Node:
        start, stop, step, body = self._loop.args
        counter, body = local(self._loop.what), self._with_indices_spelled_out(body)
        cursors: dict[tuple[Node, Node], tuple[Node, Node]] = {}
        for item in (node for node in _always_run(body) if node.kind == "item"):
            buffer, index = item.args[0], split_offset(item.args[1])[0]
            slope = self._slope(index)
            if (
                slope
                and slope.number != 0
                and self._is_steady(buffer)
                and (buffer, index) not in cursors
            ):
                first = address_of(buffer, index.renamed({counter.what: start}))
                stride = times(times(slope, step), const(4 if buffer.type == WORDS else 1))
                cursors[buffer, index] = self._set("at", first, buffer.type), self._hoisted(stride)

        def by_cursor(node: Node) -> Node | None:
            if node.kind == "item":
                index, offset = split_offset(node.args[1])
                if found := cursors.get((node.args[0], index)):
                    return replace(node, args=(found[0], const(offset)))
            return None

        body = body.mapped(by_cursor)
        steady = {node for node in _always_run(body) if node.args and self._is_steady(node)}
        body = body.mapped(lambda node: self._hoisted(node) if node in steady else None)
        strides = dict(cursors.values())
        pacers = [pair for pair in strides.items() if pair[1].number]
        if step.number != 1 or not pacers:
            body = block(body, *(assign(at, plus(at, stride)) for at, stride in strides.items()))
            loop = replace(self._loop, args=(start, self._hoisted(stop), step, body))
            return Node("block", (*self._before, _counted(loop, body)), HOT)
        # A cursor tells the end, and the counter is dropped later if nothing reads it.
        (at, stride), items, loops = pacers[0], plus(stop, times(start, const(-1))), []
        is_even = all((one.number or 0) > 0 for one in strides.values()) and not _breaks(body)
        most = items_a_turn if is_even and not body.has("if") else min(items_a_turn, 1 + is_even)
        for size in sorted({1, most}, reverse=True):
            taken = operation("&", items, const(-size)) if size > 1 else items
            end = self._set("end", plus(times(taken, stride), at), INT)
            loops.append(Node("while", (operation("!=", end, at), self._turn(body, strides, size))))
        whole = Node("block", (*self._before, assign(counter, start), *loops), HOT)
        return Node("if", (operation("<", start, stop), whole, block()))

    def _turn(self, body: Node, strides: dict[Node, Node], size: int) -> Node:
        """The body for so many items in a row, and then the steps of the cursors."""
        counter = local(self._loop.what)

        def later(node: Node, by: int) -> Node | None:
            if node.kind == "item" and node.args[0] in strides and by:
                at, index = node.args
                items = (strides[at].number or 0) // (4 if at.type == WORDS else 1)
                return replace(node, args=(at, plus(index, const(by * items))))
            return plus(counter, const(by)) if node == counter else None

        copies = (body.mapped(partial(later, by=by)) for by in range(size))
        steps = (assign(at, plus(at, times(one, const(size)))) for at, one in strides.items())
        return block(*copies, *steps, Node("count", (counter, const(size))))

    def _with_indices_spelled_out(self, body: Node) -> Node:
        """A local such as `entry = column * 5` is replaced by its value."""
        lines = list(statements_of(body))
        for at in range(len(lines)):
            match lines[at]:
                case Node("assign", (Node("name", what=name), value)) if self._slope(value):
                    if body.assigned().count(name) == 1 and is_sure_to_set(tuple(lines), name):
                        lines[at + 1 :] = [line.renamed({name: value}) for line in lines[at + 1 :]]
        return block(*lines)

    def _is_steady(self, node: Node) -> bool:
        is_cheap = all(part.kind in _STEADY for part in node.walk())
        return is_cheap and not self._changing.intersection(node.names())

    def _slope(self, node: Node) -> Node | None:
        """How much it grows with the counter, if it does so evenly."""
        if self._is_steady(node):
            return const(0)
        slopes = [self._slope(arg) for arg in node.args]
        match node.kind, slopes:
            case "name", _ if node.what == self._loop.what:
                return const(1)
            case "+", [Node() as left, Node() as right]:
                return plus(left, right)
            case "-", [Node() as left, Node() as right]:
                return plus(left, times(right, const(-1)))
            case "*", [Node() as left, Node(number=0)] if self._is_steady(node.args[1]):
                return times(left, node.args[1])
            case "*", [Node(number=0), Node() as right] if self._is_steady(node.args[0]):
                return times(right, node.args[0])
        return None

    def _set(self, name: str, value: Node, kind: object) -> Node:
        variable = local(f"{name}__{self._number}_{len(self._before)}", kind)
        self._before.append(assign(variable, value))
        self._changing.add(variable.what)
        return variable

    def _hoisted(self, value: Node) -> Node:
        if value.number is not None or not value.args or not isinstance(value.type, str):
            return value
        if value not in self._made:
            self._made[value] = self._set("steady", value, value.type)
        return self._made[value]


def _breaks(node: Node) -> bool:
    return node.kind == "break" or (node.kind != "scope" and any(map(_breaks, node.args)))


def _always_run(node: Node) -> list[Node]:
    """The expressions that a turn of the loop works out, but for those in a branch."""
    parts = node.args[:1] if node.kind in ("if", "and", "or") else node.args
    parts *= node.kind != "callback"
    return [node, *(found for part in parts for found in _always_run(part))]

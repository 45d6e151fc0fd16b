"""Works out all that can be known before a model runs, for the files that hold just one model.

The result has one new kind of node: a `place` is a known buffer, and its `what` is a Place.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from graphlib import TopologicalSorter

from qceptron.translate.c import Place
from qceptron.translate.tree import (
    BOOL,
    FOLDS,
    WORDS,
    Function,
    Node,
    assign,
    block,
    const,
    operation,
    statements_of,
    without_unused,
)

PlaceOf = Callable[[Node], tuple[Place, int]]
# The locals whose values are known, by name.
_Known = dict[str, Node]
_LARGEST = 2**30 - 1
# The right operand with which each operator changes nothing.
_NEUTRAL = {"+": 0, "-": 0, "*": 1, "//": 1, "<<": 0, ">>": 0, "|": 0}


def specialised(roots: Mapping[str, Node], place_of: PlaceOf) -> dict[str, Node]:
    """These statements, with functions that take only the arguments that can vary."""
    places: dict[str, Place] = {}

    def placed(node: Node) -> Node | None:
        if node.kind != "item" or node.args[0].known is None:
            return None
        place, offset = place_of(node.args[0])
        buffer = Node("place", (), places.setdefault(place.name, place), WORDS)
        return replace(node, args=(buffer, _sum(node.args[1].mapped(placed), offset)))

    roots = {name: folded(root.mapped(placed)) for name, root in roots.items()}
    calls = [call for root in roots.values() for call in calls_in(root)]
    made: dict[Function, Function] = {}
    for function in reversed(functions_under(*roots.values())):
        given = zip(*(call.args for call in calls if call.what is function), strict=True)
        parameters, opening = [], []
        for parameter, values in zip(function.parameters, given, strict=False):
            if {value.number for value in values} == {values[0].number} != {None}:
                opening.append(assign(parameter, values[0]))
            elif parameter.known is None:
                parameters.append(parameter)
        if any(call.what is function for call in calls):
            body = folded(block(*opening, function.body.mapped(placed)))
            made[function] = replace(function, parameters=tuple(parameters), body=body)
            calls += calls_in(body)

    def redirected(node: Node) -> Node | None:
        if node.kind != "call":
            return None
        pairs, function = zip(node.what.parameters, node.args, strict=True), made[node.what]
        args = (arg.mapped(redirected) for name, arg in pairs if name in function.parameters)
        return replace(node, args=tuple(args), what=function)

    for function in made.values():
        function.body = without_unused(function.body.mapped(redirected))
    return {name: root.mapped(redirected) for name, root in roots.items()}


def calls_in(node: Node) -> list[Node]:
    return [part for part in node.walk() if part.kind == "call"]


def functions_under(*roots: Node) -> list[Function]:
    """Each comes after those that it calls."""
    callees: dict[Function, list[Function]] = {}
    waiting = [call.what for root in roots for call in calls_in(root)]
    for function in waiting:
        if function not in callees:
            callees[function] = [call.what for call in calls_in(function.body)]
            waiting += callees[function]
    return list(TopologicalSorter(callees).static_order())


def size_of(node: Node) -> int:
    return sum(1 for _ in node.walk())


def folded(body: Node, room: int = 0) -> Node:
    """A loop of one turn is written out, and so is any that then has at most `room` nodes."""
    return without_unused(_block(body, {}, room))


def _block(body: Node, known: _Known, room: int) -> Node:
    return block(*(done for line in statements_of(body) for done in _lines(line, known, room)))


def _lines(node: Node, known: _Known, room: int) -> Iterator[Node]:
    """What is left of a statement. `known` is brought up to date."""
    match node:
        case Node("assign", (Node("name", what=name) as target, value)):
            value = _value(value, known)
            known.pop(name, None)
            if value.number is not None:
                known[name] = value
            if value != target:
                yield assign(target, value)
            return
        case Node("if", (test, *branches)):
            test = _value(test, known)
            if test.number is not None:
                yield from _block(branches[not test.number], known, room).args
                return
            yield Node("if", (test, *(_block(branch, dict(known), room) for branch in branches)))
        case Node("for", (*bounds, body)):
            bounds = [_value(bound, known) for bound in bounds]
            turns = _unrolled(node.what, bounds, body, dict(known), room)
            _forget(known, node)
            yield from turns.args if turns else [replace(node, args=(*bounds, _inner(body, known)))]
        case Node("while", (test, body)):
            _forget(known, node)
            yield Node("while", (_value(test, known), _inner(body, known)))
        case Node("scope", (body,)):
            yield Node("scope", (_block(body, dict(known), room),))
        case _:
            yield replace(node, args=tuple(_value(arg, known) for arg in node.args))
    _forget(known, node)


def _forget(known: _Known, node: Node) -> None:
    for name in node.assigned():
        known.pop(name, None)


def _inner(body: Node, known: _Known) -> Node:
    """Within a loop that stays, an index is not known, so unrolling would gain little."""
    return _block(body, dict(known), 0)


def _unrolled(name: str, bounds: list[Node], body: Node, known: _Known, room: int) -> Node | None:
    numbers = [bound.number for bound in bounds if bound.number is not None]
    if len(numbers) < len(bounds) or body.has("break"):
        return None
    turns, lines, size = range(*numbers), list[Node](), 0
    for turn in turns:
        known[name] = const(turn)
        lines += (written := _block(body, known, room)).args
        size += size_of(written)
        if size > room and len(turns) > 1:
            return None
    return block(*lines)


def _value(node: Node, known: _Known) -> Node:
    if node.number is not None:
        return node
    if node.kind == "name":
        return known.get(node.what, node)
    if node.kind in ("choice", "and", "or"):
        test = _value(node.args[0], known).number
        if test is not None and node.kind == "choice":
            return _value(node.args[1 if test else 2], known)
        if test is not None:
            return _value(node.args[bool(test) == (node.kind == "and")], known)
    args = tuple(_value(arg, known) for arg in node.args)
    match node.kind, args:
        case "item", (Node("place", what=Place(owner="") as table), Node(number=int(at))):
            return const(table.items[at])
        case "*", (Node(number=0), _) | (_, Node(number=0)):
            return const(0)
        case "+" | "*" | "|" as kind, (Node(number=int()) as left, Node(number=None) as right):
            return _value(operation(kind, right, left), known)
        case kind, (left, Node(number=int(n))) if n == _NEUTRAL.get(kind) and left.type != BOOL:
            return left
        case "+" | "-" as kind, (Node(number=None) as left, Node(number=int(n))) if n < 0 or (
            left.kind in ("+", "-") and left.args[1].number is not None
        ):
            return _sum(left, n if kind == "+" else -n)
    return operation(node.kind, *args) if node.kind in FOLDS else replace(node, args=args)


def _sum(node: Node, number: int) -> Node:
    """With any number that `node` already adds."""
    if node.kind in ("+", "-") and node.args[1].number is not None and number:
        total = number + FOLDS[node.kind](0, node.args[1].number)
        if abs(total) <= _LARGEST:
            node, number = node.args[0], total
    if not number and node.type != BOOL:
        return node
    return operation("+" if number >= 0 else "-", node, const(abs(number)))

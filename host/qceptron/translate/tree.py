"""The typed tree that the reader makes of the integer subset, and that the renderers write out."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

# A node's type is one of these, or a record's class. TEST can only be tested, as `count and age`.
INT, BOOL, TEST, NONE = "int", "bool", "test", "None"
WORDS, BYTES, BIG = "Words", "Bytes", "Big"

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
FOLDS: dict[str, Callable[..., int]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "//": operator.floordiv,
    "%": operator.mod, "<<": operator.lshift, ">>": operator.rshift, "&": operator.and_,
    "|": operator.or_, "^": operator.xor, "<": operator.lt, "<=": operator.le, ">": operator.gt,
    ">=": operator.ge, "==": operator.eq, "!=": operator.ne, "not": operator.not_,
    "neg": operator.neg, "abs": abs, "min": min, "max": max,
}  # fmt: skip


@dataclass(frozen=True)
class Node:
    """An expression or a statement.

    kind            args                        what
    const                                       its name, if it has one
    name                                        the local's name
    table                                       the name of a module's array
    field           record                      the field's name
    item            buffer, index
    an operator     its operands                as in `FOLDS`; and, or, or choice
    cast            an address or a buffer
    resize          an int or a Big, as the other
    call            arguments                   a Function
    callback        record, arguments           the name of the field that holds the function
    assign          name or item, value
    if, while       test, one or two blocks
    for             start, stop, step, block    the counter's name
    block           statements
    break, return   any value
    comment                                     its text
    """

    kind: str
    args: "tuple[Node, ...]" = ()
    what: Any = None
    type: Any = NONE
    # Its value, if that is known before it runs: an int, a record or a buffer.
    known: Any = field(default=None, compare=False)
    number: int | None = None

    def walk(self) -> "tuple[Node, ...]":
        return (self, *self._below)

    @cached_property
    def _below(self) -> "tuple[Node, ...]":
        return tuple(node for arg in self.args for node in arg.walk())

    def has(self, *kinds: str) -> bool:
        return any(node.kind in kinds for node in self.walk())

    def names(self) -> list[str]:
        return [node.what for node in self.walk() if node.kind in ("name", "for")]

    def assigned(self) -> list[str]:
        targets = (node.args[0] for node in self.walk() if node.kind == "assign")
        return [target.what for target in targets if target.kind == "name"]

    def writes(self) -> bool:
        """Whether it may change a buffer."""
        return any(
            node.kind == "callback"
            or (node.kind == "call" and node.what.writes)
            or (node.kind == "assign" and node.args[0].kind == "item")
            for node in self.walk()
        )

    def mapped(self, change: "Callable[[Node], Node | None]") -> "Node":
        """From the top down. Where `change` returns None, the node's parts are changed instead."""
        if found := change(self):
            return found
        args = tuple(arg.mapped(change) for arg in self.args)
        return operation(self.kind, *args) if self.kind in FOLDS else replace(self, args=args)

    def renamed(self, names: "dict[str, Node]") -> "Node":
        return self.mapped(lambda node: names.get(node.what) if node.kind == "name" else None)


@dataclass(eq=False)
class Function:
    """A function of the subset, with whatever was known of its arguments folded in."""

    source: Callable[..., Any]
    parameters: tuple[Node, ...]
    returns: str
    body: Node
    writes: bool


def const(number: int, name: str | None = None) -> Node:
    return Node("const", (), name, BOOL if isinstance(number, bool) else INT, number=int(number))


def local(name: str, kind: Any = INT) -> Node:
    return Node("name", (), name, kind)


def block(*statements: Node) -> Node:
    return Node("block", statements)


def assign(target: Node, value: Node) -> Node:
    return Node("assign", (target, value))


def operation(kind: str, *args: Node) -> Node:
    """It keeps its operands even if its number is known, since C shows their names."""
    numbers = [arg.number for arg in args]
    number = None if None in numbers else int(FOLDS[kind](*numbers))
    result = BOOL if kind in (*COMPARISONS, "not") else BIG if args[0].type == BIG else INT
    return Node(kind, args, None, result, number=number)


def is_sure_to_set(statements: tuple[Node, ...], name: str) -> bool:
    """Whether the first of them to mention a local is an assignment that does not read it."""
    first = next(statement for statement in statements if name in statement.names())
    return (
        first.kind == "assign"
        and first.args[0].what == name
        and first.args[0].kind == "name"
        and name not in first.args[1].names()
    )


def without_unused(body: Node) -> Node:
    """Drops the assignments to locals that nothing reads."""
    while True:
        names, assigned = body.names(), body.assigned()
        unused = {name for name in assigned if names.count(name) == assigned.count(name)}
        if not unused:
            return body
        body = body.mapped(lambda node, unused=unused: _kept_of(node, unused))  # type: ignore[misc]


def _kept_of(node: Node, unused: set[str]) -> Node | None:
    if node.kind != "assign" or node.args[0].kind != "name" or node.args[0].what not in unused:
        return None
    value = node.args[1]
    return Node("if", (value, block(), block())) if value.writes() else block()


def statements_of(node: Node) -> tuple[Node, ...]:
    """With the blocks among them opened up."""
    if node.kind != "block":
        return (node,)
    return tuple(statement for part in node.args for statement in statements_of(part))

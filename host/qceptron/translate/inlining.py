"""Flattens a function for viper, in which a call costs as much as fifty lines of arithmetic.

Calls are written in line, and every expression that branches becomes statements. The result has one
new kind of node: a `scope` is a block that `break` can leave.
"""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

from qceptron.translate.tree import (
    BOOL,
    INT,
    NONE,
    Node,
    assign,
    block,
    const,
    local,
    operation,
    statements_of,
)


class Inliner:
    def __init__(self, apart: Collection[Callable[..., Any]]) -> None:
        """The functions in `apart` are still called."""
        self._apart, self._made = apart, 0

    def flattened(self, body: Node) -> Node:
        return self._block(body)

    def _new(self, name: str, kind: Any = INT) -> Node:
        self._made += 1
        return local(f"{name.partition('__')[0]}__{self._made}", kind)

    def _block(self, body: Node) -> Node:
        out: list[Node] = []
        for statement in statements_of(body):
            self._statement(statement, out)
        return block(*out)

    def _statement(self, node: Node, out: list[Node]) -> None:
        match node:
            case Node("assign", (Node("name") as target, value)):
                self._store(target, value, out)
            case Node("if", (test, then, otherwise)):
                test = self._value(test, out)
                out.append(Node("if", (test, self._block(then), self._block(otherwise))))
            case Node("while", (test, body)):
                before: list[Node] = []
                test = self._value(test, before)
                if before:
                    before.append(Node("if", (test, block(), block(Node("break")))))
                out.append(
                    Node("while", (const(1) if before else test, block(*before, self._block(body))))
                )
            case Node("for", (*bounds, body)):
                bounds = [self._simple(bound, out, is_frozen=True) for bound in bounds]
                out.append(replace(node, args=(*bounds, self._block(body))))
            case Node("scope", (body,)):
                out.append(replace(node, args=(self._block(body),)))
            case Node("call") if node.what.source not in self._apart:
                self._call(node, self._new("ignored"), out)
            case Node(kind) if kind != "comment":
                out.append(replace(node, args=tuple(self._value(arg, out) for arg in node.args)))

    def _simple(self, node: Node, out: list[Node], is_frozen: bool = False) -> Node:
        """A value that is cheap to use twice. A frozen one stays the same as locals change."""
        found = self._value(node, out)
        if found.number is not None or found.kind in ("field", "table"):
            return found
        if (found.kind == "name" and not is_frozen) or (
            found.kind == "cast" and found.args[0].kind == "name" and not is_frozen
        ):
            return found
        out.append(assign(kept := self._new("kept", found.type), found))
        return kept

    def _value(self, node: Node, out: list[Node]) -> Node:
        """An expression that does not branch, but for a plain `and` or `or`."""
        if node.number is not None:
            return const(node.number)
        match node:
            case Node("and" | "or" as kind, (left, right)):
                left, before = self._value(left, out), list[Node]()
                right = self._value(right, before)
                if not before:
                    return replace(node, args=(left, right))
                result = self._new("holds", BOOL)
                rest = block(
                    *before,
                    assign(
                        result, right if right.type == BOOL else operation("!=", right, const(0))
                    ),
                )
                settled = block(assign(result, const(kind == "or")))
                out.append(
                    Node("if", (left, *((rest, settled) if kind == "and" else (settled, rest))))
                )
                return result
            case Node("call") if node.what.source in self._apart:
                pass
            case Node("call") if expression := self._expression_of(node, out):
                return self._value(expression, out)
            case Node("call" | "choice" | "min" | "max" | "abs" as kind):
                self._store(result := self._new(kind), node, out)
                return result
        return replace(node, args=tuple(self._value(arg, out) for arg in node.args))

    def _store(self, target: Node, node: Node, out: list[Node]) -> None:
        match node if node.number is None else None:
            case Node("choice", (test, then, otherwise)):
                branches = (block(assign(target, value)) for value in (then, otherwise))
                self._statement(Node("if", (test, *branches)), out)
            case Node("min" | "max" as kind, (first, second)):
                other = self._simple(second, out, is_frozen=second == target)
                self._store(target, first, out)
                is_beyond = operation(">" if kind == "min" else "<", target, other)
                out.append(Node("if", (is_beyond, block(assign(target, other)), block())))
            case Node("abs", (value,)):
                self._store(target, value, out)
                negated = block(assign(target, operation("neg", target)))
                out.append(Node("if", (operation("<", target, const(0)), negated, block())))
            case Node("call") if node.what.source not in self._apart:
                self._call(node, target, out)
            case _ if (value := self._value(node, out)) != target:
                out.append(assign(target, value))

    def _bound(self, call: Node, out: list[Node]) -> Node:
        """The function's body, with its arguments in place and locals of its own."""
        body: Node = call.what.body
        kinds = {node.what: node.type for node in body.walk() if node.kind == "name"}
        names = {
            name: self._new(name, kinds.get(name, INT)) for name in dict.fromkeys(body.names())
        }
        for parameter, argument in zip(call.what.parameters, call.args, strict=True):
            if parameter.what in body.assigned():
                self._store(names[parameter.what], argument, out)
            else:
                names[parameter.what] = self._simple(argument, out)

        def change(node: Node) -> Node | None:
            if node.kind == "for":
                args = tuple(arg.mapped(change) for arg in node.args)
                return replace(node, what=names[node.what].what, args=args)
            return names[node.what] if node.kind == "name" else None

        return body.mapped(change)

    def _expression_of(self, call: Node, out: list[Node]) -> Node | None:
        """The result of a function that only returns at its end."""
        *lines, _ = statements_of(call.what.body)
        if block(*lines).has("return") or _.kind != "return":
            return None
        *lines, last = statements_of(self._bound(call, out))
        out += statements_of(self._block(block(*lines)))
        return last.args[0]

    def _call(self, call: Node, target: Node, out: list[Node]) -> None:
        if call.type != NONE and (result := self._expression_of(call, out)):
            self._store(target, result, out)
            return
        body, is_done = self._bound(call, out), self._new("is_done")

        def leave(node: Node, is_in_loop: bool = False) -> Node | None:
            """`return` becomes `break`, and each loop around it passes that on."""
            if node.kind == "return":
                results = [assign(target, value) for value in node.args]
                return block(*results, *[assign(is_done, const(1))] * is_in_loop, Node("break"))
            if node.kind in ("for", "while") and node.has("return"):
                inner = node.args[-1].mapped(lambda part: leave(part, True))
                passed_on = Node("if", (is_done, block(Node("break")), block()))
                return block(replace(node, args=(*node.args[:-1], inner)), passed_on)
            return None

        if body.has("return"):
            body = Node("scope", (block(assign(is_done, const(0)), body.mapped(leave)),))
        out.append(self._block(body))

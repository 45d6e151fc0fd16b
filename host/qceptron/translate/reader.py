"""Reads a function of the integer subset into a tree, and refuses anything else.

What is known of its records is folded in, and the branches that then cannot run are dropped.
"""

import ast
import inspect
from array import array
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import reduce
from typing import Any

from qceptron.translate.source import SubsetError, comments_in, definition_of, fields_of, type_of
from qceptron.translate.tree import (
    BIG,
    BOOL,
    BYTES,
    COMPARISONS,
    INT,
    NONE,
    TEST,
    WORDS,
    Function,
    Node,
    assign,
    block,
    const,
    local,
    operation,
    statements_of,
    without_unused,
)

_OPERATORS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "//", ast.Mod: "%", ast.LShift: "<<",
    ast.RShift: ">>", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^", ast.Lt: "<", ast.LtE: "<=",
    ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!=",
}  # fmt: skip
_NUMBERS, _BUFFERS = (INT, BOOL), (WORDS, BYTES)
_BIG_OPERATORS = ("+", "-", "*", "//", "<<", "abs", "min", "max", *COMPARISONS)
_LARGEST = 2**30 - 1


class Reader:
    """Reads each function once for each set of known arguments."""

    def __init__(self, known: Mapping[str, Any] | None = None) -> None:
        """`known` has values by their text: for constants, items, and all records of a type."""
        self.known = known or {}
        self._functions: dict[tuple[object, ...], Function | None] = {}
        # The name under which each known record was first met. Its constants are named after it.
        self.labels: dict[int, str] = {}

    def read(self, source: Callable[..., Any], *known: Any) -> Function:
        """`known` has a record, a buffer or None for each of the first parameters.

        A record may be any object with some of the fields.
        """
        known += (None,) * (source.__code__.co_argcount - len(known))
        key = (source, *map(id, known))
        if key not in self._functions:
            self._functions[key] = None
            self._functions[key] = _Body(self, source, known).function()
        function = self._functions[key]
        if not function:
            raise RecursionError
        return function


class _Body:
    def __init__(self, reader: Reader, source: Callable[..., Any], known: tuple[Any, ...]) -> None:
        self._reader, self._source, self._known = reader, source, known
        self._node = definition_of(source)
        self._comments = comments_in(source.__code__.co_filename)
        self._locals: dict[str, Node] = {}
        self._counters: set[str] = set()
        self._stores = [
            node.id
            for node in ast.walk(self._node)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        ]
        self._returns = type_of(self._node.returns, source.__globals__)

    def function(self) -> Function:
        node, given = self._node, self._node.args
        if given.defaults or given.vararg or given.kwarg or given.kwonlyargs or given.posonlyargs:
            raise self._refusal(node, "a function has only plain parameters")
        if self._returns not in (*_NUMBERS, BIG, NONE):
            raise self._refusal(node, "a function is declared to return a number or None")
        for parameter, known in zip(given.args, self._known, strict=True):
            kind = type_of(parameter.annotation, self._source.__globals__)
            if kind in (None, NONE) or isinstance(kind, tuple):
                raise self._refusal(parameter, f"{parameter.arg} needs one of the subset's types")
            known = self._known_of(kind) if known is None else known
            self._locals[parameter.arg] = replace(local(parameter.arg, kind), known=known)
            self._reader.labels.setdefault(id(known), parameter.arg)
        parameters = tuple(self._locals.values())
        body = self._block(node.body[ast.get_docstring(node) is not None :])
        if self._returns != NONE and not _leaves(body):
            raise self._refusal(node, "it may end without a result")
        return Function(
            self._source, parameters, self._returns, without_unused(body), body.writes()
        )

    def _known_of(self, kind: Any) -> Any:
        return self._reader.known.get(kind.__name__) if inspect.isclass(kind) else None

    def _refusal(self, node: Any, why: str = "") -> SubsetError:
        why = why or f"`{ast.unparse(node).splitlines()[0]}` is not in the integer subset"
        return SubsetError(f"{self._source.__code__.co_filename}:{node.lineno}: {why}")

    def _block(self, lines: list[ast.stmt]) -> Node:
        statements: list[Node] = []
        for line in lines:
            found = statements_of(self._statement(line))
            first = line.lineno
            while self._comments.get(first - 1, ("", False))[1]:
                first -= 1
            texts = [
                self._comments[at][0]
                for at in range(first, line.lineno + 1)
                if at in self._comments
            ]
            statements += [Node("comment", (), " ".join(texts))] * bool(texts and found)
            statements += found
            if _leaves(block(*found), "break"):
                break
        return block(*statements)

    def _statement(self, line: ast.stmt) -> Node:
        match line:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
                return self._assign_several(targets, values)
            case ast.Assign([target], value):
                return self._assign(target, self._expression(value, may_write=True))
            case ast.AugAssign(target, operator, value):
                total = ast.copy_location(ast.BinOp(target, operator, value), line)
                return self._assign(target, self._expression(total))
            case ast.If(test, then, otherwise):
                condition = self._test(test)
                if condition.number is not None:
                    return self._block(then if condition.number else otherwise)
                return Node("if", (condition, self._block(then), self._block(otherwise)))
            case ast.While(test, body, []):
                return Node("while", (self._test(test), self._block(body)))
            case ast.For(ast.Name(name), ast.Call(ast.Name("range"), bounds, []), body, []):
                return self._for(line, name, [self._number(bound) for bound in bounds], body)
            case ast.Break():
                return Node("break")
            case ast.Return(None) if self._returns == NONE:
                return Node("return")
            case ast.Return(ast.expr() as value) if self._returns != NONE:
                return Node("return", (self._as(self._returns, value, may_write=True),))
            case ast.Expr(ast.Call() as call):
                found = self._expression(call, may_write=True)
                return found if found.writes() else block()
            # Native code cannot be interrupted, so it has no use for a handler.
            case ast.Try(body, [] | [ast.ExceptHandler(ast.Name("KeyboardInterrupt"))], [], last):
                if not (tried := self._block(body)).has("return", "break"):
                    return block(tried, self._block(last))
        raise self._refusal(line)

    def _for(self, line: ast.stmt, name: str, bounds: list[Node], lines: list[ast.stmt]) -> Node:
        if name in self._locals or not 1 <= len(bounds) <= 3:
            raise self._refusal(line, f"a loop has a counter of its own, and {name} is in use")
        start, stop, step = (
            [const(0)] * (len(bounds) == 1) + bounds + [const(1)] * (len(bounds) < 3)
        )
        if step.number is not None and step.number <= 0:
            raise self._refusal(line, "a loop counts upwards")
        if start.number is not None and stop.number is not None and stop.number <= start.number:
            return block()
        self._locals[name] = local(name)
        self._counters.add(name)
        body = self._block(lines)
        del self._locals[name]
        return Node("for", (start, stop, step, body), name)

    def _assign_several(self, targets: list[ast.expr], given: list[ast.expr]) -> Node:
        """They are set one by one, so none may change what a later one reads."""
        values, done = [self._expression(value) for value in given], list[Node]()
        for target, value in zip(targets, values, strict=True):
            for statement in statements_of(self._assign(target, value)):
                place = statement.args[0]
                read = [*value.walk(), *(place.args[1].walk() if place.args else ())]
                if any(_may_change(earlier.args[0], node) for earlier in done for node in read):
                    raise self._refusal(target, "this reads what the same line sets: use two lines")
                done.append(statement)
        return block(*done)

    def _assign(self, target: ast.expr, value: Node) -> Node:
        if isinstance(target, ast.Subscript):
            place = self._expression(target)
            if place.args[0].kind == "table" or value.type not in _NUMBERS:
                raise self._refusal(
                    target, "only a number can be stored, and only in Words or Bytes"
                )
            if value.writes() and place.args[1].has("item", "call"):
                raise self._refusal(
                    target, "this call could change the index: keep that in a local"
                )
            return assign(place, value)
        if not isinstance(target, ast.Name):
            raise self._refusal(target, "only a local or an item of a buffer can be set")
        name = target.id
        is_new = name not in self._locals and self._stores.count(name) == 1
        if is_new and (value.number is not None or value.kind in ("field", "table")):
            self._locals[name] = value  # another name for what never changes
            return block()
        if is_new and value.kind == "cast":
            self._locals[name] = replace(local(name, value.type), known=value.known)
        elif value.type not in (*_NUMBERS, BIG) or name in self._counters:
            raise self._refusal(target, f"{name} cannot be set to this")
        variable = self._locals.setdefault(name, local(name, value.type))
        if variable.type != value.type and (variable.type, value.type) != (INT, BOOL):
            raise self._refusal(target, f"{name} has another type")
        return assign(variable, value)

    def _as(self, wanted: Any, node: ast.expr, may_write: bool = False) -> Node:
        found = self._expression(node, may_write)
        accepted = {INT: _NUMBERS, TEST: (*_NUMBERS, TEST)}
        is_record = inspect.isclass(wanted) and inspect.isclass(found.type)
        if not (
            issubclass(found.type, wanted)
            if is_record
            else found.type in accepted.get(wanted, [wanted])
        ):
            raise self._refusal(node, f"`{ast.unparse(node)}` is not of the type {wanted}")
        return found

    def _number(self, node: ast.expr) -> Node:
        return self._as(INT, node)

    def _test(self, node: ast.expr, may_write: bool = True) -> Node:
        return self._as(TEST, node, may_write)

    def _expression(self, node: ast.expr, may_write: bool = False) -> Node:
        """Only an outermost call may write, since C works out operands in any order."""
        match node:
            case ast.Constant(int(number)):
                found = const(number)
            case ast.Name(name) if name in self._locals:
                found = self._locals[name]
            case ast.Name(name) if name in self._stores:
                raise self._refusal(node, f"{name} is read where it may not be set")
            case ast.Name(name) | ast.Attribute(attr=name) if (
                value := self._global(node)
            ) is not None:
                found = self._constant(node, name, value)
            case ast.Attribute(record, name):
                found = self._field(node, self._expression(record), name)
            case ast.Subscript(ctx=ast.Load()) if (text := ast.unparse(node)) in self._reader.known:
                found = const(self._reader.known[text])
            case ast.Subscript(buffer, index) if (of := self._expression(buffer)).type in _BUFFERS:
                found = Node("item", (of, self._number(index)), None, INT)
            case ast.Call(ast.Name("cast"), [named, value], []):
                wanted = type_of(named, self._source.__globals__)
                found = Node(
                    "cast", (self._expression(value),), None, wanted, self._known_of(wanted)
                )
                self._reader.labels.setdefault(id(found.known), "record")
            case ast.BinOp(left, kind, right) | ast.Compare(left, [kind], [right]) if (
                type(kind) in _OPERATORS
            ):
                found = self._operation(node, _OPERATORS[type(kind)], [left, right])
            case ast.UnaryOp(ast.USub(), operand):
                found = operation("neg", self._number(operand))
            case ast.UnaryOp(ast.Not(), operand):
                found = operation("not", self._test(operand, may_write))
            case ast.BoolOp(kind, operands):
                found = self._logic(
                    "and" if isinstance(kind, ast.And) else "or", operands, may_write
                )
            case ast.IfExp(test, then, otherwise):
                found = self._test(test, False)
                if found.number is not None:
                    return self._alike([then if found.number else otherwise])[0]
                results = self._alike([then, otherwise])
                found = Node(
                    "choice", (found, *results), None, BIG if results[0].type == BIG else INT
                )
            case ast.Call(ast.Name("Big" | "int" as wanted), [value], []):
                given = self._as(INT if wanted == BIG else BIG, value)
                found = Node("resize", (given,), None, wanted)
            case ast.Call(callee, arguments, []):
                found = self._call(node, callee, arguments)
                if found.writes() and not may_write:
                    raise self._refusal(node, "a call that changes a buffer must stand by itself")
            case _:
                raise self._refusal(node)
        if found.number is not None and not -_LARGEST - 1 <= found.number <= _LARGEST:
            raise self._refusal(node, f"{found.number} is beyond ±2^30")
        return found

    def _alike(self, operands: list[ast.expr]) -> list[Node]:
        """Numbers, which are all Big if one is."""
        found = [self._expression(operand) for operand in operands]
        for operand, one in zip(operands, found, strict=True):
            if one.type not in (*_NUMBERS, BIG):
                raise self._refusal(operand, f"`{ast.unparse(operand)}` is not of the type int")
        if all(one.type != BIG for one in found):
            return found
        return [one if one.type == BIG else Node("resize", (one,), None, BIG) for one in found]

    def _operation(self, node: ast.expr, kind: str, operands: list[ast.expr]) -> Node:
        found = self._alike(operands)
        if found[0].type == BIG and kind not in _BIG_OPERATORS:
            raise self._refusal(node, f"a Big has no `{kind}`")
        return operation(kind, *found)

    def _logic(self, kind: str, operands: list[ast.expr], may_write: bool) -> Node:
        left = self._test(operands[0], may_write)
        if len(operands) == 1 or (left.number is not None and bool(left.number) == (kind == "or")):
            return left
        right = self._logic(kind, operands[1:], may_write)
        if left.number is not None:
            return right
        return Node(kind, (left, right), None, BOOL if left.type == right.type == BOOL else TEST)

    def _global(self, node: ast.expr) -> Any:
        match node:
            case ast.Name(name) if name not in self._locals:
                return self._source.__globals__.get(name)
            case ast.Attribute(module, name) if inspect.ismodule(found := self._global(module)):
                return getattr(found, name, None)
        return None

    def _constant(self, node: ast.expr, name: str, value: Any) -> Node:
        if isinstance(value, int) and name.isupper():
            return const(self._reader.known.get(name, value), name)
        if isinstance(value, array) and value.typecode == "i" and name.isupper():
            return Node("table", (), name, WORDS, value)
        raise self._refusal(node, f"{name} is neither a constant int nor a constant array('i')")

    def _field(self, node: ast.expr, record: Node, name: str) -> Node:
        kind = None if isinstance(record.type, str | tuple) else fields_of(record.type).get(name)
        if not kind:
            raise self._refusal(node, f"`{ast.unparse(node)}` is not a declared field of a record")
        known, labels = getattr(record.known, name, None), self._reader.labels
        known = self._known_of(kind) if known is None else known
        if kind in _NUMBERS and known is not None:
            return const(int(known), f"{labels[id(record.known)]}_{name}".upper())
        labels.setdefault(id(known), name)
        return Node("field", (record,), name, kind, known)

    def _call(self, node: ast.expr, callee: ast.expr, given: list[ast.expr]) -> Node:
        source = self._global(callee)
        match callee, given:
            case (ast.Name("min" | "max" as kind), [_, _]) | (ast.Name("abs" as kind), [_]) if (
                not source
            ):
                return self._operation(node, kind, given)
            case ast.Attribute(), _ if not source:
                holder = self._expression(callee)
                if isinstance(holder.known, tuple):
                    return self._one_of(node, holder, given)
                if isinstance(holder.type, tuple) and not inspect.isfunction(holder.known):
                    arguments = (holder.args[0], *map(self._expression, given))
                    return Node("callback", arguments, holder.what, holder.type[0])
                source = holder.known
        return self._call_of(node, source, given)

    def _one_of(self, node: ast.expr, holder: Node, given: list[ast.expr]) -> Node:
        """A callback that is known as a field's name, and a function for each of its values."""
        name, sources = holder.known
        chooser, found = self._field(node, holder.args[0], name), block()
        for source in dict.fromkeys(sources.values()):
            tests = [operation("==", chooser, const(n)) for n in sources if sources[n] is source]
            test = reduce(lambda left, right: Node("or", (left, right), None, BOOL), tests)
            call = block(self._call_of(node, source, given))
            found = block(Node("if", (test, call, found))) if found.args else call
        return found

    def _call_of(self, node: ast.expr, source: Any, given: list[ast.expr]) -> Node:
        if not inspect.isfunction(source) or source.__code__.co_argcount != len(given):
            raise self._refusal(node)
        kinds = [type_of(p.annotation, source.__globals__) for p in definition_of(source).args.args]
        if not all(kinds):
            self._reader.read(source)  # which says where a type is missing
        values = [self._as(kind, value) for kind, value in zip(kinds, given, strict=True)]
        try:
            function = self._reader.read(source, *(value.known for value in values))
        except RecursionError:
            raise self._refusal(node, "a function may not call itself") from None
        return Node("call", tuple(values), function, function.returns)


def _leaves(body: Node, *other_ways: str) -> bool:
    """Whether it is sure to end in a `return`."""
    last = body.args[-1] if body.args else body
    if last.kind == "if":
        return all(_leaves(branch, *other_ways) for branch in last.args[1:])
    return last.kind in ("return", *other_ways)


def _may_change(place: Node, read: Node) -> bool:
    if place.kind == "name":
        return read == place
    if read.kind == "item" and read.args[0] == place.args[0]:
        first, second = place.args[1].number, read.args[1].number
        return first is None or second is None or first == second
    return read.kind in ("item", "call")  # two buffers may be views of the same words

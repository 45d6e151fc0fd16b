"""Translates a stage from plain Python into the idioms that _kernels/viper.py explains.

A stage may use whole numbers, `if`, `for`, `while`, `len`, `min`, `max`, `abs`, and calls of
functions like itself, which are written in line. A parameter of type `Words` or `Naturals` is read
as 32-bit words, with no check of bounds. One of type `int` is a machine word, and any other stays a
Python object.

A local that is named after such a buffer, as `work_end` is after `work`, is a cursor: an index that
is kept as an address. It may be set, moved, compared with another, and used as an index.

Viper gives registers only to a function's first two parameters. If those are a buffer and an `int`,
their registers go to the cursor whose name ends in `_at`, and to the local named `value`.
"""

import ast
import copy
import inspect
import re
from collections.abc import Callable
from typing import Any

from qceptron_core.rules import schedule as steps

# This runs once in thousands of steps, so it stays bytecode, which is far smaller.
CALLED = steps.end_period.__name__
_SIGNED = " << spare >> spare"
_WORDS = "'Words'"
_BUFFERS = (_WORDS, "'Naturals'")
_WORD_SHIFTS = {"ptr32": 2, "ptr16": 1}


def _parsed(text: str) -> list[ast.stmt]:
    return ast.parse(text).body


def _definition(function: Callable[..., Any]) -> ast.FunctionDef:
    [node] = _parsed(inspect.getsource(function))
    assert isinstance(node, ast.FunctionDef)
    node.body = node.body[ast.get_docstring(node) is not None :]
    return node


def _hints_of(node: ast.FunctionDef) -> dict[str, str]:
    return {arg.arg: ast.unparse(arg.annotation or arg) for arg in node.args.args}


def _locals_of(node: ast.FunctionDef) -> set[str]:
    names = (name for name in ast.walk(node) if isinstance(name, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


class Stage:
    """Translates one function. Expressions come back as text, and may add lines before them."""

    def __init__(self, function: Callable[..., Any], shared: dict[str, str]) -> None:
        self._shared, self._lines, self._depth, self._results = shared, list[str](), 1, 0
        self._pointers: dict[str, str] = {}
        self._globals, self._names = function.__globals__, dict[str, str]()
        self._node = _definition(function)
        self._hints = _hints_of(self._node)
        kinds = [*self._hints.values(), "", ""]
        self._has_registers = kinds[0] in _BUFFERS and kinds[1] == "int"
        self._names = self._in_registers(self._node)

    def text(self) -> str:
        node = self._node
        self._block(node.body, None)
        self._lines = _without_copies(self._lines)
        setup = [f"{name}_items = {kind}({name})" for name, kind in self._pointers.items()]
        # What the first line unpacks may be among the buffers.
        unpacked = [self._lines.pop(0)] if _unpacks(node.body[0]) else []
        if any("spare" in line for line in self._lines):
            setup += ["spare = 0x10000", "spare = spare << 16 >> 27"]
        parameters = [name + ": int" * (hint == "int") for name, hint in self._hints.items()]
        if self._has_registers:
            buffer, number, *_ = self._hints
            parameters[:2] = "at: ptr32", "value: int"
            setup = [f"{number} = value", *(s.replace(f"ptr32({buffer})", "at") for s in setup)]
        result = f" -> {ast.unparse(node.returns or node)}".removesuffix(" -> None")
        head = ["@micropython.viper", f"def {node.name}({', '.join(parameters)}){result}:"]
        return "\n".join([*head, *unpacked, *("    " + line for line in setup), *self._lines])

    def _add(self, line: str) -> None:
        self._lines.append("    " * self._depth + line)

    def _under(self, line: str, body: list[ast.stmt], result: str | None) -> None:
        self._add(line)
        self._depth += 1
        self._block(body, result)
        self._depth -= 1

    def _block(self, body: list[ast.stmt], result: str | None) -> None:
        """In a function that is written in line, `return` sets `result`."""
        for at, node in enumerate(body):
            match node:
                case ast.If(test, then, otherwise):
                    leaves = result is not None and isinstance(then[-1], ast.Return)
                    self._under(f"if {self._value(test)}:", then, result)
                    if otherwise := otherwise + body[at + 1 :] * leaves:
                        self._under("else:", otherwise, result)
                    if leaves:
                        return
                case ast.For(target, over, loop):
                    self._under(f"for {self._value(target)} in {self._value(over)}:", loop, None)
                case ast.While(test, loop):
                    self._under(f"while {self._value(test)}:", loop, None)
                case ast.Assign([ast.Name(name)], value) if buffer := self._buffer_of(name):
                    address = self._address(value, buffer)
                    self._add(f"{self._names.get(name, name)} = ptr32({address})")
                case ast.Assign([target], value) if self._is_word(target):
                    text = self._low_word(value)
                    stored = f"int({text})" if text.isidentifier() else text  # it may be an object
                    self._add(f"{self._place(target)} = {stored}")
                case ast.Assign(targets, value):
                    text = self._value(value)
                    for target in targets:
                        self._add(f"{self._place(target)} = {text}")
                case ast.AugAssign(target, operator, value):
                    self._block([ast.Assign([target], ast.BinOp(target, operator, value))], result)
                case ast.Return(value):
                    text = self._value(value) if value else ""
                    if result:
                        self._add(f"{result} = {text}" if value else "pass")
                    else:
                        self._add(f"return {text}")
                case ast.Expr(ast.Call() as call):
                    if "(" in (text := self._value(call)):  # unless it was written in line
                        self._add(text)
                case _:
                    raise SyntaxError(f"a stage cannot hold: {ast.unparse(node)}")

    def _is_word(self, node: ast.expr) -> bool:
        name = ast.unparse(node.value) if isinstance(node, ast.Subscript) else ""
        return name.isupper() or self._hints.get(name) in _BUFFERS

    def _place(self, node: ast.expr) -> str:
        if not self._is_word(node):
            return self._value(node)
        assert isinstance(node, ast.Subscript)
        name = self._value(node.value)
        table = self._globals.get(name)
        kind = self._pointers.setdefault(name, "ptr32" if table is None else "ptr16")
        match node.slice:
            case ast.Name(cursor) if self._buffer_of(cursor):
                return f"{self._names.get(cursor, cursor)}[0]"
            case ast.BinOp(ast.Name(cursor), ast.Add(), ast.Constant(int(step))) if self._buffer_of(
                cursor
            ):
                return f"{self._names.get(cursor, cursor)}[{step}]"
            case index if _is_constant(index):
                return f"{name}_items[{self._value(index)}]"
        offset = f"{self._operand(node.slice)} << {_WORD_SHIFTS[kind]}"
        return f"{kind}(({offset}) + int({name}_items))[0]"

    def _buffer_of(self, name: str) -> str | None:
        """The buffer that a cursor is named after. None if this is no cursor."""
        buffer, _, rest = name.partition("_")
        return buffer if rest and self._hints.get(buffer) in _BUFFERS else None

    def _address(self, node: ast.expr, buffer: str) -> str:
        match node:
            case ast.Name(name) if self._buffer_of(name):
                return f"int({self._names.get(name, name)})"
            case ast.BinOp(ast.Name(name) as cursor, ast.Add() | ast.Sub(), step) if (
                self._buffer_of(name)
            ):
                sign = "+" if isinstance(node.op, ast.Add) else "-"
                return f"{self._address(cursor, buffer)} {sign} ({self._operand(step)} << 2)"
        buffer = self._names.get(buffer, buffer)
        self._pointers[buffer] = "ptr32"
        return f"({self._operand(node)} << 2) + int({buffer}_items)"

    def _low_word(self, node: ast.expr) -> str:
        """A value of which only the low 32 bits count, so that its loads need no sign."""
        match node:
            case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() as operator, right):
                first, second = (ast.Name(f"({self._low_word(side)})") for side in (left, right))
                return ast.unparse(ast.BinOp(first, operator, second))
        return self._place(node)

    def _in_registers(self, node: ast.FunctionDef) -> dict[str, str]:
        own = _locals_of(node) - _hints_of(node).keys() if self._has_registers else set()
        names = {name: "at" for name in own if name.endswith("_at")}
        names |= {name: name for name in own & {"value"}}
        taken = [*names.values(), *{"at", "value"}.intersection(self._names.values())]
        if len(set(taken)) < len(taken) or "at" in own:
            raise SyntaxError(f"{node.name} needs a register twice: rename a local")
        return names

    def _operand(self, node: ast.expr) -> str:
        return f"({self._value(node)})"

    def _value(self, node: ast.expr) -> str:
        match node:
            case ast.Compare(ast.Name(name) as left, [ast.NotEq() | ast.Lt() as test], [right]) if (
                self._buffer_of(name)
            ):
                first, second = (self._address(side, "") for side in (left, right))
                return (
                    f"{second} - {first}"
                    if isinstance(test, ast.NotEq)
                    else f"{first} - {second} >> 31"
                )
            case ast.Name(name) if self._buffer_of(name):
                raise SyntaxError(f"the cursor {name} is used as a number")
            case ast.Name(name) if name in self._names:
                return self._names[name]
            case ast.Name(name) if name.isupper() and name in self._globals:
                value = self._globals[name]
                if isinstance(value, int):
                    self._shared[name] = f"const({'0 - ' * (value < 0)}{abs(value)})"
                else:
                    self._shared[name] = repr(value)
                return name
            case ast.Subscript(ast.Name(name), index) if self._is_word(node):
                # Named words are counts and places. Only a number of fraction bits can be negative.
                is_signed = not _is_constant(index) or ast.unparse(index).endswith("_FRAC")
                return self._place(node) + _SIGNED * (is_signed and self._hints.get(name) == _WORDS)
            case ast.UnaryOp(ast.USub(), operand):
                return f"0 - {self._operand(operand)}"
            case ast.IfExp(test, then, otherwise):
                result = self._new_result("chosen")
                self._block([ast.If(test, [ast.Return(then)], [ast.Return(otherwise)])], result)
                return result
            case ast.Call(ast.Name("len"), [given]):
                return f"int(len({self._value(given)}))"
            case ast.Call(ast.Name("abs"), [given]):
                result = self._new_result("size")
                self._add(f"{result} = {self._value(given)}")
                self._add(f"if {result} >> 31: {result} = 0 - {result}")
                return result
            case ast.Call(ast.Name("min" | "max" as name), [first, second]):
                result = self._new_result(name)
                self._add(f"{result} = {self._value(first)}")
                if not (other := self._value(second)).isalnum() and not other.isidentifier():
                    text, other = other, self._new_result("other")
                    self._add(f"{other} = {text}")
                beyond = ">" if name == "min" else "<"
                self._add(f"if {result} {beyond} {other}: {result} = {other}")
                return result
            case ast.Call(ast.Name(name), arguments) if name in self._globals.keys() - {CALLED}:
                return self._in_line(self._globals[name], arguments)
        return self._with_operands(node)

    def _with_operands(self, node: ast.expr) -> str:
        def operand(child: Any) -> Any:
            return ast.Name(self._operand(child)) if isinstance(child, ast.expr) else child

        node, before = copy.copy(node), len(self._lines)
        for field, child in ast.iter_fields(node):
            is_list = isinstance(child, list)
            setattr(node, field, [*map(operand, child)] if is_list else operand(child))
        if isinstance(node, ast.BoolOp) and len(self._lines) > before:
            raise SyntaxError(f"`and` and `or` cannot hold a call: {ast.unparse(node)}")
        return ast.unparse(node)

    def _new_result(self, name: str) -> str:
        self._results += 1
        return f"{name.strip('_')}_{self._results}"

    def _in_line(self, function: Callable[..., Any], arguments: list[ast.expr]) -> str:
        node, result = _definition(function), self._new_result(function.__name__)
        names = {name: f"{function.__name__.strip('_')}_{name}" for name in _locals_of(node)}
        names |= self._in_registers(node)
        for parameter, argument in zip(node.args.args, arguments, strict=True):
            text, name = self._value(argument), parameter.arg
            if name in names or not text.isidentifier():
                local = names.setdefault(name, f"{function.__name__.strip('_')}_{name}")
                self._add(f"{local} = {text}")
            else:
                names[name] = text
        outer = self._globals, self._names, self._hints
        self._globals, self._names, self._hints = function.__globals__, names, _hints_of(node)
        self._block(node.body, result)
        self._globals, self._names, self._hints = outer
        return result


def _without_copies(lines: list[str]) -> list[str]:
    """Where a result is only copied to a variable, build it in that variable: viper will not."""
    for at, line in enumerate(lines):
        if not (found := re.fullmatch(r" *(\w+) = \(*(\w+_\d+)\)*", line)):
            continue
        variable, result = (re.compile(rf"\b{name}\b") for name in found.groups())
        uses = [number for number, text in enumerate(lines) if result.search(text)]
        # The variable's old value may be read only until the result is first set.
        later = lines[uses[0] + 1 : at]
        if uses[-1] == at and not any(variable.search(text) for text in later):
            renamed = (result.sub(found[1], text) for text in lines)
            return _without_copies([t for t in renamed if not re.fullmatch(r" *(\w+) = \1", t)])
    return lines


def _unpacks(node: ast.stmt) -> bool:
    return isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Tuple)


def _is_constant(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and node.id.isupper()

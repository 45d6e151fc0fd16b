"""Writes the default rules' stages out for the viper emitter, from their plain Python.

python tools/generate_viper.py

So each stage is written once. A stage may use whole numbers, `if`, `for` over a `range`, `len`,
`min`, `max`, `abs`, and calls of functions like itself, which are written in line. A parameter of
type `Words` is read as 32-bit words, with no check of bounds. One of type `int` is a machine word,
and any other stays a Python object. The result follows the idioms that _kernels/viper.py explains.
"""

import ast
import copy
import inspect
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from qceptron_core import decision, regression, steps
from qceptron_core._kernels import copies_portable as copies
from qceptron_core._kernels import logistic_step
from qceptron_core._kernels import memory_portable as memory
from qceptron_core.rules import delta

KERNELS = Path(__file__).resolve().parents[1] / "shared/qceptron_core/_kernels"
# Each module to write, with the functions that it holds.
MODULES: dict[str, tuple[Callable[..., Any], ...]] = {
    "classes_viper": (logistic_step.whole_step, decision.answer),
    "values_viper": (delta.find_errors, regression.answer),
    "perform_viper": (steps.perform,),
    "copies_viper": (copies.learn_each, copies.copy_whole, copies.copy_real),
    "memory_viper": (memory.keep, memory.rehearse),
}
# This runs once in thousands of steps, so it stays bytecode, which is far smaller.
_CALLED = steps.end_period.__name__
_SIGNED = " << spare >> spare"
_WORDS = "'Words'"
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


class _Stage:
    """Translates one function. Expressions come back as text, and may add lines before them."""

    def __init__(self, function: Callable[..., Any], shared: dict[str, str]) -> None:
        self._shared, self._lines, self._depth, self._results = shared, list[str](), 1, 0
        self._pointers: dict[str, str] = {}
        self._globals, self._names = function.__globals__, dict[str, str]()
        self._node = _definition(function)
        self._hints = _hints_of(self._node)

    def text(self) -> str:
        node = self._node
        self._block(node.body, None)
        self._lines = _without_copies(self._lines)
        setup = [f"{name}_items = {kind}({name})" for name, kind in self._pointers.items()]
        # What the first line unpacks may be among the buffers.
        unpacked = [self._lines.pop(0)] if _unpacks(node.body[0]) else []
        if any("spare" in line for line in self._lines):
            setup += ["spare = 0x10000", "spare = spare << 16 >> 27"]
        parameters = ", ".join(n + ": int" * (hint == "int") for n, hint in self._hints.items())
        result = f" -> {ast.unparse(node.returns or node)}".removesuffix(" -> None")
        head = ["@micropython.viper", f"def {node.name}({parameters}){result}:"]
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
                case ast.Assign(targets, value):
                    text = self._value(value)
                    for target in targets:
                        stored = _stored(text) if self._is_word(target) else text
                        self._add(f"{self._place(target)} = {stored}")
                case ast.AugAssign(target, operator, value):
                    text = self._value(ast.BinOp(target, operator, value))
                    self._add(f"{self._place(target)} = {text}")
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
        return name.isupper() or self._hints.get(name) == _WORDS

    def _place(self, node: ast.expr) -> str:
        if not self._is_word(node):
            return self._value(node)
        assert isinstance(node, ast.Subscript)
        name = self._value(node.value)
        table = self._globals.get(name)
        kind = self._pointers.setdefault(name, "ptr32" if table is None else "ptr16")
        if _is_constant(node.slice):
            return f"{name}_items[{self._value(node.slice)}]"
        offset = f"{self._operand(node.slice)} << {_WORD_SHIFTS[kind]}"
        return f"{kind}(({offset}) + int({name}_items))[0]"

    def _operand(self, node: ast.expr) -> str:
        return f"({self._value(node)})"

    def _value(self, node: ast.expr) -> str:
        match node:
            case ast.Name(name) if name in self._names:
                return self._names[name]
            case ast.Name(name) if name.isupper():
                value = self._globals[name]
                if isinstance(value, int):
                    self._shared[name] = f"const({'0 - ' * (value < 0)}{abs(value)})"
                else:
                    self._shared[name] = repr(value)
                return name
            case ast.Subscript(ast.Name(name), index) if self._is_word(node):
                # Named words are counts and places. Only a number of fraction bits can be negative.
                is_signed = not _is_constant(index) or ast.unparse(index).endswith("_FRAC")
                return self._place(node) + _SIGNED * (is_signed and name.islower())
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
            case ast.Call(ast.Name(name), arguments) if name in self._globals.keys() - {_CALLED}:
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
        names = {
            name.id: f"{function.__name__.strip('_')}_{name.id}"
            for name in ast.walk(node)
            if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store)
        }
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


def _stored(text: str) -> str:
    """A word takes a machine integer, and drops any sign that was restored for it."""
    return f"int({text})" if text.isidentifier() else text.removesuffix(_SIGNED)


def _unpacks(node: ast.stmt) -> bool:
    return isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Tuple)


def _is_constant(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and node.id.isupper()


def generated(module: str) -> str:
    shared: dict[str, str] = {}
    stages = []
    for function in MODULES[module]:
        # Parsing drops the brackets that are not needed.
        code = ast.unparse(ast.parse(_Stage(function, shared).text()))
        stages.append(f"# From {function.__module__}\n{code}")
    imports = [f"from {steps.__name__} import {_CALLED}"] * any(_CALLED in text for text in stages)
    lines = [
        '"""Generated by tools/generate_viper.py. Change the sources named below, and run that."""',
        "# mypy: ignore-errors",
        *["from array import array"] * any("array(" in value for value in shared.values()),
        "\nimport micropython" + "\nfrom micropython import const" * bool(shared) + "\n",
        *imports,
        *(f"{name} = {value}" for name, value in shared.items()),
        *stages,
    ]
    command = [sys.executable, "-m", "ruff", "format", "--stdin-filename", f"{KERNELS}/{module}.py"]
    return subprocess.check_output(command, input="\n".join(lines), text=True)


if __name__ == "__main__":
    for each in MODULES:
        (KERNELS / f"{each}.py").write_text(generated(each))

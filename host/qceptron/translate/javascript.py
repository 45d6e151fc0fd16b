"""Writes functions of the integer subset as JavaScript. A record is an object, and a buffer a view.

Every value lies within ±2^30, so JavaScript's doubles hold it and its 32-bit shifts lose nothing.
Only its / and % differ from Python's, as they do not round down.
"""

import json
from collections.abc import Mapping
from typing import Any

from qceptron.translate.c import address_of
from qceptron.translate.folding import functions_under
from qceptron.translate.source import SubsetError, fields_of
from qceptron.translate.tree import BIG, BOOL, BYTES, INT, WORDS, Function, Node, statements_of
from qceptron_core.hints import Words
from qceptron_core.integers import Record

_FORMS = {
    "item": "{}[{}]", "//": "Math.floor({} / {})", "%": "$modulo({}, {})", "abs": "Math.abs({})",
    "min": "Math.min({}, {})", "max": "Math.max({}, {})", "neg": "-{}", "not": "!{}",
    "and": "{} && {}", "or": "{} || {}", "choice": "{} ? {} : {}",
}  # fmt: skip
_UNBRACKETED = ("name", "table", "field", "item", "call", "//", "%", "abs", "min", "max")
_MODULO = "const $modulo = (a, b) => ((a % b) + b) % b;"
# The words that Python allows as names, and JavaScript does not.
_RESERVED = (
    "arguments", "case", "catch", "const", "debugger", "default", "delete", "do", "enum", "eval",
    "export", "extends", "false", "function", "implements", "instanceof", "interface", "let", "new",
    "null", "package", "private", "protected", "public", "static", "super", "switch", "this",
    "throw", "true", "typeof", "var", "void",
)  # fmt: skip


def javascript_of(roots: Mapping[str, Function]) -> str:
    """An expression for an object that has these functions, under these names."""
    calls = (Node("call", (), function) for function in roots.values())
    writer = _Writer()
    lines = [line for function in functions_under(*calls) for line in writer.definition(function)]
    tables = [f"const {name} = {json.dumps(items)};" for items, name in writer.tables.items()]
    members = ", ".join(f"{name}: {writer.names[function]}" for name, function in roots.items())
    body = [_MODULO, *tables, *lines, f"return {{ {members} }};"]
    return "\n".join(_braced("(() =>", body)) + ")()"


def record_of(record: Record, words: Words) -> str:
    """An expression for a record, given an Int32Array `words`. A buffer outside it is copied."""
    declared: type = type(record)
    fields = []
    for name, kind in fields_of(declared).items():
        value: Any = getattr(record, name, None)
        if isinstance(value, Record):
            fields.append(f"{name}: {record_of(value, words)}")
        elif value is not None and kind in (INT, BOOL):
            fields.append(f"{name}: {int(value)}")
        elif value is not None and kind == BYTES:
            fields.append(f"{name}: Uint8Array.from({list(value)})")
        elif value is not None and kind == WORDS:
            start = (address_of(value) - address_of(words)) // words.itemsize
            view = f"words.subarray({start}, {start + len(value)})"
            own = f"Int32Array.from({list(value)})"
            fields.append(f"{name}: {view if 0 <= start < len(words) else own}")
    return f"{{ {', '.join(fields)} }}"


class _Writer:
    """The names that it makes have a $, which no local can."""

    def __init__(self) -> None:
        self.names: dict[Function, str] = {}
        self.tables: dict[tuple[int, ...], str] = {}

    def definition(self, function: Function) -> list[str]:
        """Those that it calls must have been written."""
        code = function.source.__code__
        if any(n.kind in ("cast", "callback") or n.type == BIG for n in function.body.walk()):
            where = f"{code.co_filename}:{code.co_firstlineno}"
            raise SubsetError(f"{where}: JavaScript has no addresses, callbacks or Bigs")
        name = self.names[function] = _unused("$" + code.co_name, self.names)
        given = [_local(parameter.what) for parameter in function.parameters]
        others = sorted({*map(_local, function.body.assigned())} - {*given})
        lines = [f"let {', '.join(others)};"] * bool(others) + self._block(function.body)
        return _braced(f"function {name}({', '.join(given)})", lines)

    def _block(self, body: Node) -> list[str]:
        return [line for statement in statements_of(body) for line in self._statement(statement)]

    def _statement(self, node: Node) -> list[str]:
        match node:
            case Node("comment", what=text):
                return [f"// {text}"]
            case Node("assign", (target, value)):
                return [f"{self._value(target)} = {self._value(value)};"]
            case Node("if", (test, then, otherwise)):
                lines = _braced(f"if ({self._value(test)})", self._block(then))
                others = self._block(otherwise)
                return lines[:-1] + _braced("} else", others) if others else lines
            case Node("while", (test, body)):
                return _braced(f"while ({self._value(test)})", self._block(body))
            case Node("for", (*bounds, body), what=counter):
                # Python works the bounds out once.
                at, (start, stop, step) = _local(counter), map(self._value, bounds)
                first = f"let {at} = {start}, {at}$stop = {stop}, {at}$step = {step}"
                return _braced(
                    f"for ({first}; {at} < {at}$stop; {at} += {at}$step)", self._block(body)
                )
            case Node("break" | "return" as kind, values):
                return [" ".join([kind, *map(self._value, values)]) + ";"]
        return [f"{self._value(node)};"]

    def _value(self, node: Node) -> str:
        """A bool may stand for a number, as in Python, so == is the loose comparison."""
        match node:
            case Node(number=int(number)):
                return str(number)
            case Node("name", what=name):
                return _local(name)
            case Node("table", what=name, known=items):
                return self.tables.setdefault(tuple(items), _unused("$" + name, self.tables))
            case Node("field", (record,), name):
                return f"{self._value(record)}.{name}"
            case Node("call", arguments, function):
                return f"{self.names[function]}({', '.join(map(self._value, arguments))})"
        form = _FORMS.get(node.kind, f"{{}} {node.kind} {{}}")
        return form.format(*map(self._operand, node.args))

    def _operand(self, node: Node) -> str:
        is_plain = node.kind in _UNBRACKETED if node.number is None else node.number >= 0
        return self._value(node) if is_plain else f"({self._value(node)})"


def _local(name: str) -> str:
    return name + "$" * (name in _RESERVED)


def _unused(name: str, names: Mapping[Any, str]) -> str:
    while name in names.values() or name == "$modulo":
        name += "_"
    return name


def _braced(head: str, lines: list[str]) -> list[str]:
    return [head + " {", *("  " + line for line in lines), "}"]

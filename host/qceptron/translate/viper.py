"""Writes a function of the integer subset for MicroPython's viper emitter.

A record is the address of its table, and a buffer the address of its first item. The code avoids
what some releases miscompile: `-x`, and a pointer that is indexed by a variable.
"""

import inspect
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from qceptron.translate.inlining import Inliner
from qceptron.translate.loops import (
    HOT,
    address_of,
    plus,
    split_offset,
    with_fields_kept,
    with_while_loops,
)
from qceptron.translate.source import slots_of
from qceptron.translate.tree import (
    BOOL,
    BYTES,
    COMPARISONS,
    INT,
    NONE,
    WORDS,
    Function,
    Node,
    assign,
    block,
    is_sure_to_set,
    statements_of,
    without_unused,
)
from qceptron_core.native.hatch import ITSELF

# In a .mpy file, only the first two locals of a function are in registers.
_REGISTERS = ("first", "second")
_LOCAL = re.compile(r"\b\w+_\b")


class Viper:
    def __init__(
        self,
        is_wide: bool,
        apart: Mapping[Any, str] | None = None,
        items_a_turn: int = 1,
    ) -> None:
        """A wide machine has 64-bit words. The functions and callbacks in `apart` have those names.

        An innermost loop walks addresses and takes up to `items_a_turn`, or for 0 it only counts.
        More is quicker over many items, but longer and slower to start.
        """
        self._items_a_turn = items_a_turn
        self._is_wide, self._apart = is_wide, apart or {}
        # The constant arrays that the functions so far need as globals.
        self.tables: dict[str, Any] = {}
        self._objects: dict[str, str] = {}

    def function(self, function: Function, name: str, kind: str = "outer") -> str:
        """Python calls an "outer" one as it would the source, and a "shortcut" as the hatch has it.

        Only native code calls an "inner" one, and passes a quarter of each address, which is a
        small int and so allocates nothing.
        """
        flat = Inliner(self._apart).flattened(function.body)
        body = without_idle_counters(with_while_loops(with_fields_kept(flat), self._items_a_turn))
        self._objects, opening = {}, []
        parameters = [f"{_REGISTERS[0]}: int"] * (kind == "shortcut")
        free = [
            *_REGISTERS[: len(parameters)],
            *_REGISTERS[len(parameters) + len(function.parameters) :],
        ]
        for at, parameter in enumerate(function.parameters, len(parameters)):
            given = _REGISTERS[at] if at < 2 else f"given{at}"
            declared, value = self._received(parameter, given, kind)
            if parameter.what in body.names():
                opening.append(f"{parameter.what}_ = {value}")
            parameters.append(given + declared)
            free += [given] * (at < 2 and declared == ": int")
        opening[:0] = [f"{register} = 0" for register in _REGISTERS[len(parameters) :]]
        tables = {node.what: node.known for node in body.walk() if node.kind == "table"}
        opening += [f"{table}_ = int(ptr32({table}))" for table in tables]
        self.tables |= tables
        self._returns, self._registers = function.returns, free
        lines = _with_slots_shared(opening + self._block(self._in_registers(body)))
        result = f" -> {function.returns}" * (function.returns != NONE)
        head = f"@micropython.viper\ndef {name}({', '.join(parameters)}){result}:"
        return "\n".join([head, *_indented(lines)]) + "\n"

    def caller(self, function: Function, name: str, inner: str, entry: int | None = None) -> str:
        """An outer function that only calls an inner one, or that entry of some Thumb code."""
        parameters, arguments = [], []
        for given, parameter in zip((*_REGISTERS, "given2"), function.parameters, strict=False):
            declared, value = self._received(parameter, given, "outer")
            is_number = parameter.type in (INT, BOOL)
            parameters.append(given + declared * (not is_number))
            is_record = inspect.isclass(parameter.type)
            arguments.append(
                given if is_number else f"{given}.address" if is_record else f"uint({value}) >> 2"
            )
        if entry is not None:
            arguments = [str(entry), *arguments, "0"][:3]
        call = f"{inner}({', '.join(arguments)})"
        result, value = (
            (" -> bool", f"int({call}) != 0") if function.returns == BOOL else ("", call)
        )
        head = f"@micropython.viper\ndef {name}({', '.join(parameters)}){result}:"
        return f"{head}\n    return {value}\n"

    def _received(self, parameter: Node, given: str, kind: str) -> tuple[str, str]:
        """A parameter's annotation, and its value as the body wants it."""
        if parameter.type in (INT, BOOL):
            return ": int", given
        if kind == "shortcut":  # the fourth word of a list is the address of its items
            return "", self._slot(f"int({given}[{ITSELF}]) << 2", 3, WORDS)
        if kind == "inner":
            return ": int", f"{given} << 2"
        if parameter.type in (WORDS, BYTES):
            return ": ptr8", f"int({given})"
        self._objects[parameter.what] = given
        return "", f"int({given}.address) << 2"

    def _in_registers(self, body: Node) -> Node:
        """Each innermost loop gives the free registers to the locals that it uses most."""
        everywhere = Counter(body.names())

        def change(node: Node) -> Node | None:
            if node.kind != "block" or node.what != HOT:
                return None
            parts, inside = statements_of(node), Counter(node.names())
            opened = (part.args[1] if part.kind == "while" else part for part in parts)
            lines, loop = statements_of(block(*opened)), parts[-1]
            own = [
                name
                for name, _ in Counter(loop.names()).most_common()
                if inside[name] == everywhere[name] and is_sure_to_set(lines, name)
            ]
            chosen = dict(zip(own, self._registers, strict=False))
            return node.mapped(
                lambda part: (
                    replace(part, kind="register", what=chosen[part.what])
                    if part.kind == "name" and part.what in chosen
                    else None
                )
            )

        return body.mapped(change)

    def _block(self, body: Node) -> list[str]:
        lines = []
        for statement in statements_of(body):
            lines += self._statement(statement)
            if lines[-1:] == ["break"]:
                break
        return lines

    def _statement(self, node: Node) -> list[str]:
        match node:
            case Node("assign", (target, value)):
                place = self._place(target) if target.kind == "item" else self._value(target)
                return [f"{place} = {self._value(value)}"]
            case Node("if", (test, then, otherwise)) if test.number is not None:
                return self._block(then if test.number else otherwise)
            case Node("if", (test, then, otherwise)):
                lines, others = (
                    [f"if {self._test(test)}:", *_indented(self._block(then))],
                    self._block(otherwise),
                )
                return [*lines, "else:", *_indented(others)] if others else lines
            case Node("while", (test, body)):
                return [f"while {self._test(test)}:", *_indented(self._block(body))]
            case Node("scope", (body,)):
                return ["while 1:", *_indented(self._block(block(body, Node("break"))))]
            case Node("return", (Node(number=int(number)),)) if self._returns == BOOL:
                return [f"return {bool(number)}"]
            case Node("return", (value,)):
                text = self._value(value)
                return [f"return {text} != 0" if self._returns == BOOL else f"return {text}"]
            case Node("break" | "return" as kind):
                return [kind]
        return [self._call(node)]

    def _test(self, node: Node) -> str:
        """Viper spends four instructions on making a bool of a comparison, so some are avoided."""
        match node:
            case Node(number=int(number)):
                return str(number)
            case Node(
                "or",
                (
                    Node("<", (value, Node(number=int(low)))),
                    Node(">", (same, Node(number=int(high)))),
                ),
            ) if value == same and 0 <= high - low < 2**30:
                return f"uint({self._value(value)} - ({low})) > uint({high - low})"
            case Node("and" | "or" as kind, (left, right)):
                return f"({self._test(left)}) {kind} ({self._test(right)})"
            case Node("not", (value,)):
                return f"not ({self._test(value)})"
            case Node("!=" | "==" as kind, (left, right)):
                differs = self._value(left if right.number == 0 else Node("^", (left, right)))
                return differs if kind == "!=" else f"not {differs}"
            case Node(kind, (left, right)) if kind in COMPARISONS:
                return f"{self._value(left)} {kind} {self._value(right)}"
        return self._value(node)

    def _value(self, node: Node) -> str:
        match node:
            case Node(number=int(number)):
                return f"({number})" if number < 0 else str(number)
            case Node("register", what=name):
                return str(name)
            case Node("name" | "table", what=name):
                return f"{name}_"  # so that it can be no global's name, and no register's
            case Node("field", (record,), name):
                return self._slot(self._value(record), slots_of(record.type).index(name), node.type)
            case Node("item"):
                return (
                    self._signed(self._place(node))
                    if node.args[0].type == WORDS
                    else self._place(node)
                )
            case Node("cast", (value,)):
                return self._value(value)
            case Node("call" | "callback"):
                return f"int({self._call(node)})"
            case Node("neg", (value,)):
                return f"(0 - {self._value(value)})"
            case Node("not", (value,)):
                return f"int({self._value(value)} == 0)"
            case Node("and" | "or" as kind, (left, right)):
                return f"({self._value(left)} {kind} {self._value(right)})"
            case Node(kind, (left, right)) if kind in COMPARISONS:
                return f"int({self._value(left)} {kind} {self._value(right)})"
            case Node("+" | "*" | "&" | "|" | "^" as kind, (left, right)) if (
                right.args and not left.args
            ):
                # The emitter spills to the stack unless the right side is a plain name.
                return f"({self._value(right)} {kind} {self._value(left)})"
        left, right = node.args
        return f"({self._value(left)} {node.kind} {self._value(right)})"

    def _signed(self, word: str) -> str:
        """A 64-bit machine loads a word without its sign."""
        return f"({word} << 32 >> 32)" if self._is_wide else word

    def _slot(self, table: str, at: int, kind: Any) -> str:
        if not self._is_wide:
            return f"ptr32({table})[{at}]"
        low, high = (f"ptr32({table})[{2 * at + half}]" for half in (0, 1))
        if kind in (INT, BOOL):
            return self._signed(low)
        return f"({high} << 32 | int(uint({low} << 32) >> 32))"

    def _place(self, item: Node) -> str:
        buffer, index = item.args
        index, offset = split_offset(index)
        pointer = "ptr32" if buffer.type == WORDS else "ptr8"
        return f"{pointer}({self._value(address_of(buffer, index))})[{offset}]"

    def _call(self, node: Node) -> str:
        given = node.args[node.kind == "callback" :]
        callee = node.what if node.kind == "callback" else node.what.source
        if callee not in self._apart:
            record = node.args[0]
            texts = [self._object(a) if inspect.isclass(a.type) else self._value(a) for a in given]
            return f"{self._object(record)}.{node.what}({', '.join(texts)})"
        texts = [
            self._value(value) if value.type in (INT, BOOL) else f"uint({self._value(value)}) >> 2"
            for value in given
        ]
        return f"{self._apart[callee]}({', '.join(texts)})"

    def _object(self, record: Node) -> str:
        """The record as Python has it."""
        if record.kind == "field":
            return f"{self._object(record.args[0])}.{record.what}"
        return self._objects[record.what]


def _with_slots_shared(lines: list[str]) -> list[str]:
    """A local takes the name of one that no later statement uses. Near slots have shorter code."""
    statements = re.split(r"\n(?! |else)", "\n".join(lines))
    last = {name: at for at, text in enumerate(statements) for name in _LOCAL.findall(text)}
    slots, holders = dict[str, str](), dict[str, str]()
    for at, text in enumerate(statements):
        for name in _LOCAL.findall(text):
            if name not in slots:
                slots[name] = next((slot for slot in holders if last[holders[slot]] < at), name)
                holders[slots[name]] = name
    return [_LOCAL.sub(lambda found: slots[found[0]], line) for line in lines]


def _indented(lines: list[str]) -> list[str]:
    return ["    " + line for line in lines or ["pass"]]


def without_idle_counters(body: Node) -> Node:
    """A loop that a cursor ends still counts, if its body reads the counter."""
    counting = body.mapped(lambda node: block() if node.kind == "count" else None)
    read = set(without_unused(counting).names())

    def change(node: Node) -> Node | None:
        if node.kind != "count":
            return None
        counter, step = node.args
        return assign(counter, plus(counter, step)) if counter.what in read else block()

    return without_unused(body.mapped(change))

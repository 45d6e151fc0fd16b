"""Writes functions of the integer subset as C99, for records and buffers that are all known.

So a function takes no records, only its numbers and the owners of the buffers that it touches. The
C is right where `int` has 16 bits, and needs operators.h.
"""

import ast
import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from qceptron.translate.c_expressions import SCALARS, Expressions
from qceptron.translate.ranges import ANY, RESULT, Range, Ranges, hull, is_short, remainder
from qceptron.translate.source import SubsetError, definition_of
from qceptron.translate.tree import (
    BIG,
    BOOL,
    COMPARISONS,
    INT,
    NONE,
    Function,
    Node,
    const,
    is_sure_to_set,
    statements_of,
    without_unused,
)

OPERATORS = Path(__file__).with_name("operators.h").read_text("utf-8")
BIG_OPERATORS = Path(__file__).with_name("big.h").read_text("utf-8")
# Less than a line holds, since a model's name is longer than the prefix that stands for it.
_WIDTH = 92
_RESULTS = {INT: "int32_t", BOOL: "int", BIG: "uint16_t *", NONE: "void"}
_TYPE_BOUNDS = {"int16_t": (1 - 2**15, 2**15 - 1), "uint8_t": (0, 255)}
_IN_ASCII = str.maketrans({"±": "+/-", "·": "."})


@dataclass(frozen=True, eq=False)
class Place:
    """Where C keeps a buffer."""

    # The parameter that leads to it, which is the buffer itself if it has the same name. A table in
    # flash has none.
    owner: str
    name: str
    items: Any
    about: str = ""
    type: str = "int32_t"
    is_scalar: bool = False
    row_length: int = 0
    # The least and the most that some of its items can be, where that lets C use `int`.
    bounds: tuple[tuple[range, Range], ...] = ()


class Program:
    """The functions that its roots need, each after those that it calls."""

    def __init__(
        self,
        roots: Iterable[Function],
        places: Iterable[Place],
        owners: Mapping[str, str],
        labels: Mapping[int, str],
        taken: Mapping[str, int | None],
    ) -> None:
        """`owners` has each owner's type, and `labels` is the reader's.

        `taken` has the macros of the C around these functions, with any value that they stand for.
        """
        self._taken = taken
        self.places, self.owners, self._labels = list(places), owners, labels
        self._starts = [(p, address_of(p.items), memoryview(p.items)) for p in self.places]
        self.constants: dict[str, int] = {}
        self.tables: dict[str, Place] = {}
        # For each function: the owners that it takes, and whether it writes to each.
        self.takes: dict[Function, dict[str, bool]] = {}
        for root in (roots := list(roots)):
            self._add(root)
        self.ranges = Ranges(self.takes, roots, self._of_item)
        nodes = (node for function in self.takes for node in function.body.walk())
        self.calls = Counter(node.what for node in nodes if node.kind == "call")
        self._copies = Counter(function.source for function in self.takes)
        self.names: dict[Function, str] = {}
        for function in self.takes:
            self.names[function] = self._new_name(function)
        self.text = "\n".join(_Writer(self, function).definition() for function in self.takes)

    def _add(self, function: Function) -> dict[str, bool]:
        if function not in self.takes:
            uses: list[tuple[str, bool]] = []
            for node in function.body.walk():
                if node.kind == "call":
                    uses += self._add(node.what).items()
                elif node.kind == "item":
                    uses.append((self.place_of(node.args[0])[0].owner, False))
                elif node.kind == "assign" and node.args[0].kind == "item":
                    uses.append((self.place_of(node.args[0].args[0])[0].owner, True))
            self.takes[function] = {
                owner: (owner, True) in uses for owner in self.owners if owner in dict(uses)
            }
        return self.takes[function]

    def place_of(self, buffer: Node) -> tuple[Place, int]:
        """With the index there of the buffer's first item, since it may be a view of a part."""
        if buffer.kind == "table":
            return Place("", buffer.what.lower(), buffer.known), 0
        address = address_of(buffer.known)
        for place, start, items in self._starts:
            if 0 <= (offset := address - start) < items.nbytes:
                return place, offset // items.itemsize
        raise SubsetError(f"C has no place for the buffer `{buffer.what}`")

    def _of_item(self, item: Node, function: Function) -> Range:
        (place, offset), index = self.place_of(item.args[0]), item.args[1]
        if not place.owner:
            column = remainder(index, place.row_length, function) if place.row_length else None
            items = place.items[offset : offset + len(item.args[0].known)]
            return hull(items if column is None else items[column :: place.row_length] or items)
        first = offset + (index.number or 0)
        last = offset + len(item.args[0].known) - 1 if index.number is None else first
        found = (bounds for within, bounds in place.bounds if first in within and last in within)
        return next(found, _TYPE_BOUNDS.get(place.type, ANY))

    def type_of(self, function: Function, name: str) -> str:
        return "int" if is_short(self.ranges.of_local(function, name)) else "int32_t"

    def result_of(self, function: Function) -> str:
        is_int = function.returns == INT
        return self.type_of(function, RESULT) if is_int else _RESULTS[function.returns]

    def _new_name(self, function: Function) -> str:
        """Its module and its name, and what it works on if it is written more than once."""
        source = function.source
        words = ["qc", source.__module__.rpartition(".")[2], source.__name__.lstrip("_")]
        if self._copies[source] > 1:
            words += [self._labels[id(p.known)] for p in function.parameters if p.known is not None]
        name = "_".join(words)
        choices = (name + f"_{number}" * (number > 1) for number in count(1))
        return next(choice for choice in choices if choice not in self.names.values())

    def macro_for(self, name: str, number: int) -> str:
        """Modules may each have a constant of one name, which C cannot."""
        while self.constants.get(name, self._taken.get(name, number)) != number:
            name += "_"
        self.constants[name] = number
        return f"QC_{name}"

    def call(self, function: Function, *numbers: str) -> str:
        return f"{self.names[function]}({', '.join([*self.takes[function], *numbers])})"


class _Writer(Expressions):
    def __init__(self, program: Program, function: Function) -> None:
        super().__init__(program, function)
        # The assignments that declare their locals.
        self._declaring: set[int] = set()

    def definition(self) -> str:
        program, function, lines = self._program, self._function, []
        body = without_unused(function.body.mapped(self._if_always_alike))
        parameters = [
            f"{'const ' * (not writes)}{program.owners[owner]} *{owner}"
            for owner, writes in program.takes[function].items()
        ]
        named = (*function.parameters, *function.body.walk())
        bigs = {node.what for node in named if node.kind == "name" and node.type == BIG}
        for name in (node.what for node in function.parameters if node.type in SCALARS):
            self._types[name] = (
                "const qc_big_t" if name in bigs else program.type_of(function, name)
            )
            parameters.append(f"{self._types[name]} {self._local(name)}")
            lines += [f"(void){self._local(name)};"] * (name not in body.names())
        for name in dict.fromkeys(body.assigned()):
            if name not in self._types:
                kind = program.type_of(function, name)
                self._types[name], zero = ("qc_big_t", "{0}") if name in bigs else (kind, 0)
                found = None if name in bigs else _declarations(statements_of(body), name)
                self._declaring.update(map(id, found or ()))
                lines += [f"{self._types[name]} {self._local(name)} = {zero};"] * (found is None)
        about = ast.get_docstring(definition_of(function.source))
        name, result = program.names[function], program.result_of(function)
        parameters += ["qc_big_t result"] * (function.returns == BIG)
        is_often = program.calls[function] > 2 and body.has("if", "choice", "call")
        kind = "QC_OFTEN_CALLED" if is_often else "static inline"
        head = f"{kind} {result} {name}({', '.join(parameters) or 'void'})"
        written = self._block(body)
        lines += [f"qc_big_t big[{self._most_bigs}];"] * bool(self._most_bigs)
        lines = _braced(head.replace("* ", "*"), lines + written)
        return "".join(_wrapped(line) + "\n" for line in [_comment(about)] * bool(about) + lines)

    def _if_always_alike(self, node: Node) -> Node | None:
        """A column of a table in flash may hold one number, as for the lags of one axis."""
        if node.kind == "item" and not (place := self._program.place_of(node.args[0])[0]).owner:
            self._program.tables[place.name] = place
            least, most = self._bounds(node)
            return const(least) if least == most else None
        return None

    def _block(self, body: Node) -> list[str]:
        return [line for statement in statements_of(body) for line in self._statement(statement)]

    def _statement(self, node: Node) -> list[str]:
        self._bigs = 0
        match node:
            case Node("assign", (Node(type="Big") as target, value)):
                return [f"qc_big_copy({self._local(target.what)}, {self._value(value).text});"]
            case Node("return", (Node(type="Big") as value,)):
                return [f"return qc_big_copy(result, {self._value(value).text});"]
            case Node("assign", (target, value)):
                declared = f"{self._types[target.what]} " if id(node) in self._declaring else ""
                return [f"{declared}{self._assignment(target, value)};"]
            case Node("if", (test, then, Node(args=()))):
                return _headed(f"if ({self._value(test).text})", self._block(then))
            case Node("if"):
                return self._branches("if", node)
            case Node("while", (test, body)):
                return _headed(f"while ({self._value(test).text})", self._block(body))
            case Node("for"):
                return _headed(self._counting(node), self._block(node.args[-1]))
            case Node("return", (value,)):
                kind = self._program.result_of(self._function)
                return [f"return {self._converted(value, kind)};"]
            case Node("break" | "return" as kind):
                return [f"{kind};"]
            case Node("comment", what=text):
                return [_comment(text)]
        return [f"{self._value(node).text};"]

    def _branches(self, opening: str, node: Node) -> list[str]:
        test, then, otherwise = node.args
        lines = _braced(f"{opening} ({self._value(test).text})", self._block(then))
        match statements_of(otherwise):
            case []:
                return lines
            case [Node("if") as only]:
                return lines[:-1] + self._branches("} else if", only)
        return lines[:-1] + _braced("} else", self._block(otherwise))

    def _counting(self, loop: Node) -> str:
        """Python works its bounds out once, so any that the body could change is kept."""
        name, (start, *others, body) = self._local(loop.what), loop.args
        counted = self._program.ranges.of_counter(loop, self._function)
        kind = "int" if is_short(counted) else "int32_t"
        first, bounds = [f"{kind} {name} = {self._converted(start, kind)}"], []
        for bound, suffix in zip(others, ("end", "step"), strict=True):
            text = self._converted(bound, kind, "<" if suffix == "end" else "")
            if bound.has("item", "call") or {*bound.names()} & {*body.assigned()}:
                first.append(f"{name}_{suffix} = {text}")
                text = f"{name}_{suffix}"
            bounds.append(text)
        self._types[loop.what] = kind
        step = f"{name}++" if bounds[1] == "1" else f"{name} += {bounds[1]}"
        return f"for ({', '.join(first)}; {name} < {bounds[0]}; {step})"

    def _assignment(self, target: Node, value: Node) -> str:
        if target.kind == "name":
            place, kind = self._local(target.what), self._types[target.what]
        else:
            place = self._item(target).text
            kind = self._program.place_of(target.args[0])[0].type
        operator = self._value(value).operator
        if (
            kind == "int32_t"
            and operator == value.kind not in COMPARISONS
            and value.args[0] == target
        ):
            return f"{place} {operator}= {self._value(value.args[1]).text}"
        return f"{place} = {self._converted(value, kind)}"


def address_of(buffer: Any) -> int:
    return np.frombuffer(buffer, np.uint8).ctypes.data


def _declarations(statements: tuple[Node, ...], name: str) -> list[Node] | None:
    """The assignments that can each declare a local for their own block, if they cover its uses."""
    using = tuple(statement for statement in statements if name in statement.names())
    if using and is_sure_to_set(using, name):
        return [using[0]]
    found = []
    for part in (part for statement in using for part in statement.args if name in part.names()):
        inner = _declarations(statements_of(part), name) if part.kind == "block" else None
        if inner is None:
            return None
        found += inner
    return found


def _braced(head: str, lines: list[str]) -> list[str]:
    return [head + " {", *("    " + line for line in lines), "}"]


def _headed(head: str, lines: list[str]) -> list[str]:
    is_brief = len(lines) == 1 and len(head + lines[0]) < 80
    is_simple = is_brief and not lines[0].startswith(("int", "if", "/*"))
    return [f"{head} {lines[0]}"] if is_simple else _braced(head, lines)


def _comment(text: str | None) -> str:
    words = str(text).translate(_IN_ASCII).replace("*/", "* /").encode("ascii", "replace").split()
    return f"/* {b' '.join(words).decode()} */"


def _wrapped(line: str) -> str:
    margin = line[: len(line) - len(line.lstrip())]
    rest = margin + (" * " if line.lstrip().startswith("/*") else "    ")
    glued = re.sub(r"\[.*?\]| \{$| \*/$", lambda index: index[0].replace(" ", "\0"), line)
    lines = textwrap.wrap(
        glued, _WIDTH, subsequent_indent=rest, break_long_words=False, break_on_hyphens=False
    )
    return "\n".join(lines).replace("\0", " ")

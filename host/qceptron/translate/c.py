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
from typing import Any, NamedTuple

import numpy as np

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
    operation,
    statements_of,
    without_unused,
)

OPERATORS = Path(__file__).with_name("operators.h").read_text("utf-8")
BIG_OPERATORS = Path(__file__).with_name("big.h").read_text("utf-8")
# Less than a line holds, since a model's name is longer than the prefix that stands for it.
_WIDTH = 92
_RESULTS = {INT: "int32_t", BOOL: "int", BIG: "uint16_t *", NONE: "void"}
_TYPE_BOUNDS = {"int16_t": (1 - 2**15, 2**15 - 1), "uint8_t": (0, 255)}
_SCALARS = (INT, BOOL, BIG)
_HELPERS = {
    "<<": "shift_up",
    "//": "divide",
    "%": "modulo",
    "abs": "abs",
    "min": "min",
    "max": "max",
}
_BIG_HELPERS = _HELPERS | {"+": "add", "-": "subtract", "*": "multiply"}
_SPELLINGS = {"//": "/", "and": "&&", "or": "||", "not": "!", "neg": "-"}
# Any other operator has brackets around it, and around its operands.
_RANKS = {"*": 3, "/": 3, "%": 3, "+": 2, "-": 2} | dict.fromkeys(COMPARISONS, 1)
_RESERVED = (
    "auto", "bool", "case", "catch", "char", "const", "default", "delete", "do", "double", "enum",
    "explicit", "export", "extern", "float", "friend", "goto", "inline", "int", "long", "new",
    "operator", "private", "public", "register", "short", "signed", "sizeof", "static", "struct",
    "switch", "template", "this", "throw", "typedef", "union", "unsigned", "using", "void",
)  # fmt: skip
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


class _Text(NamedTuple):
    text: str
    # Its outermost operator, if that has several operands.
    operator: str = ""
    # Whether its type has 32 bits on every chip.
    is_wide: bool = True

    def under(self, operator: str, is_first: bool = False) -> str:
        """As an operand."""
        inner, outer = _RANKS.get(self.operator, 0), _RANKS.get(operator, 0)
        is_chain = self.operator == operator and operator in ("&&", "||", "|", "&", "^")
        is_plain = not self.operator or is_chain or inner > outer > 0
        is_plain |= inner == outer > 1 and is_first
        is_plain |= inner == 1 and operator in ("&&", "||", "?")
        return self.text if is_plain else f"({self.text})"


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
        self._starts = [(p, _address_of(p.items), memoryview(p.items)) for p in self.places]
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
        address = _address_of(buffer.known)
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


class _Writer:
    def __init__(self, program: Program, function: Function) -> None:
        self._program, self._function = program, function
        self._types: dict[str, str] = {}
        # The assignments that declare their locals.
        self._declaring: set[int] = set()
        # How many Bigs the present statement has needed for its working, and any statement.
        self._bigs = self._most_bigs = 0

    def definition(self) -> str:
        program, function, lines = self._program, self._function, []
        body = without_unused(function.body.mapped(self._if_always_alike))
        parameters = [
            f"{'const ' * (not writes)}{program.owners[owner]} *{owner}"
            for owner, writes in program.takes[function].items()
        ]
        named = (*function.parameters, *function.body.walk())
        bigs = {node.what for node in named if node.kind == "name" and node.type == BIG}
        for name in (node.what for node in function.parameters if node.type in _SCALARS):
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

    def _local(self, name: str) -> str:
        return name + "_" * (name in _RESERVED or name in self._program.takes[self._function])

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

    def _converted(self, node: Node, kind: str, under: str = "") -> str:
        found = self._value(node)
        if kind != "int32_t" and node.type != BIG and (found.is_wide or kind != "int"):
            return f"({kind}){found.under('cast')}"
        return found.under(under) if under else found.text

    def _value(self, node: Node) -> _Text:
        match node:
            case Node("const", what=name, number=int(number)):
                text = self._program.macro_for(name, number) if name else str(number)
                return _Text(text, "-" * (text[0] == "-"), abs(number) >= 2**15)
            case Node("name", what=name):
                return _Text(self._local(name), is_wide=self._types[name] != "int")
            case Node("item"):
                return self._item(node, is_short(self._bounds(node)))
            case Node("call", arguments, function):
                numbers = (
                    self._converted(one, self._program.type_of(function, parameter.what))
                    for one, parameter in zip(arguments, function.parameters, strict=True)
                    if one.type in _SCALARS
                )
                is_wide = self._program.result_of(function) != "int"
                result = [self._new_big()] if node.type == BIG else []
                return _Text(self._program.call(function, *numbers, *result), "", is_wide)
            case Node("choice", arguments):
                test, *results = map(self._value, arguments)
                text = " : ".join(result.under("?", False) for result in results)
                is_wide = any(result.is_wide for result in results)
                return _Text(f"{test.under('?')} ? {text}", "?", is_wide)
            case Node("resize", (value,), type="Big"):
                return _Text(f"qc_big({self._new_big()}, {self._value(value).text})")
            case Node("resize", (value,)):
                return _Text(f"qc_small({self._value(value).text})")
            case Node(args=(Node(type="Big"), *_)):
                return self._big_operation(node)
            case Node("callback"):
                source = self._function.source.__code__
                where = f"{source.co_filename}:{source.co_firstlineno}"
                raise SubsetError(f"{where}: C cannot call back into Python")
        return self._operation(node)

    def _new_big(self) -> str:
        self._bigs += 1
        self._most_bigs = max(self._most_bigs, self._bigs)
        return f"big[{self._bigs - 1}]"

    def _big_operation(self, node: Node) -> _Text:
        texts = [self._value(arg).text for arg in node.args]
        if node.kind in COMPARISONS:
            return _Text(f"qc_big_compare({', '.join(texts)}) {node.kind} 0", node.kind, False)
        if node.args[0].kind in ("name", "choice"):
            texts[0] = f"qc_big_copy({self._new_big()}, {texts[0]})"
        return _Text(f"qc_big_{_BIG_HELPERS[node.kind]}({', '.join(texts)})")

    def _bounds(self, node: Node) -> Range:
        return self._program.ranges.of(node, self._function)

    def _item(self, item: Node, as_int: bool = False) -> _Text:
        (place, offset), index = self._program.place_of(item.args[0]), item.args[1]
        at = self._value(operation("+", const(offset), index) if offset else index).text
        if not place.owner:
            return _Text(f"qc_read{'_int' * as_int}(&qc_{place.name}[{at}])", "", not as_int)
        text = place.name if place.name == place.owner else f"{place.owner}->{place.name}"
        text = "(int)" * (as_int and place.type == "int32_t") + text
        return _Text(text if place.is_scalar else f"{text}[{at}]", "", not as_int)

    def _product(self, left: Node, right: Node, shift: Node) -> str | None:
        """A product that is shifted down, if operators.h has a quicker way for it on an AVR."""
        dropped = (left.kind == ">>" and left.args[1].number) or 0
        if (
            8 <= dropped <= 15
            and shift.number
            and max(map(abs, self._bounds(right))) >> dropped == 0
        ):
            texts = (self._value(one).text for one in (*left.args, right, shift))
            return f"qc_weigh({', '.join(texts)})"
        is_chosen = shift.kind == "item" or (shift.kind == "const" and not shift.what)
        if is_chosen and 12 <= self._bounds(shift)[1] <= 31 and left.kind == "name":
            return f"qc_times({', '.join(self._value(one).text for one in (left, right, shift))})"
        return None

    def _operation(self, node: Node) -> _Text:
        match node:
            # These need no division, even of a negative number.
            case Node("%", (value, Node(number=int(n)) as divisor)) if n > 0 and n.bit_count() == 1:
                node = operation("&", value, operation("-", divisor, const(1)))
            case Node("//", (value, Node(number=int(n)))) if n > 0 and n.bit_count() == 1:
                node = operation(">>", value, const(n.bit_length() - 1))
            case Node(">>", (Node("*", (left, right)), shift)) if found := self._product(
                left, right, shift
            ):
                return _Text(found)
        kind, operands = node.kind, [self._value(arg) for arg in node.args]
        bounds = [self._bounds(arg) for arg in node.args]
        # C's own operators agree with Python's only for numbers that are not negative.
        is_natural = all(low >= 0 for low, _ in bounds[: 1 if kind == "<<" else 2])
        if kind in _HELPERS and (kind.isalpha() or not is_natural):
            texts, is_int = ", ".join(one.text for one in operands), is_short(self._bounds(node))
            if kind in ("min", "max") and not any(one.is_wide for one in operands):
                return _Text(f"qc_{kind}_int({texts})", "", False)
            return _Text("(int)" * is_int + f"qc_{_HELPERS[kind]}({texts})", "", not is_int)
        is_shift, operator = kind in ("<<", ">>"), _SPELLINGS.get(kind, kind)
        is_test = kind in (*COMPARISONS, "not", "and", "or")
        is_wide = any(one.is_wide for one in operands[: 1 if is_shift else 2]) and not is_test
        is_enough = is_short(self._bounds(node)) and not (is_shift and bounds[1][1] > 15)
        if not (is_wide or is_test or is_enough):
            operands[0], is_wide = _Text(f"(int32_t){operands[0].under('cast')}"), True
        if len(operands) == 1:
            text = operands[0].under("cast")
            return _Text(operator + (f"({text})" if text[0] == operator else text), "", is_wide)
        text = f"{operands[0].under(operator, True)} {operator} {operands[1].under(operator)}"
        return _Text(text, operator, is_wide)


def _address_of(buffer: Any) -> int:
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

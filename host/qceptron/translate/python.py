"""Writes functions of the integer subset as plain Python, for records and buffers that are known.

Buffers become globals, and constants become numbers. A comment names those, since a board's
compiler needs no room for comments.
"""

import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping

from qceptron.translate.c import Place
from qceptron.translate.folding import PlaceOf, functions_under, specialised
from qceptron.translate.loops import plus
from qceptron.translate.splicing import about, spliced
from qceptron.translate.tree import (
    BOOL,
    COMPARISONS,
    Function,
    Node,
    assign,
    block,
    const,
    local,
    statements_of,
)

_WIDTH = 88
# An operand has brackets unless both operators are ranked here, and its own binds more tightly.
_RANKS = {"*": 5, "//": 5, "%": 5, "+": 4, "-": 4, "not": 2, "and": 1, "or": 1, "choice": 0}
_RANKS |= dict.fromkeys(COMPARISONS, 3)


def name_of(place: Place) -> str:
    """A table's is in capitals."""
    return "_" + (place.name if place.owner else place.name.upper())


class Module(ABC):
    """The text of some statements, each of which ends a function, and of all that they call."""

    def __init__(self, roots: Mapping[str, Node], taken: Iterable[str]) -> None:
        """`taken` has the globals of the code around these."""
        self.roots, self._written = roots, set[object]()
        self.names: dict[Function, str] = {}
        names = {*taken, *map(name_of, self.places_under(*roots))}
        for function in functions_under(*roots.values()):
            name = "_" + function.source.__name__.lstrip("_")
            while name in names:
                name += "_"
            names.add(name)
            self.names[function] = name

    def places_under(self, *roots: str) -> list[Place]:
        bodies = [self.roots[root] for root in roots]
        bodies += [function.body for function in functions_under(*bodies)]
        return list(dict.fromkeys(place for body in bodies for place in _places_in(body)))

    def definitions(self, *roots: str) -> list[str]:
        """Of the functions that these roots need, but for any that were given before."""
        functions = functions_under(*(self.roots[root] for root in roots))
        new = [function for function in functions if function not in self._written]
        self._written.update(new)
        return ["\n".join(self._definition(function)) for function in new]

    @abstractmethod
    def body(self, root: str) -> str: ...

    @abstractmethod
    def _definition(self, function: Function) -> list[str]: ...


class PlainModule(Module):
    def __init__(self, roots: Mapping[str, Node], place_of: PlaceOf, taken: Iterable[str]) -> None:
        super().__init__(spliced(specialised(roots, place_of)), taken)
        self._near: dict[Place, str] = {}

    def body(self, root: str) -> str:
        return "\n".join(self._body(self.roots[root]))

    def _definition(self, function: Function) -> list[str]:
        parameters = ", ".join(parameter.what for parameter in function.parameters)
        lines = comment(about(function)) + self._body(function.body, function.parameters)
        return [f"def {self.names[function]}({parameters}):", *_indented(lines)]

    def _body(self, body: Node, parameters: tuple[Node, ...] = ()) -> list[str]:
        """A buffer that a loop uses gets a local name, which a board finds sooner."""
        loops = [node.args[-1] for node in body.walk() if node.kind in ("for", "while")]
        used = [place for loop in loops for place in _places_in(loop)]
        names = {*body.names(), *(parameter.what for parameter in parameters)}
        self._near = {p: p.name for p in used if used.count(p) > 1 and p.name not in names}
        opening = [f"{name} = {name_of(place)}" for place, name in self._near.items()]
        return opening + self._block(body)

    def _block(self, body: Node) -> list[str]:
        return [line for statement in statements_of(body) for line in self._statement(statement)]

    def _statement(self, node: Node) -> list[str]:
        match node:
            case Node("comment", what=text):
                return comment(text)
            case Node("assign", (target, Node(kind, (left, right)) as value)) if (
                left == target and value.type != BOOL and not kind.isalpha()
            ):
                return _noted(f"{self._value(target)} {kind}= {self._value(right)}", value)
            case Node("assign", (target, value)):
                return _noted(f"{self._value(target)} = {self._value(value)}", node)
            case Node("if", (test, then, otherwise)):
                lines = self._headed(f"if {self._value(test)}", then, test)
                others = self._block(otherwise)
                if [line.kind for line in statements_of(otherwise)] == ["if"]:
                    return [*lines, "el" + others[0], *others[1:]]
                return [*lines, "else:", *_indented(others)] if others else lines
            case Node("while", (test, body)):
                return self._headed(f"while {self._value(test)}", body, test)
            case Node("for") if found := _over_items(node):
                opening, item, buffer, body = found
                head = f"for {item} in {self._value(buffer)}"
                return self._statement(opening) + self._headed(head, body)
            case Node("for", (start, stop, step, body)):
                bounds = (start, stop, step)
                if step.number == 1:
                    bounds = bounds[start.number == 0 : 2]  # type: ignore[assignment]
                head = f"for {node.what} in range({', '.join(map(self._value, bounds))})"
                return self._headed(head, body, *bounds)
            case Node("break" | "return" as kind, values):
                return _noted(" ".join([kind, *map(self._value, values)]), node)
        return _noted(self._value(node), node)

    def _headed(self, head: str, body: Node, *parts: Node) -> list[str]:
        return _noted(head + ":", *parts) + _indented(self._block(body))

    def _value(self, node: Node) -> str:
        match node:
            case Node(number=int(number)):
                return str(bool(number) if node.type == BOOL else number)
            case Node("name" | "register", what=name):
                return str(name)
            case Node("place", what=place):
                return self._near.get(place) or name_of(place)
            case Node("item", (buffer, index)):
                return f"{self._value(buffer)}[{self._value(index)}]"
            case Node("call" | "abs" | "min" | "max" as kind, arguments):
                name = self.names[node.what] if kind == "call" else kind
                return f"{name}({', '.join(map(self._value, arguments))})"
        texts = [self._operand(arg, node.kind, at) for at, arg in enumerate(node.args)]
        forms = {"neg": "-{}", "not": "not {}", "choice": "{1} if {0} else {2}"}
        return forms.get(node.kind, f"{{}} {node.kind} {{}}").format(*texts)

    def _operand(self, node: Node, operator: str, at: int) -> str:
        inner, outer = _RANKS.get(node.kind, -1), _RANKS.get(operator, 9)
        is_plain = node.number is not None or inner > outer or (inner == outer > 3 and not at)
        is_plain |= node.kind in ("name", "item", "call", "abs", "min", "max", "neg")
        is_plain |= node.kind == operator and operator in ("and", "or")
        return self._value(node) if is_plain else f"({self._value(node)})"


def comment(text: str) -> list[str]:
    """In ASCII, which every editor and console passes on as it is."""
    text = text.replace("±", "+/-").replace("·", ".").encode("ascii", "replace").decode()
    return ["# " + line for line in textwrap.wrap(text, _WIDTH)]


def _over_items(loop: Node) -> tuple[Node, str, Node, Node] | None:
    """A loop over all of one buffer and a row of another takes the first's items as they come.

    Returns the line that finds the row, the item's name, that buffer, and the new body.
    """
    body, counter = loop.args[-1], local(loop.what)
    items = [node for node in body.walk() if node.kind == "item" and loop.what in node.names()]
    own = next((node for node in items if node.args[1] == counter and _is_whole(node, loop)), None)
    indices = {node.args[1] for node in items if node != own}
    is_simple = not body.has("for") and body.names().count(loop.what) == len(items)
    if not own or len(indices) != 1 or not is_simple:
        return None
    match indices.pop():
        case Node("+", (Node("name") as first, Node("name", what=loop.what))) as index if (
            first.what not in body.assigned()
        ):
            pass
        case Node("name") as index:
            first = const(0)
        case _:
            return None
    item, at = local(f"{own.args[0].what.name}_item"), local(f"{loop.what}_at")
    body = body.mapped(lambda node: item if node == own else at if node == index else None)
    return assign(at, first), item.what, own.args[0], block(body, assign(at, plus(at, const(1))))


def _is_whole(item: Node, loop: Node) -> bool:
    """Whether the loop goes over all of the item's buffer, and never changes it."""
    buffer, (*bounds, body) = item.args[0], loop.args
    bodies = block(body, *(function.body for function in functions_under(body)))
    stores = [node.args[0].args[:1] for node in bodies.walk() if node.kind == "assign"]
    is_all = buffer.kind == "place" and [b.number for b in bounds] == [0, len(buffer.what.items), 1]
    return is_all and (buffer,) not in stores


def _places_in(body: Node) -> list[Place]:
    return [node.what for node in body.walk() if node.kind == "place"]


def _noted(line: str, *parts: Node) -> list[str]:
    """With the names of its constants."""
    names = (node.what for part in parts for node in part.walk() if node.kind == "const")
    note = ", ".join(dict.fromkeys(filter(None, names)))
    if len(line + note) > _WIDTH - 4:
        return [*comment(note), line] if not line.startswith("if") else [line]
    return [f"{line}  # {note}" if note else line]


def _indented(lines: list[str]) -> list[str]:
    is_empty = all(line.startswith("#") for line in lines)
    return ["    " + line for line in lines + ["pass"] * is_empty]

"""Writes functions of the integer subset as viper, for records and buffers that are known.

All the buffers lie in one array, so a function needs only `_QUARTER`, a quarter of its address,
which is a small int. The same text runs on 32 and on 64 bits, since the shift that gives a word its
sign is read from that array.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from qceptron.translate.c import Place
from qceptron.translate.folding import (
    PlaceOf,
    calls_in,
    folded,
    functions_under,
    size_of,
    specialised,
)
from qceptron.translate.inlining import Inliner
from qceptron.translate.loops import plus, split_offset, times, with_while_loops
from qceptron.translate.python import Module, comment
from qceptron.translate.splicing import about
from qceptron.translate.tree import BOOL, INT, NONE, WORDS, Function, Node, const
from qceptron.translate.viper import Viper, without_idle_counters

# The first words of the array: that shift, and one for the code around these functions.
WIDE, SPARE, _FIRST = 0, 1, 2
OPENING = ["words = ptr32(int(_QUARTER) << 2)", f"wide = words[{WIDE}]"]
# In nodes. A larger function is called, as older releases cannot jump over 2 KB on some chips.
_MOST_IN_LINE, _MOST_REPEATED = 400, 100
# A model of more words has its loops take four items a turn, which is quicker but longer.
_FEW_WORDS = 1000


class ViperModule(Module):
    def __init__(
        self,
        roots: Mapping[str, Node],
        place_of: PlaceOf,
        taken: Iterable[str],
        places: Iterable[Place],
        room: Mapping[str, int],
        narrow: Collection[str],
    ) -> None:
        """`places` get words even if unused. The roots in `narrow` run only on 32 bits.

        A root with `room` calls nothing, and has its loops of up to that many nodes unrolled.
        """
        roots, self._narrow = specialised(roots, place_of), narrow
        self._returns = {
            name: next((line.args[0].type for line in root.walk() if line.kind == "return"), NONE)
            for name, root in roots.items()
        }
        flat = {name: folded(Inliner(()).flattened(roots[name]), room[name]) for name in room}
        others = {name: root for name, root in roots.items() if name not in room}
        inliner = Inliner(apart := _too_large(others.values()))
        for function in functions_under(*others.values()):
            if function.source in apart:
                function.body = folded(inliner.flattened(function.body))
        flat |= {name: folded(inliner.flattened(root)) for name, root in others.items()}
        super().__init__(flat, taken)
        # Where each buffer starts, by name. The nearest have the shortest code.
        self.starts: dict[str, int] = {}
        self.length = _FIRST
        for place in sorted([*self.places_under(*roots), *places], key=lambda p: len(p.items)):
            if self.starts.setdefault(place.name, self.length) == self.length:
                self.length += len(place.items)

    def body(self, root: str) -> str:
        writer = _Writer(self, self._returns[root], root not in self._narrow)
        return "\n".join(writer.lines(self.roots[root]))

    def _definition(self, function: Function) -> list[str]:
        parameters = ", ".join(f"{parameter.what}_: int" for parameter in function.parameters)
        result = " -> int" * (function.returns != NONE)
        lines = comment(about(function)) + OPENING + _Writer(self, INT, True).lines(function.body)
        head = f"def {self.names[function]}({parameters}){result}:"
        return ["@micropython.viper", head, *("    " + line for line in lines)]


class _Writer(Viper):
    def __init__(self, module: ViperModule, returns: str, is_wide: bool) -> None:
        super().__init__(is_wide)
        self._module, self._returns = module, returns

    def lines(self, body: Node) -> list[str]:
        def addressed(node: Node) -> Node | None:
            if node.kind != "place":
                return None
            start = plus(Node("table", type=INT), const(4 * self._module.starts[node.what.name]))
            return Node("cast", (start,), None, WORDS)

        loops = with_while_loops(
            body.mapped(addressed), 1 if self._module.length < _FEW_WORDS else 4
        )
        return self._block(without_idle_counters(loops))

    def _value(self, node: Node) -> str:
        if node.kind == "name" and "__" in node.what:
            return str(node.what).replace("__", "_")
        return "int(words)" if node.kind == "table" else super()._value(node)

    def _signed(self, word: str) -> str:
        return f"({word} << wide >> wide)" if self._is_wide else word

    def _place(self, item: Node) -> str:
        """A load adds the whole of a constant offset for nothing."""
        buffer, index = item.args
        if buffer.kind == "cast" and buffer.has("table"):
            words, start = buffer.args[0].args
            index, offset = split_offset(index, self._module.length)
            address = f"ptr32{self._value(plus(times(index, const(4)), words))}"
            pointer = "words" if index.number == 0 else address
            return f"{pointer}[{(start.number or 0) // 4 + offset}]"
        return super()._place(item)

    def _call(self, node: Node) -> str:
        return f"{self._module.names[node.what]}({', '.join(map(self._value, node.args))})"


def _too_large(roots: Collection[Node]) -> set[Callable[..., Any]]:
    """The sources of the functions that are not to be written in line."""
    functions, sizes, apart = functions_under(*roots), dict[Function, int](), set()
    bodies = [*roots, *(function.body for function in functions)]
    uses = Counter(call.what for body in bodies for call in calls_in(body))
    for function in functions:
        size = size_of(function.body) + sum(sizes[call.what] for call in calls_in(function.body))
        is_large = size > (_MOST_REPEATED if uses[function] > 1 else _MOST_IN_LINE)
        is_apart = is_large and all(p.type in (INT, BOOL) for p in function.parameters)
        sizes[function] = 0 if is_apart else size
        apart |= {function.source} if is_apart else set()
    return apart

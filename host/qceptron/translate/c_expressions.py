"""Writes the subset's expressions as C, in `int` where their ranges allow and else in 32 bits."""

from typing import TYPE_CHECKING, NamedTuple

from qceptron.translate.ranges import Range, is_short
from qceptron.translate.source import SubsetError
from qceptron.translate.tree import BIG, BOOL, COMPARISONS, INT, Function, Node, const, operation

if TYPE_CHECKING:
    from qceptron.translate.c import Program

SCALARS = (INT, BOOL, BIG)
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


class Expressions:
    """Those of one function."""

    def __init__(self, program: "Program", function: Function) -> None:
        self._program, self._function = program, function
        # Of each local.
        self._types: dict[str, str] = {}
        # How many Bigs the present statement has needed for its working, and any statement.
        self._bigs = self._most_bigs = 0

    def _local(self, name: str) -> str:
        return name + "_" * (name in _RESERVED or name in self._program.takes[self._function])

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
                    if one.type in SCALARS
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

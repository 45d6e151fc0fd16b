"""The least and the most that an expression can be, so that C can use `int` where it is enough."""

from itertools import product

from qceptron.translate.tree import BOOL, FOLDS, Function, Node

Range = tuple[int, int]
ANY: Range = -(2**31), 2**31 - 1
# These take their extremes where their operands do.
_MONOTONE = ("+", "-", "*", "//", "<<", ">>", "neg", "min", "max")


def is_short(bounds: Range) -> bool:
    """Whether an `int` of 16 bits holds it."""
    return max(-bounds[0], bounds[1]) < 2**15


class Ranges:
    def __init__(self, function: Function) -> None:
        self._body = function.body
        self._locals: dict[str, Range] = {node.what: ANY for node in function.parameters}

    def of(self, node: Node) -> Range:
        if node.number is not None:
            return node.number, node.number
        if node.type == BOOL:
            return 0, 1
        if node.kind == "name":
            return self._of_local(node.what)
        if node.kind == "choice":
            return _hull([*self.of(node.args[1]), *self.of(node.args[2])])
        if node.kind not in FOLDS:
            return ANY
        operands = [self.of(arg) for arg in node.args]
        (low, high), (last_low, last_high) = operands[0], operands[-1]
        match node.kind:
            case "abs":
                return _hull([0, abs(low), abs(high)])
            case "&" if low >= 0 or last_low >= 0:
                return 0, min(most for least, most in operands if least >= 0)
            case "%" if last_low > 0:
                return 0, last_high - 1
            case "//" if last_low <= 0:
                return ANY
            case "<<" | ">>":
                operands[1] = max(0, min(last_low, 31)), max(0, min(last_high, 31))
        if node.kind not in _MONOTONE:
            return ANY
        return _hull([FOLDS[node.kind](*corner) for corner in product(*operands)])

    def of_counter(self, loop: Node) -> Range:
        """With the value that ends the loop, and its bounds."""
        start, stop, step = map(self.of, loop.args[:3])
        return _hull([*start, *stop, *step, stop[1] + step[1]])

    def _of_local(self, name: str) -> Range:
        if name not in self._locals:
            self._locals[name] = ANY  # for a local that is worked out from itself
            ends: list[int] = []
            for node in self._body.walk():
                if node.kind == "for" and node.what == name:
                    ends += self.of(node.args[0])[0], self.of(node.args[1])[1] - 1
                elif node.kind == "assign" and node.args[0].what == name:
                    ends += self.of(node.args[1])
            self._locals[name] = _hull(ends)
        return self._locals[name]


def _hull(numbers: list[int]) -> Range:
    return max(min(numbers), ANY[0]), min(max(numbers), ANY[1])

"""Seeded random programs in the integer subset. No value of theirs can leave ±2^29."""

import random

HEAD = """from array import array

from qceptron_core.hints import Bytes, Words
from qceptron_core.integers import Record

TABLE = array("i", (5, -70000, 0, 32768, 123456, -1, 9, -32768))
SMALL, LARGE, NEGATIVE = 7, 40000, -300


class Inner(Record):
    words: Words
    shift: int


class State(Record):
    inner: Inner
    left: Words
    right: Words
    flags: Bytes
    count: int
    stride: int
    offset: int
"""
# `inner.words` is a view of the middle of `left`, so that two buffers overlap.
MAKE = """
def make(seed):
    left, right = (array("i", [(at * at * k + seed) % 200001 - 100000 for at in range(64)])
                   for k in (577, 1291))
    inner = Inner(words=memoryview(left)[8:56], shift=seed % 5)
    return State(inner=inner, left=left, right=right, flags=bytearray(range(48)),
                 count=seed % 11, stride=1 + seed % 3, offset=seed % 9 * 5000 - 20000)
"""
_LIMIT, _STORED = 2**29, 2**20
_BUFFERS = ("state.left", "state.right", "state.inner.words")


def program(seed):
    """The text of some helpers, and of `main_<seed>(state, given)`, which calls them."""
    chance, helpers, texts = random.Random(seed), [], []
    for name in (f"pure_{seed}", f"writer_{seed}", f"main_{seed}"):
        texts.append(_Function(chance, name, list(helpers)).text())
        helpers.append(name)
    return "".join(texts)


class _Function:
    def __init__(self, chance, name, helpers):
        self.chance, self.name, self.helpers = chance, name, helpers
        self.writes, self.made = not name.startswith("pure"), 0
        self.locals, self.counters = ["given"], []

    def text(self):
        lines = [*self.block(3, 5), f"return {self.stored()}"]
        head = f"\n\ndef {self.name}(state: State, given: int) -> int:\n"
        return head + "".join(f"    {line}\n" for line in lines)

    def block(self, depth, count, is_in_loop=False):
        known, lines = list(self.locals), []
        for _ in range(self.chance.randint(1, count)):
            lines += self.statement(depth, is_in_loop)
        self.locals = known if depth < 3 else self.locals
        return lines

    def statement(self, depth, is_in_loop):
        pick = self.chance.choice
        kinds = ["new", "set", "set", "leave"] + ["store", "store", "flag", "call"] * self.writes
        kind = pick(kinds + ["if", "for", "for", "while"] * bool(depth))
        self.made += 1
        name = f"v{self.made}"
        if kind == "new":
            line = f"{name} = {self.stored()} + 0"
            self.locals.append(name)
            return [line]
        if kind == "call" and len(self.helpers) > 1:
            return [f"given = {self.helpers[1]}(state, {self.stored()})"]
        if kind == "leave":
            way = "break" if is_in_loop and pick((0, 1)) else f"return {self.stored()}"
            return [f"if {self.test(1)} and (given & 7) == 3:", f"    {way}"]
        if kind == "store":
            return [f"{pick(_BUFFERS)}[{self.index()}] = {self.stored()}"]
        if kind == "flag":
            return [f"state.flags[{self.index()}] = {self.number(1)[0]} & 255"]
        if kind == "if":
            lines = [f"if {self.test(2)}:", *_indented(self.block(depth - 1, 2, is_in_loop))]
            others = ["else:", *_indented(self.block(depth - 1, 2, is_in_loop))]
            return lines + others * pick((0, 1))
        if kind == "while":
            start = [f"{name} = {self.number(1)[0]} & 3", f"while {name} and {self.test(1)}:"]
            return start + _indented([f"{name} -= 1", *self.block(depth - 1, 2, True)])
        if kind == "for":
            bounds = pick(("state.count", "1, 10", "2, state.count, 3", "given & 7", "SMALL"))
            self.counters.append(name)
            body = self.block(depth - 1, 3, True)
            self.counters.pop()
            return [f"for {name} in range({bounds}):", *_indented(body)]
        return [f"{pick(self.locals)} = {self.stored()}"]

    def index(self):
        """From 0 to 47. A counter is at most 10."""
        forms = [f"{self.chance.choice(self.locals)} % 48", str(self.chance.randrange(48))]
        for at in self.counters[-1:] * 2:
            forms += [at, f"{at} + 33", f"{at} * state.stride + 1", f"47 - {at}", f"4 * {at} + 2"]
        return self.chance.choice(forms)

    def stored(self):
        return self.within(_STORED, *self.number(3))[0]

    def within(self, limit, text, bound):
        shift = (bound // limit).bit_length() if bound > limit else 0
        return (f"({text} >> {shift})", limit) if shift else (text, bound)

    def test(self, depth):
        pick = self.chance.choice
        first, second = self.number(depth)[0], self.number(depth - 1)[0]
        if depth > 0 and pick((0, 1)):
            return f"({self.test(depth - 1)} {pick(('and', 'or', 'and not'))} {self.test(0)})"
        order = pick(("<", "<=", ">", ">=", "==", "!="))
        return pick((f"{first} {order} {second}", first, f"({first} < -9 or {first} > LARGE)"))

    def number(self, depth):
        """Its text, and a bound on its size."""
        pick = self.chance.choice
        if depth <= 0:
            return pick(
                [(pick(self.locals), _STORED), (f"{pick(_BUFFERS)}[{self.index()}]", _STORED)] * 2
                + [(at, 10) for at in self.counters]
                + [(f"state.flags[{self.index()}]", 255), ("TABLE[given & 7]", 2**17)]
                + [
                    ("state.offset", 20000),
                    ("LARGE", 40000),
                    ("NEGATIVE", 300),
                    ("(-32767)", 2**15),
                ]
                + [(f"({pick(self.locals)} & 32767)", 2**15), ("255", 255)]
            )
        (a, p), (b, q) = (self.within(2**27, *self.number(depth - pick((1, 2)))) for _ in "ab")
        (c, r), (d, s) = self.within(2**15, a, p), self.within(2**14, b, q)
        shift = pick(("state.inner.shift", "3", f"({b} & 3)", "13"))
        divisor = pick(("SMALL", "LARGE", "NEGATIVE", f"(({b} & 1023) + 1)"))
        forms = [
            (f"({a} {pick('+-')} {b})", p + q),
            (f"({c} * {d})", r * s),
            (f"({a} {pick('&|^')} {b})", 2 * max(p, q)),
            (f"({a} // {divisor})", p),
            (f"({a} % {divisor})", 40000),
            (f"({c} << {shift})", r << 13),
            (f"({a} >> {pick((shift, '17'))})", p),
            (pick((f"(-{a})", f"abs({a})")), p),
            (f"{pick(('min', 'max'))}({a}, {b})", max(p, q)),
            (f"({a} if {self.test(depth - 1)} else {b})", max(p, q)),
            (f"({a} + ({a} {pick(('<', '=='))} {b}))", p + 1),
        ]
        if self.helpers:
            forms.append((f"{self.helpers[0]}(state, {self.within(_STORED, a, p)[0]})", _STORED))
        return self.within(_LIMIT, *pick(forms))


def _indented(lines):
    return ["    " + line for line in lines]

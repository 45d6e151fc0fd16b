"""Writes functions of the integer subset as Thumb machine code, which LLVM compiles.

The code calls nothing outside itself, and runs at any even address. So it can stand as data in a
function of MicroPython's inline assembler.
"""

from array import array
from collections.abc import Callable, Container, Mapping, Sequence
from typing import Any

from llvmlite import binding, ir

from qceptron.errors import DeviceError
from qceptron.translate.reader import Reader
from qceptron.translate.source import slots_of
from qceptron.translate.tree import BYTES, COMPARISONS, WORDS, Function, Node, statements_of

Source = Callable[..., Any]
_WORD, _BYTE = ir.IntType(32), ir.IntType(8)
_OPERATORS = {
    "+": "add", "-": "sub", "*": "mul", "<<": "shl", ">>": "ashr", "&": "and_", "|": "or_",
    "^": "xor",
}  # fmt: skip
# With no constants among the instructions, as those would need an address that 4 divides.
_FEATURES = "+execute-only,+strict-align"


def quotient(dividend: int, divisor: int) -> int:
    """`//`, for a Cortex-M0, which has no instruction for it."""
    if divisor < 0:
        dividend, divisor = -dividend, -divisor
    sign = dividend >> 31
    left, bit, found = dividend ^ sign, 1, 0
    while (left >> 4) >= divisor:
        divisor, bit = divisor << 4, bit << 4
    while (left >> 1) >= divisor:
        divisor, bit = divisor << 1, bit << 1
    while bit:
        if left >= divisor:
            left, found = left - divisor, found + bit
        divisor, bit = divisor >> 1, bit >> 1
    return found ^ sign


class Thumb:
    def __init__(
        self,
        architecture: str,
        reader: Reader,
        cold: Container[str] = (),
        others: Sequence[Any] = (),
    ) -> None:
        """A callback that the reader does not know is an entry of other such code, whose address is
        in its record's field `code`. `others` has those entries' names, in order.

        The functions of the `cold` modules are made as short as can be, and the others quick.
        """
        self.architecture, self.reader, self._cold = architecture, reader, cold
        self.others = others
        self.module, self.tables = ir.Module(), array("i")
        self._functions: dict[Source, ir.Function] = {}
        self._places: dict[str, int] = {}

    def assembly(self, name: str, entries: Mapping[int, Source], by_quarters: range) -> str:
        """A function of an entry's number and two arguments for it.

        Those `by_quarters` take a quarter of each address, which is a small int. Any other
        number gives the function's own address.
        """
        code = self.code(entries, by_quarters)
        halves = array("H", self.tables.tobytes()), array("H", code)
        tables, instructions = (
            [
                f"data(2, {', '.join(map(str, part[at : at + 24]))})"
                for at in range(0, len(part), 24)
            ]
            for part in halves
        )
        # r3 gets the address of the tables, less 8. Only `bl` can jump as far as the end.
        lines = ["mov(r3, r15)", "nop()", "bl(start)", "bl(end)", *tables]
        lines += ["label(start)", *instructions, "label(end)"]
        return (
            f"@micropython.asm_thumb\ndef {name}(r0, r1, r2):\n    " + "\n    ".join(lines) + "\n"
        )

    def code(self, entries: Mapping[int, Source], by_quarters: range) -> bytes:
        run = self._declared("run", 3)
        builder, (entry, *given, tables) = ir.IRBuilder(run.append_basic_block()), run.args
        # The function starts 6 bytes before what r3 holds, and a call sets the lowest bit.
        start = builder.sub(tables, _WORD(5))
        switch = builder.switch(entry, nowhere := run.append_basic_block())
        ir.IRBuilder(nowhere).ret(start)
        for number, source in entries.items():
            switch.add_case(number, case := run.append_basic_block())
            builder, kinds = (
                ir.IRBuilder(case),
                [p.type for p in self.reader.read(source).parameters],
            )
            values = [
                builder.shl(
                    value, _WORD(2 * (number in by_quarters and kind not in ("int", "bool")))
                )
                for value, kind in zip(given, kinds, strict=False)
            ]
            builder.ret(builder.call(self.function(source), [*values, tables]))
        return self._compiled()

    def _declared(self, name: str, parameters: int, is_hot: bool = True) -> ir.Function:
        """Every value is a word. A further parameter is the address of the tables."""
        function = ir.Function(
            self.module, ir.FunctionType(_WORD, [_WORD] * (parameters + 1)), name
        )
        function.attributes.add("nounwind")
        function.attributes.add("optsize")
        if not is_hot:
            function.attributes.add("minsize")
        return function

    def function(self, source: Source) -> ir.Function:
        if source not in self._functions:
            read = self.reader.read(source)
            name = f"{source.__module__}.{source.__name__}"
            made = self._functions[source] = self._declared(
                name, len(read.parameters), source.__module__ not in self._cold
            )
            made.linkage = "internal"
            _Writer(self, made, read)
        return self._functions[source]

    def place_of(self, table: Node) -> int:
        if table.what not in self._places:
            self._places[table.what] = 8 + 4 * len(self.tables)
            self.tables += table.known
        return self._places[table.what]

    def _compiled(self) -> bytes:
        binding.initialize_all_targets()
        binding.initialize_all_asmprinters()
        triple = self.architecture.replace("arm", "thumb") + "-none-eabi"
        machine = binding.Target.from_triple(triple).create_target_machine(
            features=_FEATURES, opt=2, reloc="static", codemodel="small"
        )
        self.module.triple, self.module.data_layout = triple, str(machine.target_data)
        # Or a loop might become a call of memcpy, or a switch a table of addresses.
        text = str(self.module).replace(
            " optsize", ' optsize "no-builtins" "no-jump-tables"="true"'
        )
        module = binding.parse_assembly(text)
        passes = binding.create_pass_builder(machine, binding.create_pipeline_tuning_options(2))
        passes.getModulePassManager().run(module, passes)
        sections = binding.ObjectFileRef.from_data(machine.emit_object(module)).sections()
        found = {section.name(): section.data() for section in sections if section.size()}
        if b".rel.text" in found or b".rodata" in found:
            raise DeviceError("this release of llvmlite writes Thumb code that needs a linker")
        return bytes(found[b".text"])


class _Writer:
    def __init__(self, thumb: Thumb, made: ir.Function, function: Function) -> None:
        self._thumb, self._made, self._ends = thumb, made, list[ir.Block]()
        self._builder = builder = ir.IRBuilder(made.append_basic_block())
        names = dict.fromkeys([p.what for p in function.parameters] + function.body.names())
        self._locals = {name: builder.alloca(_WORD) for name in names}
        for parameter, value in zip(function.parameters, made.args, strict=False):
            builder.store(value, self._locals[parameter.what])
        self._block(function.body)
        builder.ret(_WORD(0))

    def _block(self, body: Node) -> None:
        for statement in statements_of(body):
            self._statement(statement)

    def _statement(self, node: Node) -> None:
        builder = self._builder
        match node:
            case Node("assign", (Node("name", what=name), value)):
                builder.store(self._value(value), self._locals[name])
            case Node("assign", (item, value)):
                word, place = self._value(value), self._place(item)
                builder.store(builder.trunc(word, place.type.pointee), place)
            case Node("if", (test, then, otherwise)):
                with builder.if_else(self._test(test)) as branches:
                    for branch, body in zip(branches, (then, otherwise), strict=True):
                        with branch:
                            self._block(body)
            case Node("while", (test, body)):
                self._loop(lambda: self._test(test), body, lambda: None)
            case Node("for", (*bounds, body), name):
                (start, stop, step), counter = map(self._value, bounds), self._locals[name]
                builder.store(start, counter)
                self._loop(
                    lambda: builder.icmp_signed("<", builder.load(counter), stop),
                    body,
                    lambda: builder.store(
                        builder.add(builder.load(counter), step, flags=["nsw"]), counter
                    ),
                )
            case Node("break" | "return" as kind, values):
                if kind == "break":
                    builder.branch(self._ends[-1])
                else:
                    builder.ret(self._value(values[0]) if values else _WORD(0))
                builder.position_at_end(self._made.append_basic_block())
            case Node("call" | "callback"):
                self._value(node)

    def _loop(self, test: Callable[[], Any], body: Node, step: Callable[[], Any]) -> None:
        builder = self._builder
        head, turn, end = (self._made.append_basic_block() for _ in range(3))
        builder.branch(head)
        builder.position_at_end(head)
        builder.cbranch(test(), turn, end)
        builder.position_at_end(turn)
        self._ends.append(end)
        self._block(body)
        step()
        builder.branch(head)
        builder.position_at_end(self._ends.pop())

    def _test(self, node: Node) -> Any:
        return self._builder.icmp_signed("!=", self._value(node), _WORD(0))

    def _item(self, address: Any, index: Any, kind: Any = _WORD) -> Any:
        return self._builder.gep(self._builder.inttoptr(address, kind.as_pointer()), [index])

    def _place(self, item: Node) -> Any:
        buffer, index = item.args
        kind = {WORDS: _WORD, BYTES: _BYTE}[buffer.type]
        return self._item(self._value(buffer), self._value(index), kind)

    def _field(self, record: Node, name: str) -> Any:
        slot = _WORD(slots_of(record.type).index(name))
        found = self._builder.load(self._item(self._value(record), slot))
        found.set_metadata("invariant.load", self._thumb.module.add_metadata([]))
        return found

    def _value(self, node: Node) -> Any:
        builder = self._builder
        match node:
            case Node(number=int(number)):
                return _WORD(number)
            case Node("name", what=name):
                return builder.load(self._locals[name])
            case Node("table"):
                return builder.add(self._made.args[-1], _WORD(self._thumb.place_of(node)))
            case Node("cast", (value,)):
                return self._value(value)
            case Node("field", (record,), name):
                return self._field(record, name)
            case Node("item", (buffer, _)):
                item = builder.load(self._place(node), align=2 if buffer.kind == "table" else None)
                return builder.zext(item, _WORD)
            case Node("call", arguments, function):
                return self._call(function.source, *map(self._value, arguments))
            case Node("callback", (record, network, *given), name):
                values = [
                    builder.lshr(self._value(network), _WORD(2)),
                    *map(self._value, given),
                    _WORD(0),
                ]
                kind = ir.FunctionType(_WORD, [_WORD] * 3).as_pointer()
                other = builder.inttoptr(self._field(record, "code"), kind)
                return builder.call(other, [_WORD(self._thumb.others.index(name)), *values[:2]])
            case Node("choice", (test, then, otherwise)):
                return self._choice(
                    self._test(test), lambda: self._value(then), lambda: self._value(otherwise)
                )
            case Node("and" | "or" as kind, (left, right)):
                ways = [lambda: self._value(right), lambda: _WORD(int(kind == "or"))]
                return self._choice(self._test(left), *ways[:: 1 if kind == "and" else -1])
        return self._operation(node, *map(self._value, node.args))

    def _call(self, source: Source, *values: Any) -> Any:
        return self._builder.call(self._thumb.function(source), [*values, self._made.args[-1]])

    def _choice(self, test: Any, *ways: Callable[[], Any]) -> Any:
        builder, results = self._builder, []
        with builder.if_else(test) as branches:
            for branch, way in zip(branches, ways, strict=True):
                with branch:
                    results.append((way(), builder.block))
        chosen = builder.phi(_WORD)
        for value, block in results:
            chosen.add_incoming(value, block)
        return chosen

    def _operation(self, node: Node, left: Any, right: Any = None) -> Any:
        builder, kind, right = self._builder, node.kind, right or _WORD(0)
        if kind in _OPERATORS:
            return getattr(builder, _OPERATORS[kind])(left, right)
        if kind in (*COMPARISONS, "not"):
            return builder.zext(builder.icmp_signed(kind.replace("not", "=="), left, right), _WORD)
        if kind == "neg":
            return builder.neg(left)
        if kind in ("min", "max", "abs"):
            other = builder.neg(left) if kind == "abs" else right
            return builder.select(
                builder.icmp_signed("<>"[kind != "min"], left, other), left, other
            )
        found = self._quotient(left, right, node.args[1].number or 0)
        return found if kind == "//" else builder.sub(left, builder.mul(found, right))

    def _quotient(self, left: Any, right: Any, known: int) -> Any:
        builder = self._builder
        if known > 0 and known.bit_count() == 1:
            return builder.ashr(left, _WORD(known.bit_length() - 1))
        if self._thumb.architecture == "armv6m":
            return self._call(quotient, left, right)
        # The instruction rounds towards 0: one too high, if the signs differ and it is inexact.
        found = builder.sdiv(left, right)
        rest = builder.sub(left, builder.mul(found, right))
        is_inexact = builder.icmp_signed("!=", rest, _WORD(0))
        lower = builder.add(found, builder.ashr(builder.xor(rest, right), _WORD(31)))
        return builder.select(is_inexact, lower, found)

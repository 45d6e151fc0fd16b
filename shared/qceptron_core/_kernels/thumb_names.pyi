"""What the inline assembler defines, for the type checker."""

from collections.abc import Callable

_Instruction = Callable[..., None]

adc: _Instruction
add: _Instruction
and_: _Instruction
asr: _Instruction
b: _Instruction
bcc: _Instruction
bcs: _Instruction
beq: _Instruction
bge: _Instruction
bgt: _Instruction
bhi: _Instruction
bl: _Instruction
blt: _Instruction
bne: _Instruction
bx: _Instruction
cmp: _Instruction
data: _Instruction
label: _Instruction
ldr: _Instruction
lsl: _Instruction
lsr: _Instruction
mov: _Instruction
mul: _Instruction
mvn: _Instruction
neg: _Instruction
pop: _Instruction
push: _Instruction
str: _Instruction
sub: _Instruction

# Registers
r0: int
r1: int
r2: int
r3: int
r4: int
r5: int
r6: int
r7: int
r12: int
lr: int

# Labels
clip: object
column: object
count: object
fetch: object
fetched: object
inside: object
next_row: object
open_gate: object
row: object
saturate: object
scaled: object
term: object
tick: object
update: object
updating: object
error_row: object
weight: object
clip_weight: object
store: object
saturated: object
done: object

def nop() -> None: ...

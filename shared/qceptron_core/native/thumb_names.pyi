"""What the inline assembler defines, for the type checker."""

from collections.abc import Callable

_Instruction = Callable[..., None]

offset: Callable[[object], int]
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
clip_weight: object
column: object
count: object
done: object
inside: object
next_row: object
row: object
saturate: object
saturated: object
scaled: object
store: object
term: object
weight: object
within: object
word: object

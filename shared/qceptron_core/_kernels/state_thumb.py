"""state_portable.py in ARMv6-M assembly."""

import micropython
from micropython import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core._kernels.thumb_names import *

_LOAD_R4_FROM_R2 = const(0xCA10)  # ldmia r2!, {r4}
_STORE_R4_AT_R0 = const(0xC010)  # stmia r0!, {r4}


@micropython.asm_thumb
def blend(r0, r1, r2, r3):  # type: ignore[no-untyped-def]
    # r0 walks the weights up to r2, and r1 their means.
    lsl(r1, r1, 2)
    add(r0, r0, r1)
    lsl(r2, r2, 2)
    add(r2, r2, r0)
    mov(r1, r2)
    label(term)
    ldr(r4, [r0, 0])
    ldr(r5, [r1, 0])
    sub(r4, r4, r5)
    asr(r4, r3)
    add(r4, 1)
    asr(r4, r4, 1)
    add(r4, r4, r5)
    str(r4, [r1, 0])
    add(r0, 4)
    add(r1, 4)
    cmp(r0, r2)
    bne(term)
    mov(r0, 0)


@micropython.asm_thumb
def checksum(r0, r1, r2):  # type: ignore[no-untyped-def]
    # r2 walks the words up to r3. The prime in r7 is 2^24 - 3.
    lsl(r3, r2, 2)
    add(r3, r3, r0)
    lsl(r2, r1, 2)
    add(r2, r2, r0)
    mov(r7, 1)
    lsl(r7, r7, 24)
    sub(r7, 3)
    mov(r6, 31)
    mov(r0, 0)
    label(term)
    data(2, _LOAD_R4_FROM_R2)
    mul(r0, r6)
    add(r0, r0, r4)
    # Taking off the prime once for each 2^24 leaves the total within one prime of its residue.
    asr(r4, r0, 24)
    mul(r4, r7)
    sub(r0, r0, r4)
    cmp(r2, r3)
    bne(term)
    cmp(r0, r7)
    blt(inside)
    sub(r0, r0, r7)
    label(inside)
    asr(r4, r0, 31)
    and_(r4, r7)
    add(r0, r0, r4)


@micropython.asm_thumb
def copy_row(r0, r1, r2, r3):  # type: ignore[no-untyped-def]
    lsl(r2, r2, 2)
    add(r2, r2, r1)
    label(term)
    data(2, _LOAD_R4_FROM_R2, _STORE_R4_AT_R0)
    sub(r3, 1)
    bne(term)
    mov(r0, 0)

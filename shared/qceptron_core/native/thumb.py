"""The loops over weights in ARMv6-M assembly, which every Cortex-M runs, the RP2040 included.

Each function does what the Python function of its name does. Arguments arrive in r0 to r3. A record
or a buffer comes as a quarter of its address, and `offset` gives a field's place in its record.
MicroPython saves r4 to r7 and lr. Only a built copy has this code, with its constants filled in.
"""

import micropython

from qceptron_core.layout import DITHER, RATE, RATE_SHIFT, SATURATED
from qceptron_core.native.thumb_names import *
from qceptron_core.network import Layer, Network
from qceptron_core.rules.rounding import DITHER_STEP

# Instructions that the inline assembler has no name for. The loads and stores advance their base.
LOAD_R4_FROM_R2 = 0xCA10  # ldmia r2!, {r4}
LOAD_R5_FROM_R3 = 0xCB20  # ldmia r3!, {r5}
LOAD_R5_R6_FROM_R0 = 0xC860  # ldmia r0!, {r5, r6}
LOAD_R5_R6_R7_FROM_R0 = 0xC8E0  # ldmia r0!, {r5, r6, r7}
STORE_R4_AT_R0 = 0xC010  # stmia r0!, {r4}
STORE_R4_AT_R3 = 0xC310  # stmia r3!, {r4}
ADD_LR_TO_R3 = 0x4473  # add r3, lr
COMPARE_R3_WITH_LR = 0x4573  # cmp r3, lr
COMPARE_R2_WITH_IP = 0x4562  # cmp r2, ip


@micropython.asm_thumb
def forward(r0):  # type: ignore[no-untyped-def]
    # Scaling. r1 is the layer. r0 walks the table, r2 the readings and r3 the scaled ones, to lr.
    lsl(r1, r0, 2)
    ldr(r4, [r1, offset(Layer.columns)])
    lsl(r4, r4, 2)
    beq(scaled)
    ldr(r0, [r1, offset(Layer.table)])
    ldr(r2, [r1, offset(Layer.readings)])
    ldr(r3, [r1, offset(Layer.scaled)])
    add(r4, r4, r3)
    mov(lr, r4)
    label(column)
    data(2, LOAD_R4_FROM_R2, LOAD_R5_R6_FROM_R0)  # reading; low, span
    sub(r7, r4, r5)
    cmp(r7, r6)
    bhi(clip)
    mov(r4, r7)
    label(inside)
    data(2, LOAD_R5_R6_R7_FROM_R0)  # middle, multiplier, shift
    sub(r4, r4, r5)
    mul(r4, r6)
    asr(r4, r7)
    add(r4, 1)
    asr(r4, r4, 1)
    data(2, STORE_R4_AT_R3, COMPARE_R3_WITH_LR)
    bne(column)
    b(scaled)

    label(clip)
    cmp(r4, r5)
    bge(count)
    mov(r6, 0)
    label(count)
    mov(r4, r6)
    ldr(r5, [r1, offset(Layer.clips)])
    ldr(r6, [r1, offset(Layer.scaled)])
    sub(r5, r5, r6)
    add(r5, r5, r3)
    ldr(r6, [r5, 0])
    add(r6, 1)
    lsr(r7, r6, 29)
    bne(inside)
    str(r6, [r5, 0])
    b(inside)

    # Dot products. r3 walks the weights, and r2 the inputs up to ip. lr is the row's net input.
    label(scaled)
    ldr(r4, [r1, offset(Layer.terms)])
    lsl(r4, r4, 2)
    ldr(r2, [r1, offset(Layer.inputs)])
    add(r4, r4, r2)
    mov(r12, r4)
    ldr(r3, [r1, offset(Layer.weights)])
    ldr(r6, [r1, offset(Layer.weight_shift)])
    ldr(r7, [r1, offset(Layer.product_shift)])
    ldr(r4, [r1, offset(Layer.nets)])
    label(row)
    mov(lr, r4)
    ldr(r2, [r1, offset(Layer.inputs)])
    mov(r0, 0)
    label(term)
    data(2, LOAD_R5_FROM_R3, LOAD_R4_FROM_R2)
    asr(r5, r6)
    mul(r5, r4)
    asr(r5, r7)
    add(r0, r0, r5)
    data(2, COMPARE_R2_WITH_IP)
    bne(term)
    mov(r4, lr)
    str(r0, [r4, 0])
    add(r4, 4)
    ldr(r5, [r1, offset(Layer.rows)])
    lsl(r5, r5, 2)
    ldr(r0, [r1, offset(Layer.nets)])
    add(r5, r5, r0)
    cmp(r4, r5)
    bne(row)
    mov(r0, 0)


@micropython.asm_thumb
def update(r0):  # type: ignore[no-untyped-def]
    # r1 is the layer, r0 its header, r2 the row, r4 its error and then its gain, r7 the word limit.
    lsl(r1, r0, 2)
    ldr(r0, [r1, offset(Layer.header)])
    mov(r7, 0)
    mvn(r7, r7)
    lsr(r7, r7, 3)
    mov(r2, 0)
    label(row)
    ldr(r3, [r1, offset(Layer.errors)])
    lsl(r4, r2, 2)
    add(r3, r3, r4)
    ldr(r4, [r3, 0])
    cmp(r4, 0)
    beq(next_row)
    lsr(r6, r7, 12)  # the error limit
    bl(saturate)

    mov(r3, DITHER_STEP >> 24)
    lsl(r3, r3, 8)
    add(r3, (DITHER_STEP >> 16) & 255)
    lsl(r3, r3, 8)
    add(r3, (DITHER_STEP >> 8) & 255)
    lsl(r3, r3, 8)
    add(r3, DITHER_STEP & 255)
    ldr(r5, [r0, 4 * DITHER])
    add(r3, r3, r5)
    and_(r3, r7)
    str(r3, [r0, 4 * DITHER])
    ldr(r5, [r0, 4 * RATE])
    mul(r4, r5)
    ldr(r5, [r0, 4 * RATE_SHIFT])
    mov(r6, 29)
    sub(r6, r6, r5)
    lsr(r3, r6)
    add(r4, r4, r3)
    asr(r4, r5)
    beq(next_row)
    ldr(r6, [r1, offset(Layer.gain_limit)])
    bl(saturate)

    # r3 walks the weights and r2 the inputs up to ip. r1 is the gain, r7 twice the limit in r6.
    push({r1, r2})
    ldr(r5, [r1, offset(Layer.terms)])
    lsl(r5, r5, 2)
    mul(r2, r5)
    ldr(r3, [r1, offset(Layer.weights)])
    add(r3, r3, r2)
    ldr(r2, [r1, offset(Layer.inputs)])
    add(r5, r5, r2)
    mov(r12, r5)
    ldr(r5, [r1, offset(Layer.fixed_terms)])
    lsl(r5, r5, 2)
    add(r2, r2, r5)
    add(r3, r3, r5)
    mov(r1, r4)
    mov(r6, r7)
    lsl(r7, r7, 1)
    label(weight)
    data(2, LOAD_R4_FROM_R2)
    mul(r4, r1)
    ldr(r5, [r3, 0])
    add(r4, r4, r5)
    add(r5, r4, r6)
    cmp(r5, r7)
    bhi(clip_weight)
    label(store)
    data(2, STORE_R4_AT_R3, COMPARE_R2_WITH_IP)
    bne(weight)
    mov(r7, r6)
    pop({r1, r2})

    label(next_row)
    add(r2, 1)
    ldr(r3, [r1, offset(Layer.rows)])
    cmp(r2, r3)
    blt(row)
    b(done)

    label(clip_weight)
    bl(saturate)
    b(store)

    # Clamp r4 to ±r6, and count it if that changes r4.
    label(saturate)
    mov(r5, r6)
    cmp(r4, r5)
    bgt(saturated)
    neg(r5, r6)
    cmp(r4, r5)
    bge(within)
    label(saturated)
    mov(r4, r5)
    ldr(r5, [r0, 4 * SATURATED])
    add(r5, 1)
    lsl(r5, r5, 3)
    bcs(within)
    lsr(r5, r5, 3)
    str(r5, [r0, 4 * SATURATED])
    label(within)
    bx(lr)

    label(done)
    mov(r0, 0)


@micropython.asm_thumb
def backpropagate(r0):  # type: ignore[no-untyped-def]
    # r1 is the network. r4 goes down the neurons' places among the output layer's inputs. r3 walks
    # a neuron's outgoing weights, lr apart, and r2 the errors up to ip.
    lsl(r1, r0, 2)
    ldr(r0, [r1, offset(Network.output)])
    ldr(r4, [r0, offset(Layer.terms)])
    lsl(r4, r4, 2)
    mov(lr, r4)
    ldr(r4, [r0, offset(Layer.rows)])
    lsl(r4, r4, 2)
    ldr(r2, [r0, offset(Layer.errors)])
    add(r4, r4, r2)
    mov(r12, r4)
    ldr(r6, [r1, offset(Network.blame_weight_shift)])
    ldr(r7, [r1, offset(Network.blame_product_shift)])
    ldr(r4, [r1, offset(Network.neurons)])
    lsl(r4, r4, 2)
    label(column)
    push({r4})
    ldr(r0, [r1, offset(Network.output)])
    ldr(r3, [r0, offset(Layer.weights)])
    add(r3, r3, r4)
    ldr(r2, [r0, offset(Layer.errors)])
    mov(r0, 0)
    label(term)
    ldr(r5, [r3, 0])
    data(2, ADD_LR_TO_R3, LOAD_R4_FROM_R2)
    asr(r5, r6)
    mul(r5, r4)
    asr(r5, r7)
    add(r0, r0, r5)
    data(2, COMPARE_R2_WITH_IP)
    bne(term)

    # r0 is the blame. r3 is the neuron's output, and then its error, unless it is off.
    pop({r4})
    ldr(r2, [r1, offset(Network.output)])
    ldr(r2, [r2, offset(Layer.inputs)])
    add(r2, r2, r4)
    ldr(r3, [r2, 0])
    sub(r4, 4)
    ldr(r2, [r1, offset(Network.blame)])
    add(r2, r2, r4)
    str(r0, [r2, 0])
    cmp(r3, 0)
    beq(store)
    ldr(r5, [r1, offset(Network.blame_shift)])
    mov(r3, 1)
    lsl(r3, r5)
    lsr(r3, r3, 1)
    add(r3, r3, r0)
    asr(r3, r5)
    label(store)
    ldr(r2, [r1, offset(Network.hidden)])
    ldr(r2, [r2, offset(Layer.errors)])
    add(r2, r2, r4)
    str(r3, [r2, 0])
    cmp(r4, 0)
    bne(column)
    mov(r0, 0)


@micropython.asm_thumb
def blend(r0, r1, r2, r3):  # type: ignore[no-untyped-def]
    # r0 walks the means and r2 the weights, while r1 counts them down.
    lsl(r0, r0, 2)
    lsl(r4, r1, 2)
    mov(r1, r2)
    mov(r2, r4)
    label(term)
    data(2, LOAD_R4_FROM_R2)
    ldr(r5, [r0, 0])
    sub(r4, r4, r5)
    asr(r4, r3)
    add(r4, 1)
    asr(r4, r4, 1)
    add(r4, r4, r5)
    data(2, STORE_R4_AT_R0)
    sub(r1, 1)
    bne(term)
    mov(r0, 0)


@micropython.asm_thumb
def copy(r0, r1, r2, r3):  # type: ignore[no-untyped-def]
    lsl(r0, r0, 2)
    add(r2, r2, r1)
    lsl(r2, r2, 2)
    label(word)
    data(2, LOAD_R4_FROM_R2, STORE_R4_AT_R0)
    sub(r3, 1)
    bne(word)
    mov(r0, 0)


@micropython.asm_thumb
def checksum(r0, r1):  # type: ignore[no-untyped-def]
    # Python calls this one, so r0 is a whole address. r2 walks the words up to r3.
    mov(r2, r0)
    lsl(r3, r1, 2)
    add(r3, r3, r0)
    mov(r7, 1)  # the prime, 2^24 - 3
    lsl(r7, r7, 24)
    sub(r7, 3)
    mov(r6, 31)
    mov(r0, 0)
    label(word)
    data(2, LOAD_R4_FROM_R2)
    mul(r0, r6)
    add(r0, r0, r4)
    # Taking off the prime once for each 2^24 leaves the total within one prime of its residue.
    asr(r4, r0, 24)
    mul(r4, r7)
    sub(r0, r0, r4)
    cmp(r2, r3)
    bne(word)
    cmp(r0, r7)
    blt(inside)
    sub(r0, r0, r7)
    label(inside)
    asr(r4, r0, 31)
    and_(r4, r7)
    add(r0, r0, r4)

"""Exact linear algebra on whole numbers, done modulo a prime so that numpy can do the work.

An unlucky prime can only make independent columns look dependent. Callers verify what they get.
"""

import math
from fractions import Fraction

import numpy as np

from qceptron.analysis.exact import Wholes
from qceptron.array_types import Ints

# Below 2^25, so that a sum of 8,192 products fits 64 bits.
PRIMES = (33554393, 33554383, 33554371)


def independent(matrix: Wholes, prime: int) -> tuple[list[int], list[int]]:
    """The rows and columns of a largest invertible part, favouring early ones."""
    left = (matrix % prime).astype(np.int64)
    rows, columns = [], []
    for column in range(left.shape[1]):
        if len(found := np.flatnonzero(left[:, column])):
            rest, row = left[:, column:], int(found[0])
            pivot = rest[row] * pow(int(rest[row, 0]), -1, prime) % prime
            rest[:] = (rest - np.outer(rest[:, 0], pivot)) % prime
            rows.append(row)
            columns.append(column)
    return rows, columns


def solve(square: Wholes, right: Wholes, prime: int) -> tuple[Wholes, int]:
    """Numerators and a positive denominator of x with square @ x = right, by Dixon's lifting.

    `square` is a part that `independent` chose, in its order, so elimination needs no swaps.
    """
    inverse = _inverse((square % prime).astype(np.int64), prime)
    # Hadamard's bound on the determinants in Cramer's rule.
    lengths = (square * square).sum(axis=1) + right * right
    bits = sum(length.bit_length() for length in lengths) // 2 + 1
    solution, modulus = np.zeros(len(right), dtype=object), 1
    while modulus.bit_length() <= 2 * bits + 2:
        digit = (inverse @ (right % prime).astype(np.int64) % prime).astype(object)
        right = (right - square @ digit) // prime
        solution += digit * modulus
        modulus *= prime
    # The small fraction with a given residue has the denominator that best fits residue / modulus.
    denominator, limit = 1, math.isqrt(modulus // 2)
    for residue in solution:
        share = Fraction(residue * denominator % modulus, modulus)
        denominator *= share.limit_denominator(limit).denominator
    half = modulus // 2
    return (solution * denominator + half) % modulus - half, denominator


def _inverse(square: Ints, prime: int) -> Ints:
    size = len(square)
    both = np.hstack([square, np.eye(size, dtype=np.int64)])
    for at in range(size):
        pivot = both[at] * pow(int(both[at, at]), -1, prime) % prime
        both = (both - np.outer(both[:, at], pivot)) % prime
        both[at] = pivot
    return both[:, size:]

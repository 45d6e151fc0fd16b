"""Counts the Boolean functions that `check` proves separable: count_separable.py INPUTS.

The known counts are 14, 104 and 1,882 for 2, 3 and 4 inputs. Four inputs take a few minutes.
"""

import sys
from itertools import product

import numpy as np

from qceptron.analysis.exact import Points
from qceptron.analysis.inequalities import Inequalities
from qceptron.analysis.proof import Solution, prove

KNOWN = {1: 4, 2: 14, 3: 104, 4: 1882}


def count_separable(inputs: int) -> int:
    corners = Points(np.array(list(product((0.0, 1.0), repeat=inputs))), bias=True)
    count = 0
    for outputs in product((False, True), repeat=2**inputs):
        sides = np.flatnonzero(outputs), np.flatnonzero(np.logical_not(outputs))
        found = prove(Inequalities.two_sides(corners, *sides))
        if found is None:
            raise RuntimeError(f"undecided: {outputs}")
        count += isinstance(found, Solution)
    return count


if __name__ == "__main__":
    inputs = int(sys.argv[1]) if len(sys.argv) > 1 else 4
    count = count_separable(inputs)
    print(f"{count:,} of the {2**2**inputs:,} functions of {inputs} inputs are separable")
    sys.exit(count != KNOWN[inputs])

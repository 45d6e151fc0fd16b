"""Times every public call beside its peer, and prints the tables of docs/performance.md.

python tools/benchmark.py [--firmware M3.elf] [--emlearn FILE.mpy] [--seed N]

The firmware is MicroPython's for the mps2-an385, a Cortex-M3, with ulab built in. Without it, only
the host is timed. The seed draws one more size for each table, which nothing has been tuned to.
"""

import argparse
from collections.abc import Iterable
from pathlib import Path

import numpy as np

import board_speed
import host_speed


def print_tables(tables: Iterable[tuple[str, dict[str, dict[str, str]]]]) -> None:
    for title, columns in tables:
        print(f"| {title} |", " | ".join(columns), "|\n|---|" + "---:|" * len(columns))
        for row in dict.fromkeys(row for column in columns.values() for row in column):
            print(f"| {row} |", " | ".join(column.get(row, "") for column in columns.values()), "|")
        print(flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    for option in ("--firmware", "--emlearn"):
        parser.add_argument(option, type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--board-only", action="store_true")
    given = parser.parse_args()
    random = np.random.default_rng(given.seed)
    inputs, classes, rows = random.integers((5, 2, 2_000), (60, 9, 50_000)).tolist()
    if given.firmware:
        board = board_speed.Board(given.firmware, given.emlearn)
        print_tables(board_speed.tables(board, [(4, 2), (12, 3), (64, 10), (inputs, classes)]))
    if not given.board_only:
        print_tables(host_speed.tables((rows, inputs, classes)))

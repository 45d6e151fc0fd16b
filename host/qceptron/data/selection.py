"""The user's say in how a file is read. Kept free of heavy imports, for the CLI's sake."""

from dataclasses import dataclass
from typing import Literal

# The column in which `qceptron record` numbers its recordings.
RECORDING_COLUMN = "recording"


@dataclass(frozen=True)
class Selection:
    """Columns are given by name, in any letter case, or by number from 1."""

    target: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    task: Literal["classify", "regress"] | None = None
    group: str | None = None
    time: str | None = None
    # Numbers that mean "no reading", each with its column, or with None for every column.
    missing: tuple[tuple[str | None, float], ...] = ()
    # Settle a file that is ambiguous; None means that the file decides.
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    # Textbook tables: no numeric column is taken for an id or a timestamp, nor a value for a code.
    keep_all: bool = False

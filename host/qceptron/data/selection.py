"""The user's say in how a file is read. Kept free of heavy imports, for the CLI's sake."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

from qceptron.data.option import Checked, Heading, option

# The column in which `qceptron record` numbers its recordings.
RECORDING_COLUMN = "recording"

_common = partial(option, Heading.COMMON, default=(), also="check demo predict")
_data = partial(option, Heading.DATA, also="check demo predict")


@dataclass(frozen=True)
class Selection(Checked):
    """Columns are given by name, in any letter case, or by number from 1."""

    target: tuple[str, ...] = _common("COL", "The column to learn. Default: the last. Repeatable.")
    drop: tuple[str, ...] = _common("COL", "Leave a column out. Repeatable.")
    keep: tuple[str, ...] = _data(
        "COL",
        "Use a column that was left out, or every value of a target. Repeatable.",
        default=(),
        also="check",
    )
    task: Literal["classify", "regress", "novelty"] | None = _data(
        "NAME",
        "What to learn. Default: judged from the target.",
        choices=("classify", "regress", "novelty"),
        also="check",
    )
    label_from: str | None = _data(
        "NAME",
        "Where each file's label comes from.",
        choices=("name", "whole-name", "folder", "whole-folder", "column"),
    )
    group: str | None = option(
        Heading.SCORE, "COL", "Hold out rows together if they share this column's value."
    )
    time: str | None = option(Heading.SCORE, "COL", "The column that says when each row was taken.")
    sample_rate: float | None = option(
        Heading.SIGNAL,
        "HZ",
        "Readings a second, if the data has no timestamps.",
        (1e-9, 1e9),
        also="check predict",
    )
    axes: int | None = option(
        Heading.SIGNAL,
        "N",
        "Each line is a whole window, with N axes in turn. Default: judged from the lines.",
        (1, 1024),
        also="check predict",
    )
    as_is: bool = _data(
        None,
        "Go on although the units, sample rates or layout look wrong.",
        default=False,
        also="check predict",
    )
    # Each number comes with its column, or with None for every column.
    missing: tuple[tuple[str | None, float], ...] = _data(
        "[COL=]VALUE",
        "A number that means 'no reading'. Repeatable.",
        default=(),
        also="check predict",
    )
    separator: str | None = _data("CHAR", "The character between cells, if the file is ambiguous.")
    decimal: str | None = _data("CHAR", "The decimal mark, if the file is ambiguous.")
    header: bool | None = _data(
        None, "Whether the first row holds names, if the file is ambiguous."
    )
    # Textbook tables: no numeric column is taken for an id or a timestamp, nor a value for a code.
    keep_all: bool = False
    # Raw readings for a window: far values are signal, such as impulses or clipping at full scale.
    raw: bool = False

    @property
    def target_task(self) -> Literal["classify", "regress"] | None:
        """What is normal is learned as a single class."""
        return "classify" if self.task == "novelty" else self.task

"""Where rows come from, so that a message can send the user to the file and the line."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from qceptron.array_types import Ints
from qceptron.output_files import csv_text


class Place(NamedTuple):
    """Follows the word "row" in a sentence. `file` is None unless several files were read."""

    row: int | None
    file: str | None = None

    def __str__(self) -> str:
        return f"{self.row} of {self.file}" if self.file else str(self.row)

    def to_json(self) -> dict[str, Any]:
        return {"row": self.row} | ({"file": self.file} if self.file else {})

    def cells(self) -> list[object]:
        """For a CSV file, under `Files.place_columns`."""
        return [csv_text(self.file), self.row] if self.file else [self.row]


@dataclass(frozen=True)
class Files:
    """Empty for arrays and data frames."""

    # The files, folders and patterns that the user named.
    given: tuple[str, ...] = ()
    # The files that were read, in order, and their names below the folder that holds them all.
    paths: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    without_rows: tuple[str, ...] = ()

    @property
    def are_several(self) -> bool:
        return len(self.paths) > 1

    @property
    def place_columns(self) -> list[str]:
        return ["file", "row"] if self.are_several else ["row"]

    def places(self, rows: Ints, file_numbers: Ints | None) -> list[Place]:
        if file_numbers is None:
            return list(map(Place, rows.tolist()))
        return list(map(Place, rows.tolist(), (self.names[at] for at in file_numbers.tolist())))

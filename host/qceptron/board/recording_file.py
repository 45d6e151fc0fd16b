"""The CSV that recordings are appended to. Rows go in whole, and nothing earlier is rewritten."""

import csv
import io
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from qceptron.board.existing_csv import Heading, read_heading
from qceptron.data.reading.printed_line import Reading
from qceptron.data.selection import RECORDING_COLUMN
from qceptron.data.units import mixed_units
from qceptron.errors import InputError
from qceptron.output_files import csv_text

_NEW_FILE = Heading((), False, ",", ".", "utf-8", None)


class RecordingFile:
    """`columns` are those that the board prints. A new file has none until they are set."""

    def __init__(
        self, path: Path, label: str | None, label_column: str, waits: bool = False
    ) -> None:
        """If it `waits`, rows are written only by `add_recordings`."""
        self.path, self._waits = path, waits
        self.waiting: list[dict[str, float]] = []
        found = read_heading(path) if path.exists() and path.stat().st_size else None
        self._heading = found or _NEW_FILE
        self.number = (self._heading.last_recording or 0) + 1
        self._own = {RECORDING_COLUMN: str(self.number)}
        if label is not None:
            self._own[label_column] = csv_text(label)
        self._names: tuple[str, ...] = ()
        self.columns: tuple[str, ...] = ()
        # Of the first reading, by column.
        self.units: dict[str, str] = {}
        self._rows = 0
        if found:
            self._adopt(found.names, label_column)

    def set_columns(self, columns: Sequence[str]) -> None:
        keys = [_key(name) for name in (*columns, *self._own)]
        if len(set(keys)) < len(keys) or not all(keys):
            raise InputError(f"the columns {', '.join((*columns, *self._own))} need distinct names")
        self.columns = tuple(columns)
        self._names = (RECORDING_COLUMN, *columns, *list(self._own)[1:])

    def cells_of(self, reading: Reading) -> dict[str, float] | None:
        """The reading by column, or None if it does not match the file's columns."""
        names = self._keys(reading)
        if len(reading.numbers) != len(self.columns) or set(names) != set(map(_key, self.columns)):
            return None
        return dict(zip(names, reading.numbers, strict=True))

    def has_its_units(self, reading: Reading, row: int) -> bool:
        """False if one was cut off. Raises if one differs, so that 900 mV never joins 1.2 V."""
        cells = list(zip(self._keys(reading), reading.numbers, reading.units, strict=True))
        for name, number, unit in cells:
            if unit not in (usual := self.units.setdefault(name, unit), ""):
                raise InputError(
                    f"row {row} from the board has {number:g}{unit} for {name!r}. "
                    f"{mixed_units(unit, usual)} Print each column in one unit."
                )
        return all(unit == self.units[name] or number == 0 for name, number, unit in cells)

    def append(self, cells: dict[str, float]) -> None:
        (self.waiting.append if self._waits else self._write)(cells)

    def add_recordings(self, recordings: Sequence[range]) -> int:
        """Each is some of the waiting rows. Returns how many were written."""
        for number, rows in enumerate(recordings, self.number):
            self._own[RECORDING_COLUMN] = str(number)
            for row in rows:
                self._write(self.waiting[row])
        return self._rows

    def _write(self, cells: dict[str, float]) -> None:
        heading, decimal = self._heading, self._heading.decimal
        own = {_key(name): text for name, text in self._own.items()}
        row = [
            own[key] if key in own else repr(cells[key]).removesuffix(".0").replace(".", decimal)
            for key in map(_key, self._names)
        ]
        text = io.StringIO()
        writer = csv.writer(text, delimiter=heading.separator, lineterminator="\n")
        try:
            if not self._rows:
                if not heading.has_header:
                    writer.writerow(map(csv_text, self._names))
                elif not self.path.read_bytes().rstrip(b"\0").endswith((b"\n", b"\r")):
                    text.write("\n")
            writer.writerow(row)
            self._add_whole(text.getvalue())
        except (OSError, UnicodeError) as error:
            kept = f"; the {self._rows} rows so far are in it" if self._rows else ""
            raise InputError(f"cannot add to {self.path}: {error}{kept}") from error
        self._rows += 1

    def _add_whole(self, text: str) -> None:
        """A full disk takes part of a row, and a cut label would later be read as a class."""
        size = self.path.stat().st_size if self.path.exists() else None
        try:
            with self.path.open("a", encoding=self._heading.encoding, newline="") as file:
                file.write(text)
        except OSError:
            with suppress(OSError):
                if size is None:
                    self.path.unlink()
                else:
                    os.truncate(self.path, size)
            raise

    def _keys(self, reading: Reading) -> list[str]:
        return [_key(name) for name in reading.names or self.columns]

    def _adopt(self, names: tuple[str, ...], label_column: str) -> None:
        keys = [_key(name) for name in names]
        if missing := [name for name in self._own if _key(name) not in keys]:
            raise InputError(
                f"{self.path} has no column {missing[0]!r}: "
                "record into a new file, or name the label's column with --target"
            )
        if _key(label_column) in keys and label_column not in self._own:
            raise InputError(
                f"{self.path} has a column {label_column!r}: give its value with --label"
            )
        own = set(map(_key, self._own))
        self._names = names
        self.columns = tuple(name for name in names if _key(name) not in own)


def _key(name: str) -> str:
    """Names match in any letter case, and as they stand in the file."""
    return csv_text(name).strip().casefold()

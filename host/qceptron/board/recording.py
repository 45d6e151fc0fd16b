"""`record`: appends the rows that a board prints to a CSV file."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import serial

from qceptron.board.recording_file import RecordingFile
from qceptron.data.limits import MAX_LINE_CHARS
from qceptron.data.phrases import counted
from qceptron.data.reading.printed_line import Reading, parse_line
from qceptron.errors import DeviceError, InputError
from qceptron.link.connection import DEFAULT_TIMEOUT, Connection, Notify, open_connection
from qceptron.link.console import tracebacks_in
from qceptron.link.processes import SIMULATORS
from qceptron.link.repl import STATUS_BAR, ReplSilentError, ScriptError
from qceptron.output_files import PathLike, check_outputs

_LINES_TO_AGREE = 3
_LINES_TO_GIVE_UP = 10
# After this much silence, what comes next is the start of a line.
_QUIET_SECONDS = 0.1
_HINT_SECONDS = 5


@dataclass
class Recording:
    """What `record` returns.

    Attributes:
        path, number: the file, and this recording's number in it.
        columns, rows: the file's columns, and how many rows were added.
        movements: how many recordings `events` made of the stream.
        skipped: how many lines were not whole rows of numbers.
        refused: how many rows had other columns than the file.
    """

    path: Path
    number: int
    columns: tuple[str, ...] = ()
    rows: int = 0
    movements: int = 0
    skipped: int = 0
    refused: int = 0
    last_skipped: str = ""


def record(
    output: PathLike,
    *,
    device: str = "auto",
    label: str | None = None,
    target: str = "label",
    columns: Sequence[str] = (),
    count: int | None = None,
    seconds: float | None = None,
    events: bool = False,
    run: PathLike | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    progress: Callable[[int], None] | None = None,
    notify: Notify | None = None,
) -> Recording:
    """Append the rows that a board prints to a CSV file, until a limit or Ctrl-C.

    Args:
        output: the CSV file.
        device: "auto", a serial port or a pyserial URL.
        label, target: the class or value of these rows, and the name of its column.
        columns: names for the columns of a new file.
        count, seconds: stop after this many rows, or this long.
        events: cut the stream into a recording for each movement, once it has ended.
        run: a script to run on the board meanwhile. Without one, nothing is sent to the board.
        progress: called with the number of rows so far.
        timeout, notify: as for `compare`.

    Returns:
        A Recording.

    Raises:
        InputError: the rows do not fit the file, or an option is wrong.
        DeviceError: the board prints no rows, is lost, or its script fails. Earlier rows are kept.
    """
    if device in SIMULATORS:
        raise InputError(f"--device {device} prints no readings: name a board's port")
    if (count is not None and count < 1) or (seconds is not None and not seconds > 0):
        raise InputError("--count and --seconds must be above 0")
    if label is not None and not label.strip():
        raise InputError("--label is empty")
    check_outputs([(output, None)], [run])
    file = RecordingFile(Path(output), label, target, waits=events)
    if columns and file.columns and tuple(columns) != file.columns:
        raise InputError(f"{output} already has the columns {', '.join(file.columns)}")
    if columns and not file.columns:
        file.set_columns(columns)
    script = None if run is None else _read_script(Path(run))
    notify = notify or (lambda _: None)
    result = Recording(Path(output), file.number)

    with open_connection(device, timeout, notify) as board:
        try:
            with suppress(KeyboardInterrupt):
                readings = _readings(board, script, seconds, result, notify)
                _take_rows(readings, file, result, count, progress, notify)
        except (OSError, ReplSilentError, ScriptError) as error:
            crashed = isinstance(error, ScriptError)
            cause = f"{run} failed on the board ({error})" if crashed else f"lost {board.name}"
            kept = f"; the {result.rows} rows so far are in {output}" * bool(result.rows)
            stopped = DeviceError(cause + kept)
            stopped.partial = {"rows": result.rows}
            raise stopped from error
        finally:
            if file.waiting:
                _cut(file, result, notify)
    if not result.rows:
        hint = "is its program running?"
        if result.refused:
            hint = "too few lines were alike to tell the columns, so name them with --columns"
        elif result.last_skipped:
            hint = f"its last line was {result.last_skipped!r}, but a row is like 1,2,3 or x:1 y:2"
        raise DeviceError(f"{board.name} printed no rows of numbers: {hint}")
    if units := [f"{name!r} in {unit}" for name, unit in file.units.items() if unit]:
        notify(f"Wrote the numbers without their units: {', '.join(units)}.")
    result.columns = file.columns
    return result


def _cut(file: RecordingFile, result: Recording, notify: Notify) -> None:
    import pandas as pd

    from qceptron.model.movements import movements_in

    cells = pd.DataFrame(file.waiting)
    # A clock would always move.
    readings = cells.loc[:, ~cells.diff().gt(0)[1:].all()].to_numpy()
    movements = (movements_in(readings) or movements_in(readings, 1)) if readings.size else []
    # Part of a gesture would teach the wrong shape.
    whole = [movement.rows for movement in movements if movement.is_whole]
    result.movements = len(whole)
    result.rows = file.add_recordings(whole or [range(len(cells))])
    found = counted(len(whole), "movement")
    if len(whole) < len(movements):
        found += f", and left out {len(movements) - len(whole)} that the start or the end cut short"
    notify(f"Found {found}." if whole else "Found no movement, so kept the stream whole.")


def _read_script(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot read {path}: {error}") from error


def _take_rows(
    readings: Iterator[Reading],
    file: RecordingFile,
    result: Recording,
    count: int | None,
    progress: Callable[[int], None] | None,
    notify: Notify,
) -> None:
    # A tag such as "env:" is believed as new columns are: once several lines agree on it.
    tag: tuple[str, ...] = ()
    other_tags = set()

    def add(readings: list[Reading]) -> bool:
        """True once there are enough."""
        # All are checked before any is written: the first may be the odd one.
        numbered = enumerate(readings, result.rows + 1)
        whole = [reading for row, reading in numbered if file.has_its_units(reading, row)]
        result.skipped += len(readings) - len(whole)
        for reading in whole:
            file.append(file.cells_of(reading) or {})
            result.rows += 1
            if progress:
                progress(result.rows)
            if result.rows == count:
                return True
        return False

    def adopt(alike: list[Reading]) -> bool:
        nonlocal tag
        first, tag = alike[0], alike[0].tag
        if not file.columns:
            file.set_columns(first.names or [f"x{n + 1}" for n in range(len(first.numbers))])
        result.refused -= len(alike)
        return add(alike)

    # Until a row is taken: the lines that might be rows, by their shape.
    waiting: defaultdict[object, list[Reading]] = defaultdict(list)
    for reading in readings:
        fits = file.cells_of(reading) is not None
        if fits and reading.tag == tag:
            if add([reading]):
                return
            continue
        result.refused += 1
        if fits and result.rows and reading.tag not in other_tags:
            other_tags.add(reading.tag)
            this, usual = (" ".join(words) for words in (reading.tag, tag))
            notify(f"Leaving out rows tagged {this!r}, since the first rows had {usual!r}.")
        if result.rows:
            continue
        alike = waiting[reading.tag, reading.names, len(reading.numbers)]
        alike.append(reading)
        if file.columns and not fits and len(alike) >= _LINES_TO_GIVE_UP:
            _refuse(file, reading)
        # Boot noise has lone numbers in it, so those must come more often to be believed.
        needed = _LINES_TO_AGREE if len(reading.numbers) > 1 else _LINES_TO_GIVE_UP
        if (fits or not file.columns) and len(alike) >= needed and adopt(alike):
            return
    if waiting and not result.rows:
        alike = max(waiting.values(), key=len)
        if file.columns and file.cells_of(alike[0]) is None:
            _refuse(file, alike[0])
        if len(alike) > 1:
            adopt(alike)


def _refuse(file: RecordingFile, reading: Reading) -> None:
    printed = ", ".join(reading.names) if reading.names else f"{len(reading.numbers)} numbers"
    raise InputError(
        f"the board prints {printed} on a line, but {file.path} has the {len(file.columns)} "
        f"columns {', '.join(file.columns)}: record into a new file"
    )


def _readings(
    board: Connection, script: str | None, seconds: float | None, result: Recording, notify: Notify
) -> Iterator[Reading]:
    if script is not None:
        board.take_console().start(script, board.timeout)
    start, hinted, noise = time.monotonic(), False, b""
    for line in _lines(board.channel.port, at_line_start=script is not None):
        elapsed = time.monotonic() - start
        if elapsed > (seconds or math.inf):
            return
        if not result.rows and not hinted and elapsed > _HINT_SECONDS:
            notify(f"No rows from {board.name} yet. Is its program running? Ctrl-C stops.")
            hinted = True
        reading = parse_line(line.decode(errors="replace")) if line else None
        if reading:
            yield reading
        elif line.strip():
            result.skipped += 1
            result.last_skipped = (
                line.decode(errors="replace").strip("\x04> ")[:80] or result.last_skipped
            )
            noise = (noise + line + b"\n")[-MAX_LINE_CHARS:]
            for traceback in tracebacks_in(noise):
                notify(f"{board.name} printed:\n{traceback}")
                noise = b""
            # The raw REPL ends a script with 0x04, any exception's text, 0x04 and its prompt.
            if script is not None and b"\x04\x04>" in line:
                return
            if script is not None and b"\x04>" in line:
                raise ScriptError(result.last_skipped)


def _lines(port: serial.SerialBase, at_line_start: bool) -> Iterator[bytes]:
    """Whole lines, and an empty one when the port is quiet. The first may be cut, so it goes."""
    quiet_until, pending = time.monotonic() + _QUIET_SECONDS, b""
    discard = not at_line_start
    while True:
        data = port.read(
            max(1, getattr(port, "in_waiting", 0))
        )  # a longer read is lost with the port
        if discard and not (data or pending) and time.monotonic() > quiet_until:
            discard = False
        *lines, pending = (
            (pending + data).replace(b"\r", b"\n").replace(b"\x04>", b"\x04>\n").split(b"\n")
        )
        if lines and discard:
            lines[0], discard = b"", False
        if len(pending) > MAX_LINE_CHARS:
            pending, discard = b"?", True
        yield from [STATUS_BAR.sub(b"", line) for line in lines] or [b""]

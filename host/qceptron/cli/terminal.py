"""All that reaches the terminal goes through here, so that no file's text can drive it."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from qceptron.output_files import printable

_REDRAW_SECONDS = 0.05


def say(*lines: str) -> None:
    print(printable("\n".join(lines)), flush=True)


def warn(*lines: str) -> None:
    """Notices go to stderr, which leaves stdout to the result."""
    if lines:
        print(printable("\n".join(lines)), file=sys.stderr, flush=True)


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, allow_nan=False), flush=True)


def print_result(result: Any, as_json: bool, lines: Iterable[str]) -> None:
    if as_json:
        print_json(result.to_json())
    else:
        say(*lines)


def table(rows: Iterable[Sequence[object]], text_columns: int = 1) -> list[str]:
    """Aligned lines. The first columns are text, and the rest are set to the right."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join(
            cell.ljust(width) if at < text_columns else cell.rjust(width)
            for at, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in cells
    ]


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int | None], None]]:
    """Yields a function of the work done and its total. It draws only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich import progress
    from rich.console import Console

    columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    with progress.Progress(title, *columns, console=Console(stderr=True), transient=True) as bar:
        task, drawn = bar.add_task(title, total=None), 0.0

        def advance(done: int, total: int | None) -> None:
            nonlocal drawn
            if time.monotonic() - drawn > _REDRAW_SECONDS:
                drawn = time.monotonic()
                bar.update(task, completed=done, total=total)

        yield advance

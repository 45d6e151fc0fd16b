"""The errors that the library raises, each with the exit status that the CLI gives it."""

from collections.abc import Iterator
from contextlib import contextmanager


class QceptronError(Exception):
    """The base of every error that the library raises. Its message names the cause."""

    exit_status = 2


class InputError(QceptronError, ValueError):
    """A file, an array or an option cannot be used."""


class DeviceError(QceptronError):
    """The device, or the link to it, failed.

    Attributes:
        partial: counts of what was done before the failure, or None.
    """

    exit_status = 3
    partial: dict[str, object] | None = None


@contextmanager
def refused_as(kind: type[QceptronError], opening: str = "") -> Iterator[None]:
    """Turns a ValueError, which is how the core refuses, into one of the errors above."""
    try:
        yield
    except ValueError as error:
        raise kind(f"{opening}{error}") from error

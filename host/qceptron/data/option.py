"""An option is declared once, as a field of a dataclass, by `option`.

Its checks, its place on the command line and in `--help`, and a report's command follow from that.
"""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from numbers import Integral
from typing import Any, get_args, get_origin

from qceptron.errors import InputError

# The end of a range that is open but for infinity and overflow.
HUGE = 1e30


class Heading(StrEnum):
    """The sections of `--help`, in order."""

    COMMON = "Common options"
    ANSWERS = "The answers"
    DATA = "Reading the data"
    SIGNAL = "Raw readings"
    SCORE = "Scoring"
    TRAINING = "Training"
    MODEL = "The kind of model"
    ALARM = "Novelty and alarms"
    FORMAT = "Scaling and number format"
    DEVICE = "The device"


@dataclass(frozen=True)
class Option:
    heading: Heading
    metavar: str | None
    help: str
    within: tuple[float, float] | None = None
    choices: Sequence[str] = ()
    default: Any = None
    # It is for a new model, so it cannot go with a saved one.
    shapes: bool = False
    # The commands that take it, with spaces between them. `also` adds to `commands`.
    commands: str = "compare train sweep"
    also: str = ""
    # Turns the command line's text into the library's value, or raises ValueError.
    parse: Callable[[Any], Any] = lambda value: value
    # Unless they are given, `declared` takes these from the field's name and type.
    flag: str = ""
    kind: Any = None

    def goes_with(self, command: str) -> bool:
        return command in f"{self.commands} {self.also}".split()

    def checked(self, value: Any) -> Any:
        if self.kind is int and not isinstance(value, Integral):
            raise InputError(f"{self.flag} is {value!r}, but must be a whole number")
        if self.within and not self.within[0] <= value <= self.within[1]:
            low, high = self.within
            span = f"at most {high}" if low == -HUGE and value > high else f"from {low} to {high}"
            raise InputError(f"{self.flag} is {value}, but must be {span}")
        if self.choices and value not in self.choices:
            raise InputError(f"{self.flag} must be one of {', '.join(self.choices)}")
        return int(value) if self.kind is int else value  # JSON takes none of numpy's


def option(*facts: Any, **more: Any) -> Any:
    """A dataclass field that is an option. The arguments are those of `Option`."""
    made = Option(*facts, **more)
    return field(default_factory=lambda: copy(made.default), metadata={"option": made})


def declared(group: Any) -> dict[str, Option]:
    """The options of a dataclass, by the name of their keyword."""
    options = {}
    for entry in fields(group):
        if made := entry.metadata.get("option"):
            types = (entry.type, *get_args(entry.type))
            text = list[str] if get_origin(entry.type) in (tuple, Mapping) else str
            kind = made.kind or next((kind for kind in (bool, int, float) if kind in types), text)
            flag = made.flag or "--" + entry.name.replace("_", "-")
            options[entry.name] = replace(made, flag=flag, kind=kind)
    return options


class Checked:
    """The base of a dataclass of options, which refuses a value that its declaration does."""

    def __post_init__(self) -> None:
        for name, known in declared(self).items():
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, known.checked(value))

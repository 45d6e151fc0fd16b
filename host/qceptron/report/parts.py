"""What a page is made of. Text in these is plain: the template escapes it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from qceptron.model.scores import Score
from qceptron.report.wording import Section

Mood = Literal["good", "doubtful", "bad"]

_LABEL_WIDTH = 20


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    # Data URLs. A chart that can use a page's whole width has a second image for that.
    image: str
    wide_image: str = ""
    # Names stay out of the image, where a long one would not fit: each has a colour here.
    legend: Sequence[tuple[str, str]] = ()


@dataclass(frozen=True)
class Bars:
    title: str
    caption: str
    # A name, its figure, and its bar's length from 0 to 1.
    rows: Sequence[tuple[str, str, float]]


@dataclass(frozen=True)
class Tile:
    heading: str
    caption: str
    # For each lane: its colour, and points in a box of 1000 by 100 as SVG lists them.
    lanes: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Gallery:
    title: str
    caption: str
    tiles: Sequence[Tile]
    legend: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Cell:
    text: str
    # From 0 to 1.
    shade: float = 0.0
    marked: bool = False


@dataclass(frozen=True)
class HeatMap:
    title: str
    caption: str
    columns: Sequence[object]
    rows: Sequence[tuple[object, Sequence[Cell]]]

    @property
    def width(self) -> int:
        """In characters, when cells wrap at spaces and long row labels wrap too."""
        label = min(_LABEL_WIDTH, max(len(str(label)) for label, _ in self.rows))
        columns = zip(self.columns, *(cells for _, cells in self.rows), strict=True)
        texts = (" ".join([str(head), *(cell.text for cell in cells)]) for head, *cells in columns)
        return label + 1 + sum(max(map(len, text.split())) + 1 for text in texts)


@dataclass(frozen=True)
class Boundary:
    """What boundary.js draws."""

    drawing: dict[str, Any]


@dataclass(frozen=True)
class Command:
    caption: str
    # Quoted for a POSIX shell.
    line: str
    remarks: Sequence[str]


Part = Chart | Bars | Gallery | HeatMap | Boundary | Section


@dataclass(frozen=True)
class Page:
    name: str
    source: str
    commands: Sequence[Command]
    verdict: str
    mood: Mood
    # Sentences under the verdict.
    summary: Sequence[str] = ()
    parts: Sequence[Part] = ()
    notes: Sequence[str] = field(default_factory=tuple)

    def in_view_of(self, score: Score | None) -> Self:
        """A good verdict on a poor model takes in the score's first warning."""
        if self.mood != "good" or not (score and score.warnings):
            return self
        warning = score.warnings[0]
        finding = self.verdict.removeprefix("Pass: ").removesuffix(".")
        return replace(
            self,
            verdict=f"{finding[0].upper()}{finding[1:]}, but {warning[0].lower()}{warning[1:]}",
            mood="doubtful",
        )

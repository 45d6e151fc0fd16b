"""What all charts share. They are SVG images, of a size that does not grow with the run."""

import base64
import io
from collections.abc import Sequence
from typing import Any
from warnings import catch_warnings, filterwarnings

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator
from numpy.typing import NDArray

from qceptron.array_types import Floats, Ints
from qceptron.data.dataset import Dataset
from qceptron.data.phrases import listed_names
from qceptron.output_files import printable
from qceptron.report.parts import Chart
from qceptron.report.ticks import ticks

BLUE, ORANGE, GREEN, RED, GREY = "#0b62a4", "#d97400", "#1b8a5a", "#c62828", "#666666"
PALETTE = (BLUE, ORANGE, GREEN, "#a23b9b", RED, "#6d4c41", "#0097a7", "#7a7a00")
_SIZE, _WIDE_SIZE = (4.8, 3.4), (11, 3.4)
_MOST_BREAKS, _GAP_STEPS = 40, 20
# Far enough for any run that has not diverged, and well inside what an axis can span.
FARTHEST = 1e30


def new_axes(across: str, up: str) -> Axes:
    axes = Figure(figsize=_SIZE, layout="constrained").add_subplot()
    axes.set_xlabel(_short(across), parse_math=False)
    axes.set_ylabel(_short(up), parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    return axes


def in_true_units(axes: Axes) -> None:
    """For axes in the user's units, once all has been drawn."""
    for axis in (axes.xaxis, axes.yaxis):
        labels = ticks(*axis.get_view_interval())
        axis.set_ticks([*labels], [*labels.values()])


def over_samples(data: Dataset, up: str) -> Axes:
    """Across are the positions in `data`, which are labelled by time or else by row."""
    is_timed, several = data.time_of(0) is not None, data.files.are_several
    axes = new_axes("time" if is_timed else "row of its file" if several else "row", up)
    positions = np.unique(np.linspace(0, len(data) - 1, 9).astype(int)[1::2]).tolist()
    labels = [data.time_of(at) or str(data.file_rows[at]) for at in positions]
    axes.set_xticks(positions, [label.replace(" ", "\n") for label in labels])
    axes.set_xlim(-0.5, len(data) - 0.5)
    if len(breaks := _breaks(data)) <= _MOST_BREAKS:
        for start in breaks:
            axes.axvline(start + 0.5, color="black", linewidth=1.2, zorder=3)
    return axes


def about_breaks(data: Dataset) -> str:
    """For the caption of a chart `over_samples`."""
    if not (count := len(_breaks(data))):
        return ""
    text = " The samples stand side by side, however far apart in time."
    if count <= _MOST_BREAKS:
        text += " A black line marks a gap, or the start of a recording."
    if data.file_numbers is not None:
        names = [data.files.names[at] for at in dict.fromkeys(data.file_numbers.tolist())]
        text += f" The files, in turn: {listed_names(names)}."
    return text


def _breaks(data: Dataset) -> Ints:
    is_break = np.diff(np.zeros(len(data)) if data.takes is None else data.takes) != 0
    if data.times is not None and (steps := np.abs(np.diff(data.times))).any():
        is_break |= steps > _GAP_STEPS * np.median(steps[steps > 0])
    return np.flatnonzero(is_break)


def outline(values: Floats, most: int) -> tuple[Ints, Floats]:
    """A line through at most twice so many positions, which keeps every peak."""
    if len(values) <= 2 * most:
        return np.arange(len(values)), values
    starts = bins(len(values), most)
    ends = np.c_[np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)]
    return starts.repeat(2), ends.ravel()


def chart(
    axes: Axes,
    title: str,
    caption: str,
    legend: Sequence[tuple[str, str]] = (),
    is_wide: bool = False,
) -> Chart:
    images = [_image(axes, size) for size in (_SIZE, _WIDE_SIZE)[: 1 + is_wide]]
    return Chart(title, caption, images[0], images[-1] * is_wide, legend)


def _image(axes: Axes, size: tuple[float, float]) -> str:
    image, figure = io.BytesIO(), axes.figure
    assert isinstance(figure, Figure)
    figure.set_size_inches(size)
    # Text stays text, so the browser's fonts draw any script. The salt makes pages repeatable.
    settings: dict[Any, str] = {"svg.fonttype": "none", "svg.hashsalt": "qceptron"}
    with matplotlib.rc_context(settings), catch_warnings():
        filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(image, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"


def bins(count: int, most: int) -> Ints:
    return np.linspace(0, count, min(count, most), endpoint=False).astype(np.int64)


def drawable(values: NDArray[Any]) -> Floats:
    return np.where(np.abs(values) < FARTHEST, values, np.nan)


def _short(name: str) -> str:
    name = printable(name)
    # Long names often differ only at their ends.
    return name if len(name) <= 34 else f"{name[:15]}...{name[-16:]}"

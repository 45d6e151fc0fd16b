"""Files that hold one signal at a known rate: WAV, and Edge Impulse's JSON."""

import io
import json
import re
import struct
import warnings
from collections.abc import Sequence

import numpy as np

from qceptron.array_types import Floats
from qceptron.data.cells import tidy
from qceptron.data.table import Column, NoRowsError, Table, unique_names, word_array
from qceptron.errors import InputError

_WAV = re.compile(rb"(RIF[FX]|RF64).{4}WAVE", re.DOTALL)
_EDGE_IMPULSE = re.compile(rb'(\xef\xbb\xbf)?\s*\{.{0,4096}?"payload"\s*:\s*\{', re.DOTALL)


def is_signal(opening: bytes) -> bool:
    return bool(_WAV.match(opening) or (_EDGE_IMPULSE.match(opening) and b'"sensors"' in opening))


def signal_table(content: bytes, source: str) -> Table:
    """A reading's row is its number, from 1."""
    return (_sound if _WAV.match(content) else _edge_impulse)(content, source)


def _sound(content: bytes, source: str) -> Table:
    """Every depth is brought to 16 bits, so that files of one sound agree."""
    from scipy.io import wavfile

    try:
        with warnings.catch_warnings(action="ignore"):  # about tags, and a recorder's unset size
            rate, samples = wavfile.read(io.BytesIO(content))
    except (ValueError, EOFError, struct.error, UnboundLocalError, ZeroDivisionError) as error:
        raise InputError(f"{source} is not a readable WAV file. Save it as 16-bit PCM.") from error
    kind, values = samples.dtype, (samples[:, None] if samples.ndim == 1 else samples) * 1.0
    full_scale = 1 if kind.kind == "f" else 2 ** (8 * kind.itemsize - 1)
    values = np.rint((values / full_scale - (kind.kind == "u")) * 2**15)
    names = [f"channel{at + 1}" for at in range(values.shape[1])]
    return _table(source, names, [""] * len(names), values, rate)


def _edge_impulse(content: bytes, source: str) -> Table:
    try:
        payload = json.loads(content)["payload"]
        sensors, rate = payload["sensors"], 1000 / payload["interval_ms"]
        names, units = (
            [tidy(str(one.get(key, ""))) for one in sensors] for key in ("name", "units")
        )
        values = np.array(payload["values"], np.float64).reshape(len(payload["values"]), len(names))
    except (ValueError, KeyError, TypeError, AttributeError, ZeroDivisionError) as error:
        raise InputError(
            f"{source} is not whole Edge Impulse data. Its payload needs interval_ms, sensors, and "
            "values with a number for each sensor."
        ) from error
    return _table(source, names, [unit * (unit != "N/A") for unit in units], values, rate)


def _table(
    source: str, names: Sequence[str], units: Sequence[str], values: Floats, rate: float
) -> Table:
    if not values.size or not 0 < rate < np.inf:
        raise NoRowsError(f"{source} has no readings, or no sample rate.")
    values, rows = np.where(np.isfinite(values), values, np.nan), np.arange(len(values))
    columns = [
        Column(name, True, numbers, word_array(), rows[:0], unit=unit)
        for name, unit, numbers in zip(unique_names(names), units, values.T, strict=True)
    ]
    return Table(source, columns, rows + 1, rows, True, stamps=rows / rate)

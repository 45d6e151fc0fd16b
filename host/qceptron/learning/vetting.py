"""Stops a run on training data that reads well, but would teach the wrong thing."""

import numpy as np
import pandas as pd

from qceptron.array_types import Flags, Floats
from qceptron.data.dataset import Dataset
from qceptron.data.load import Source, load
from qceptron.data.phrases import listed, listed_names
from qceptron.data.selection import Selection
from qceptron.data.units import CONVERT
from qceptron.errors import InputError
from qceptron.learning.options import Options
from qceptron.model.unscored import recordings_of

# Sizes this far apart, with no recording in between, are more likely other units than states.
_UNITS_APART = 100
_MOST_PLACES = 7
# One g as accelerometers give it, and how far a movement may take a recording's mean from that.
_GRAVITY, _SWING = {"g": 1, "m/s2": 9.81, "mg": 1000}, 1.6


def training_rows(source: Source, selection: Selection, options: Options) -> Dataset:
    data = load(source, selection, ranges=options.ranges)
    if not selection.as_is:
        refuse_mixed_scales(data)
    return data


def refuse_mixed_scales(data: Dataset) -> None:
    """Few files say which unit they are in, but their numbers may show that it is not the same."""
    keys, names = recordings_of(data)
    if len(names) < 2:
        return
    _refuse_mixed_gravity(data, pd.DataFrame(data.values).groupby(keys).mean(), names)
    for feature, column in zip(data.schema.features, data.values.T, strict=True):
        sizes = pd.Series(np.abs(column)).groupby(keys).quantile(0.75).sort_values()
        sizes = sizes[sizes > 0]
        gaps = np.diff(np.log(sizes.to_numpy()))
        if gaps.max(initial=0) < np.log(_UNITS_APART):
            continue
        small, large = np.split(sizes.index.to_numpy(), [gaps.argmax() + 1])
        if _are_other_units(data, column, np.isin(keys, small), np.isin(keys, large)):
            raise InputError(
                f"{data.source} seems to mix units: column {feature!r} is about "
                f"{sizes[large].median():.3g} in {listed([names[key] for key in sorted(large)])}, "
                f"but {sizes[small].median():.3g} in "
                f"{listed([names[key] for key in sorted(small)])}. {CONVERT}"
            )


def _are_other_units(data: Dataset, column: Floats, small: Flags, large: Flags) -> bool:
    """A sensor that is merely quiet, or in the dark, still counts in the same steps."""
    is_coarser = _is_coarser(column[large], column[small])
    if data.schema.task_name != "classify" or len(data.schema.features) < 2:
        return is_coarser
    low, high = (np.abs(data.values[rows]).mean(axis=0) for rows in (small, large))
    if len(np.intersect1d(data.columns[-1][small], data.columns[-1][large])):
        return is_coarser or bool((high > _UNITS_APART * low).all())
    # One column that sets classes apart may only be printed to so many digits.
    return is_coarser and sum(_is_coarser(one[large], one[small]) for one in data.values.T) > 1


def _is_coarser(large: Floats, small: Floats) -> bool:
    fine, coarse = _step_of(small), _step_of(large)
    return coarse > 30 * fine and bool(fine or coarse >= 1)


def _step_of(values: Floats) -> float:
    """The last decimal place that the values are written to, or 0 if they have all their digits."""
    for step in 10.0 ** -np.arange(_MOST_PLACES):
        if np.allclose(values / step, np.rint(values / step), rtol=0, atol=1e-4):
            return float(step)
    return 0.0


def _refuse_mixed_gravity(data: Dataset, means: pd.DataFrame, names: dict[int, str]) -> None:
    """An accelerometer's three axes add up to gravity, which tells its unit."""
    axes = sorted(name.casefold() for name in data.schema.features)
    stems = {axis.replace(letter, "", 1) for axis, letter in zip(axes, "xyz", strict=False)}
    if len(axes) != 3 or len(stems) > 1 or not any(stem[:1] in "a" for stem in stems):
        return
    sizes = np.linalg.norm(means, axis=1) + 1e-300
    files = {
        unit: [names[key] for key in means.index[abs(np.log(sizes / size)) < np.log(_SWING)]]
        for unit, size in _GRAVITY.items()
    }
    found = [f"{unit} in {listed(some)}" for unit, some in files.items() if some]
    if len(found) > 1 and sum(map(len, files.values())) > 0.8 * len(sizes):
        raise InputError(
            f"{data.source} seems to mix units: {listed_names(data.schema.features)} look like "
            f"an acceleration in {', but in '.join(found)}. {CONVERT}"
        )

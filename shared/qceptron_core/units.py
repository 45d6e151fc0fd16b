"""From values in the units of the training data to whole readings."""

from qceptron_core.hints import Readings, Words
from qceptron_core.integers import whole
from qceptron_core.layout import READING_LIMIT


def take_real(into: Words, values: Readings, units: Readings, origins: Readings) -> bool:
    """False unless each value gives a whole reading within range, as it usually does.

    A column that is read as it is has no unit. There are no origins if they are all 0.
    """
    columns, has_origins = len(units), len(origins)
    if len(values) != columns:
        return False
    for column in range(columns):
        value, unit = values[column], units[column]
        if unit:
            if has_origins:
                value = value - origins[column]
            nearest = round(value / unit)
        else:
            nearest = round(value)
            if nearest != value:
                return False
        reading = whole(nearest)
        if reading < -READING_LIMIT or reading > READING_LIMIT:
            return False
        into[column] = reading
    return True

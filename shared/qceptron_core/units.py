"""From values in the units of the training data to readings, and to scaled inputs."""

import struct
from array import array

from qceptron_core import runtime
from qceptron_core.hints import Any, Values, Words
from qceptron_core.integers import Record, clamp, count
from qceptron_core.layout import LOW, MIDDLE, MULTIPLIER, SCALER_WORDS, SHIFT, SPAN
from qceptron_core.model import zeros
from qceptron_core.native.hatch import GIVEN, SINGLE, TAKE_REAL, TARGET, UNITS, open_hatch


class Units(Record):
    """A column with a unit has fine enough readings. One that is read as it is keeps fractions."""

    inputs: int  # any further columns are a regression's targets
    readings: Words
    fractions: Words  # each with 16 bits, to be added to its reading
    singles: Words  # each column's unit as a 32-bit float, or 0 if it is read as it is
    # A model's scaling.
    table: Words
    clips: Words
    scaled: Words

    def __init__(
        self,
        hatch: "list[Any]",
        pairs: "list[tuple[float, ...]]",
        names: "tuple[str, ...]",
        takes: str,
        limit: int,
        **fields: Any,
    ) -> None:
        """Each column has a unit and an origin, and each input a name. Readings stop at ±limit.

        `takes` starts the message for a wrong number of values.
        """
        if not all(pair[0] for pair in pairs):
            raise ValueError("a column's unit is too small for this board's floats")
        self._hatch, self._names, self._takes, self._limit = hatch, names, takes, limit
        self._pairs = [None if pair == (1, 0) else pair for pair in pairs]
        is_single = 1 + 2.0**-25 == 1 < 1 + 2.0**-23
        # An origin is too rare to be worth a board's flash in native code.
        fits = all(is_single and 1e-20 < p[0] < 1e20 and not p[1] for p in self._pairs if p)
        packed = (struct.pack("<f", pair[0] if fits and pair else 0) for pair in self._pairs)
        singles, fractions = array("i", b"".join(packed)), zeros(len(pairs))
        super().__init__(inputs=len(names), singles=singles, fractions=fractions, **fields)
        hatch[SINGLE] = is_single and float
        if fits:
            open_hatch(hatch, UNITS, self, runtime.functions.get("units", ()))

    def take(self, values: Values, scaled: int, targets: Any = None) -> None:
        """Find the readings, and scale so many columns. With none to scale, readings are rounded.

        `targets` is a value, or a list of several.
        """
        hatch = self._hatch
        hatch[GIVEN], hatch[TARGET] = values, targets
        if not hatch[TAKE_REAL](TAKE_REAL, hatch, scaled):
            self._take_plainly(values, scaled, targets)

    def _take_plainly(self, values: Values, scaled: int, targets: Any) -> None:
        inputs, limit = self.inputs, self._limit
        if len(values) != inputs:
            raise ValueError(self._takes % inputs + ", ".join(self._names))
        if scaled > inputs:
            values = list(values) + (list(targets) if scaled > inputs + 1 else [targets])
            if len(values) != scaled:
                raise ValueError("this model has %d targets" % (scaled - inputs))
        for column, value in enumerate(values):
            if value - value != 0:
                raise ValueError("%s is not a finite number" % value)
            pair, fine = self._pairs[column], 0
            if pair:  # no other is divided, as a board's floats hold only 24 bits
                value = (value - pair[1]) / pair[0]
            value = -limit if value < -limit else limit if value > limit else value
            reading = round(value)
            if scaled and not pair and reading != value:
                fine = round(float(value - reading) * 65536)
            self.readings[column], self.fractions[column] = reading + (fine >> 16), fine & 65535
        if scaled:
            scale_finely(self, scaled)


def scale_finely(units: Units, columns: int) -> None:
    """As a step scales its readings, but with their fractions."""
    table = units.table
    for column in range(columns):
        entry, fraction = column * SCALER_WORDS, units.fractions[column]
        low, multiplier = table[entry + LOW], table[entry + MULTIPLIER]
        above = units.readings[column] - low
        if above < 0 or above + (fraction > 0) > table[entry + SPAN]:
            above, fraction = clamp(above, 0, table[entry + SPAN]), 0
            count(units.clips, column)
        product = (above - table[entry + MIDDLE]) * multiplier
        if fraction:  # times the multiplier, a byte at a time
            lower = (fraction & 255) * (multiplier >> 8) + (
                ((fraction & 255) * (multiplier & 255)) >> 8
            )
            lower += (fraction >> 8) * (multiplier & 255)
            product += (fraction >> 8) * (multiplier >> 8) + (lower >> 8)
        units.scaled[column] = ((product >> table[entry + SHIFT]) + 1) >> 1

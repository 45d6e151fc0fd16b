"""The rate over the course of training."""

import math
from dataclasses import dataclass

from qceptron.data.dataset import Floats
from qceptron.options import Options

# With a rate above this over |x|^2, the rows of a heavy tail throw lms too far to recover.
_PEAK_GAIN = 16
_LONG_RUNS = (40_000, 80_000)


@dataclass(frozen=True)
class Schedule:
    """The rate halves every `interval` steps, `halvings` times."""

    rate: float
    interval: int = 0
    halvings: int = 0

    @property
    def mean_rate(self) -> float:
        """If each of its rates has an equal share of the steps."""
        return self.rate * (2 - 2.0**-self.halvings) / (self.halvings + 1)


def choose(rule: str, terms: int, energy: Floats, steps: int, options: Options) -> Schedule:
    """`energy` is each row's |x|^2 over the `terms` inputs; once scaled, its mean is `terms`."""
    regress = rule in ("lms", "nlms")
    if options.rate is not None:
        rate, halvings = options.rate, options.halvings or 0
    else:
        rate = _default_rate(rule, terms, float(energy.mean()) or 1.0, options)
        if rule == "lms" and options.activation in (None, "linear"):
            rate = min(rate, _PEAK_GAIN / (float(energy.max()) or 1.0))
        # A long run can afford a lower floor, which leaves less noise in the weights.
        usual = 6 if regress else 4 + sum(steps > length for length in _LONG_RUNS)
        halvings = usual if options.halvings is None else options.halvings
    return spanning(rate, halvings, steps, options)


def spanning(rate: float, halvings: int, steps: int, options: Options) -> Schedule:
    """A schedule that by default gives each of its rates an equal share of the steps."""
    if not halvings:
        return Schedule(rate)
    return Schedule(rate, options.interval or min(2**24, max(1, steps // (halvings + 1))), halvings)


def _default_rate(rule: str, terms: int, energy: float, options: Options) -> float:
    if rule == "nlms":
        return 0.5
    if rule == "lms":
        # A curve's slope enters a step twice, and the sigmoid's is a quarter at most.
        boost = {"sigmoid": 16, "tanh": 2}.get(options.activation or "", 1)
        return 0.4 * boost / (2 * max(energy, options.hidden) if options.hidden else energy)
    rate = 0.5 * math.sqrt(terms) / energy
    return min(rate / 2, 0.06) if options.hidden else rate

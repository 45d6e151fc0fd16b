"""The default length of training, and the rate over it."""

import math
from dataclasses import dataclass

from qceptron.options import Options

_ONE_EPOCH_ROWS = 100_000


@dataclass(frozen=True)
class Schedule:
    """The rate halves every `interval` steps, `halvings` times."""

    rate: float
    interval: int = 0
    halvings: int = 0


def default_epochs(rows: int, regress: bool, hidden: bool) -> int:
    """Enough steps to converge, since ten epochs of four rows teach nothing."""
    steps = 24_000 if regress else 18_000 if hidden else 12_000
    return max(math.ceil(steps / rows), 2 if rows < _ONE_EPOCH_ROWS else 1)


def choose(rule: str, terms: int, energy: float, steps: int, options: Options) -> Schedule:
    """`energy` is the mean |x|^2 of the `terms` inputs, which is `terms` once they are scaled."""
    regress = rule in ("lms", "nlms")
    if options.rate is not None:
        rate, halvings = options.rate, options.halvings or 0
    else:
        rate = _default_rate(rule, terms, energy, options)
        halvings = (6 if regress else 4) if options.halvings is None else options.halvings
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

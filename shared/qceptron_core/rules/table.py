"""What each learning rule is. The core and the host's planner ask here, and never test a name."""

from qceptron_core.hints import Callable, Settings
from qceptron_core.network import Network
from qceptron_core.rules import curved, delta, logistic, nlms, pa, perceptron


class Rule:
    def __init__(
        self,
        # It returns the rule's `find_errors`, so that a board need not load the rules to list them.
        errors: "Callable[[], Callable[[Network], None]]",
        regresses: bool = False,  # it learns values, not classes
        is_delta: bool = False,  # its error is the miss itself, so it can take an activation
        mistake_driven: bool = False,  # its errors are -1, 0 or 1
        needs_energy: bool = False,  # it divides by |x|^2
        allows_hidden: bool = True,
        averages: bool = False,  # it predicts from a running mean of its weights
        probabilistic: bool = False,  # its errors are misses in probability, which show drift
        margin: "int | None" = None,  # the default; None if it takes no margin
        error_frac: int = 14,
        rate: "Callable[[int], float]" = lambda count: count**-0.5 / 8,  # the default, by terms
    ) -> None:
        self.errors, self.regresses, self.is_delta = errors, regresses, is_delta
        self.mistake_driven, self.needs_energy = mistake_driven, needs_energy
        self.allows_hidden, self.averages = allows_hidden, averages
        self.probabilistic = probabilistic
        self.margin, self.error_frac, self.rate = margin, error_frac, rate
        self.is_damped = regresses and needs_energy


RULES = {
    "logistic": Rule(lambda: logistic.find_errors, probabilistic=True),
    "perceptron": Rule(lambda: perceptron.find_errors, mistake_driven=True),
    "margin": Rule(lambda: perceptron.find_errors, mistake_driven=True, margin=1),
    "averaged": Rule(
        lambda: perceptron.find_errors,
        mistake_driven=True,
        allows_hidden=False,
        averages=True,
        margin=0,
    ),
    "pa": Rule(
        lambda: pa.find_errors, needs_energy=True, allows_hidden=False, margin=1, error_frac=16
    ),
    # This rate stays stable with readings spread over the whole input range.
    "lms": Rule(
        lambda: delta.find_errors,
        regresses=True,
        is_delta=True,
        rate=lambda count: 1 / (16 * count),
    ),
    "nlms": Rule(
        lambda: nlms.find_errors,
        regresses=True,
        needs_energy=True,
        allows_hidden=False,
        error_frac=16,
        rate=lambda count: 0.25,
    ),
}
# What stands for a delta rule whose activation is not linear.
CURVED = "curved"


def rule_names() -> "list[str]":
    """One for each `find_errors`, in an order that every runtime agrees on."""
    return sorted(RULES) + [CURVED]


def rule_of(settings: Settings) -> str:
    return str(settings["rule"]) if settings["activation"] == "linear" else CURVED


def errors_of(name: str) -> "Callable[[Network], None]":
    return curved.find_errors if name == CURVED else RULES[name].errors()


def default_rule(regresses: bool) -> str:
    return "lms" if regresses else "logistic"


def rules_that(key: "Callable[[Rule], object]") -> str:
    """Their names, for a message."""
    return " or ".join(sorted([name for name in RULES if key(RULES[name])]))

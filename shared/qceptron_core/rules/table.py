"""What each learning rule is. The core and the host's planner ask here, and never test a name."""

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable

    from qceptron_core.hints import RuleModule
    from qceptron_core.rules import delta, logistic, nlms, pa, perceptron

    # A board loads a rule's module by name, so this is where the type checker sees them.
    _MODULES: tuple[RuleModule, ...] = (delta, logistic, nlms, pa, perceptron)


class Rule:
    def __init__(
        self,
        module: str,  # in rules/
        regresses: bool = False,  # it learns values, not classes
        mistake_driven: bool = False,  # its errors are -1, 0 or 1
        needs_energy: bool = False,  # it divides by |x|^2
        allows_hidden: bool = True,
        averages: bool = False,  # it predicts from a running mean of its weights
        probabilistic: bool = False,  # its errors are misses in probability, which show drift
        native: bool = False,  # tools/generate_viper.py holds its errors: one rule for each task
        margin: "int | None" = None,  # the default; None if it takes no margin
        error_frac: int = 14,
        rate: "Callable[[int], float]" = lambda count: count**-0.5 / 8,  # the default, by terms
    ) -> None:
        self.module, self.regresses, self.mistake_driven = module, regresses, mistake_driven
        self.needs_energy, self.allows_hidden, self.averages = needs_energy, allows_hidden, averages
        self.probabilistic, self.native, self.margin = probabilistic, native, margin
        self.error_frac, self.rate = error_frac, rate
        # Its error is the miss itself, so it takes an activation; or that over a damped |x|^2.
        self.is_delta = module == "delta"
        self.is_damped = regresses and needs_energy


RULES = {
    "logistic": Rule("logistic", probabilistic=True, native=True),
    "perceptron": Rule("perceptron", mistake_driven=True),
    "margin": Rule("perceptron", mistake_driven=True, margin=1),
    "averaged": Rule(
        "perceptron", mistake_driven=True, allows_hidden=False, averages=True, margin=0
    ),
    "pa": Rule("pa", needs_energy=True, allows_hidden=False, margin=1, error_frac=16),
    # This rate stays stable with readings spread over the whole input range.
    "lms": Rule("delta", regresses=True, native=True, rate=lambda count: 1 / (16 * count)),
    "nlms": Rule(
        "nlms",
        regresses=True,
        needs_energy=True,
        allows_hidden=False,
        error_frac=16,
        rate=lambda count: 0.25,
    ),
}


def default_rule(regresses: bool) -> str:
    return "lms" if regresses else "logistic"


def rules_that(key: "Callable[[Rule], object]") -> str:
    """Their names, for a message."""
    return " or ".join(sorted([name for name in RULES if key(RULES[name])]))

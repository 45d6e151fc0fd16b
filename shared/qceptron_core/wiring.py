"""Chooses the stages of a model's steps, and loads their code. Unloaded once that is done."""

from array import array

from qceptron_core import steps
from qceptron_core.layers import Layers, with_job
from qceptron_core.rule_table import RULES
from qceptron_core.runtime import const, fastest, load, make_room

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Call, RuleModule, Settings, Spans, Stage, Words

_UPDATE = const(2)
_KERNELS = const(("thumb", "viper", "portable"))


class Wiring:
    """A model keeps the `calls` that learn, read and answer: each a stage and its argument."""

    def __init__(
        self,
        settings: "Settings",
        spans: "Spans",
        arena: "Words",
        mask: bytes,
        kernel: "str | None",
    ) -> None:
        if kernel and kernel not in _KERNELS:
            raise ValueError("kernel must be one of %s" % ", ".join(_KERNELS))
        self.kernel, module = fastest(kernel) if kernel else fastest(*_KERNELS)
        self.run: Stage = module.run
        self.settings, self.spans, self.rule = settings, spans, RULES[settings["rule"]]
        self.linear = settings["activation"] == "linear"
        layers = self.layers = Layers(settings, spans)
        self.head = layers.head()
        if settings["hidden"]:
            layers.fill_rectifier(arena)

        make_room()
        learning = self._updates() + self._afterwards(mask)
        reading = self._forward(layers.reading())
        self.calls = _as_one(learning), _as_one(reading), self._answering()
        # The layers that scale the row, for learning and for predicting.
        self.scalers: tuple[Words, Words] = learning[0][1], reading[0][1]

    def _forward(self, first: "Words") -> "list[Call]":
        layers = [first, self.layers.last] if self.settings["hidden"] else [first]
        return [(self.run, layer) for layer in layers]

    def _updates(self) -> "list[Call]":
        run, layers, hidden = self.run, self.layers, self.settings["hidden"]
        if self.rule.is_delta and self.linear and not hidden:
            return [(run, layers.whole_step())]
        calls = self._forward(layers.first)
        if self.rule.needs_energy:
            calls.append((run, layers.energy()))
        if self.linear:
            module: RuleModule = load("rules." + self.rule.module)
            calls.append((module.find_errors, self.head))
        else:
            from qceptron_core import curved_output

            calls.append((curved_output.find_errors, self.head))
        updates: list[Call] = [(run, self.head)]
        if hidden:  # the blame is taken before the output weights change
            updates = [(run, layers.back), updates[0], (run, with_job(layers.first, _UPDATE))]
        return calls + updates

    def _afterwards(self, mask: bytes) -> "list[Call]":
        spans, spare = self.spans, 30 - self.settings["weight_bits"]
        calls: list[Call] = []
        if self.rule.probabilistic:
            from qceptron_core import drift

            calls.append((drift.watch, self.head))
        if mask or spare:
            from qceptron_core import constraints

            if mask:
                calls.append((constraints.apply_mask, (self.head, mask)))
            if spare:
                calls.append(
                    (constraints.shorten, (spans["learned"][0], spans["weights"][1], spare))
                )
        if self.rule.averages:
            from qceptron_core.rules import averaging

            blend = fastest("state_" + self.kernel, "state_portable")[1].blend
            calls.append((averaging.average, (blend, spans["weights"])))
        return calls

    def _answering(self) -> "Call":
        answer: Stage
        if not self.rule.regresses:
            from qceptron_core import decision

            answer = decision.answer
        elif self.linear:
            from qceptron_core import regression

            answer = regression.answer
        else:
            from qceptron_core import curved_output

            answer = curved_output.answer
        if not self.settings["independent"] or self.settings["outputs"] == 1:
            return answer, self.head
        from qceptron_core import lists

        answers = array("i", [0] * self.settings["outputs"])
        return lists.answer_each, (answer, self.head, answers)


def _as_one(calls: "list[Call]") -> "Call":
    return calls[0] if len(calls) == 1 else (steps.perform, tuple(calls))

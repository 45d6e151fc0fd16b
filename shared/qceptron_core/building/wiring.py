"""Chooses the stages of a model's steps, and loads their code. Unloaded once that is done."""

from array import array

from qceptron_core.building.layers import Layers, with_job
from qceptron_core.rules import schedule as steps
from qceptron_core.rules.table import RULES
from qceptron_core.runtime import const, fastest, load, make_room

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import (
        Bound,
        Call,
        NativeStages,
        RuleModule,
        Settings,
        Spans,
        Stage,
        Words,
    )

_UPDATE = const(2)
_KERNELS = const(("thumb", "viper", "portable"))


class Wiring:
    """A model keeps the `calls` that learn, read and answer: each a stage and its arguments."""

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
        self.arena, self.address = arena, getattr(module, "address", lambda buffer: buffer)
        self.settings, self.spans, self.rule = settings, spans, RULES[settings["rule"]]
        self.native: NativeStages | None = None
        if self.kernel != "portable":
            self.native = fastest("values_viper" if settings["regress"] else "classes_viper", "")[1]
        self.linear = settings["activation"] == "linear"
        layers = self.layers = Layers(settings, spans)
        self.head = layers.head()
        if settings["hidden"]:
            layers.fill_rectifier(arena)

        make_room()
        reading = self._forward(layers.reading())
        learning = self._updates() + self._afterwards(mask)
        self.calls = (
            self._as_one(learning),
            self._as_one(reading),
            self._as_one([self._answering()]),
        )
        # The layers that scale the row, for learning and for predicting. An address in `calls`
        # is the head's or one of theirs, so they must be kept.
        self.scalers: tuple[Words, Words] = layers.first, reading[0][1]

    def _forward(self, first: "Words") -> "list[Call]":
        layers = [first, self.layers.last] if self.settings["hidden"] else [first]
        return [(self.run, layer) for layer in layers]

    def _updates(self) -> "list[Call]":
        run, layers, hidden = self.run, self.layers, self.settings["hidden"]
        if self.rule.is_delta and self.linear and not hidden:
            layers.first = layers.whole_step()
            return [(run, layers.first)]
        calls = self._forward(layers.first)
        if self.rule.needs_energy:
            calls.append((run, layers.energy()))
        updates: list[Call] = [(run, self.head)]
        if hidden:  # the blame is taken before the output weights change
            updates = [(run, layers.back), updates[0], (run, with_job(layers.first, _UPDATE))]
        native = self.native if self.rule.native else None
        if native and not self.rule.regresses:
            head, table = (self.address(self.head),), (self.address(native.POWERS),)
            return [(native.whole_step, head + self._as_one(calls) + self._as_one(updates) + table)]
        if not self.linear:
            from qceptron_core.rules import curved as curved_output

            calls.append((curved_output.find_errors, self.head))
        else:
            module: RuleModule = native or load("rules." + self.rule.module)
            calls.append((module.find_errors, self.head))
        if self.rule.probabilistic:
            from qceptron_core.rules import drift

            updates.append((drift.watch, self.head))
        return calls + updates

    def _afterwards(self, mask: bytes) -> "list[Call]":
        spare = 30 - self.settings["weight_bits"]
        calls: list[Call] = []
        if mask or spare:
            from qceptron_core.rules import constraints

            calls += constraints.calls(self.head, mask, self.spans, spare)
        if self.rule.averages:
            from qceptron_core.rules import averaging

            calls += averaging.calls(self.kernel, self.spans)
        return calls

    def _answering(self) -> "Call":
        answer: Stage
        if self.native and self.linear:
            answer = self.native.answer
        elif not self.rule.regresses:
            from qceptron_core.answers import classes as decision

            answer = decision.answer
        elif self.linear:
            from qceptron_core.answers import values as regression

            answer = regression.answer
        else:
            from qceptron_core.rules import curved as curved_output

            answer = curved_output.answer
        if not self.settings["independent"] or self.settings["outputs"] == 1:
            return answer, self.head
        from qceptron_core import several_targets

        return several_targets.answer, (
            answer,
            self.head,
            array("i", [0] * self.settings["outputs"]),
        )

    def _as_one(self, calls: "list[Call]") -> "Bound":
        stage, argument = calls[0]
        if len(calls) > 1:
            native = self.native and fastest("perform_viper", "")[1]
            return (native or steps).perform, self.arena, tuple(calls)
        if stage is self.run:
            return stage, self.address(self.arena), self.address(argument)
        return stage, self.arena, argument

"""The model as its users see it. This is all that must stay in RAM beside its stages.

The hottest methods have few locals, since a frame of more than 11 words takes a slow detour
through the allocator. Code that is seldom needed is imported where it is used.
"""

from array import array

from qceptron_core.runtime import WHOLE, const, fastest, make_room, unload
from qceptron_core.steps import end_period

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from qceptron_core.hints import Bytes, Readings, Settings, Words
    from qceptron_core.real import RealUnits

UNSURE = const(-1)

_READING_LIMIT = const(536870912)
_PHASE = const(1)
_SATURATED = const(5)
_STEPS_LOW = const(7)
_STEPS_HIGH = const(8)
_BUILD_MODULES = const(("build", "layers", "wiring", "configure", "settings", "rule_table"))
_FILE_MODULES = const(("model_file", "format1", "envelope", "crc", "settings", "rule_table"))


class Perceptron:
    """N inputs and M outputs g(w·x + bias), in integers. docs/core.md lists the settings.

    `learn`, `teach` and `predict` allocate nothing.
    """

    def __init__(self, inputs: int, outputs: int = 1, rule: str = "logistic", **settings: "Any"):
        settings.update(inputs=inputs, outputs=outputs, rule=rule)
        self._assemble(settings)
        if not settings.get("_blank"):
            from qceptron_core import configure

            configure.start(self, settings)
        unload(*_BUILD_MODULES)

    def _assemble(self, given: "Settings") -> None:
        make_room()
        from qceptron_core import build
        from qceptron_core.settings import resolve
        from qceptron_core.wiring import Wiring

        settings = self.settings = resolve(given)
        self.spans = build.lay_out(settings)  # first, as it refuses a model that is too large
        self.features, self.targets, self.classes = build.names(settings, given)
        self.mask, self.units, self.memory = build.pack_mask(settings, given), b"", array("i")

        make_room()
        self._arena = build.new_arena(settings, self.spans)
        self.words, inputs = memoryview(self._arena), settings["inputs"]
        self.scores, self.clips = self.span("nets"), self.span("clips")[:inputs]
        self._sample, self._wanted = self.span("row")[:inputs], self.span("row")[inputs:]
        self._vetted: object = self._sample  # the latest buffer found to hold 32-bit integers
        classes = len(self.classes) // len(self.targets)
        self._lowest = 0 if classes else -_READING_LIMIT
        self._highest = classes - 1 if classes else _READING_LIMIT
        self._has_one_target = len(self.targets) == 1

        wiring = Wiring(settings, self.spans, self._arena, self.mask, given.get("kernel"))
        self.kernel, self._scalers = wiring.kernel, wiring.scalers
        self._learn, self._learning = wiring.calls[0]
        self._read, self._reading = wiring.calls[1]
        self._answer, self._answering = wiring.calls[2]
        if not self._has_one_target:
            from qceptron_core.lists import copy_targets

            self._copy_targets = copy_targets
        # These three are loaded on first use.
        self._checksum: Callable[[Words, int, int], int] | None = None
        self._teach: Callable[[Perceptron, Readings, int], None] | None = None
        self._real: RealUnits | None = None

    def span(self, name: str) -> memoryview:
        """A named part of the model's own words. docs/development.md lists them."""
        start, end = self.spans[name]
        return self.words[start:end]

    def new_sample(self) -> "array[int]":
        """A buffer for raw readings, to make once and fill before each call."""
        return array("i", bytes(4 * len(self.features)))

    def learn(self, x: "Readings", y: "Any") -> None:
        """One step towards y: a class index, a whole value, or a buffer with one per target."""
        if x is self._vetted:
            self._sample[WHOLE] = x  # type: ignore[call-overload]
        else:
            self._take(x)
        if self._has_one_target and self._lowest <= y <= self._highest:
            self._wanted[0] = y
        else:
            self._take_targets(y)
        if self._learn(self._arena, self._learning):
            end_period(self._arena)

    def predict(self, x: "Readings") -> "Any":
        """A class index, UNSURE or a whole value; for several targets, a reused buffer of them."""
        if x is self._vetted:
            self._sample[WHOLE] = x  # type: ignore[call-overload]
        else:
            self._take(x)
        self._read(self._arena, self._reading)
        return self._answer(self._arena, self._answering)

    def latest_answer(self) -> "Any":
        """The answer for the latest sample; after `learn`, the one from before its update."""
        return self._answer(self._arena, self._answering)

    def learn_rows(self, rows: "array[int]") -> None:
        """Learn from each row of an array('i') in turn: its readings, then its targets."""
        from qceptron_core.batch import learn_rows

        learn_rows(self, rows)

    def teach(self, x: "Readings", y: int) -> None:
        """`learn`, then go over remembered samples, so that one class cannot erase the others."""
        if not self._teach:
            from qceptron_core.rehearsal import teach

            self._teach = teach
        self._teach(self, x, y)

    def sample_from(self, values: "Sequence[float]") -> "array[int]":
        """Raw readings for values in the units of the training file."""
        return self._real_units().sample_from(self, values)

    def learn_real(self, values: "Sequence[float]", target: "Any") -> None:
        """`learn` from values in the units of the training file, and a class name or a value."""
        self._real_units().learn(self, values, target)

    def predict_real(self, values: "Sequence[float]") -> "Any":
        """A class name (None if unsure) or a value in the target's units; a list for several."""
        return self._real_units().predict(self, values)

    def name_of(self, y: "Any") -> "Any":
        """The class that `predict` answered, or "unsure"; a list for several targets."""
        from qceptron_core.class_names import name_of

        return name_of(self, y)

    @property
    def steps(self) -> int:
        words = self.words
        return (words[_STEPS_HIGH] << 24) + words[_STEPS_LOW] + words[_PHASE]

    @property
    def clipped(self) -> int:
        """Readings that lay outside their column's range. `clips` has a count per input."""
        return sum(self.clips)

    @property
    def saturated(self) -> int:
        return self.words[_SATURATED]

    def checksum(self) -> int:
        """24 bits that cover the state, the memory, and the latest scaled and net inputs."""
        if not self._checksum:
            self._checksum = fastest("state_" + self.kernel, "state_portable")[1].checksum
        total = self._checksum(self._arena, 0, self.spans["checked"][1])
        return total ^ self._checksum(self.memory, 0, len(self.memory)) if self.memory else total

    def to_bytes(self) -> bytes:
        try:
            make_room()
            from qceptron_core.model_file import encode

            return encode(self)
        finally:
            unload(*_FILE_MODULES)

    @classmethod
    def from_bytes(cls, data: "Bytes", kernel: "str | None" = None) -> "Perceptron":
        """Raises ValueError, with the cause, for bytes that are damaged or too new."""
        try:
            make_room()
            from qceptron_core.model_file import decode

            return decode(cls, data, kernel)
        finally:
            unload(*_FILE_MODULES)

    def _take(self, x: "Readings") -> None:
        """Copy a sample in, so that kernels only see a buffer of the model's own."""
        try:
            # The copy refuses a wrong length or item size, and `|` refuses an array of floats.
            self._sample[WHOLE] = x  # type: ignore[assignment]
            x[0] | 0
        except Exception:
            pass
        else:
            self._vetted = x
            return
        from qceptron_core.lists import copy_sample

        copy_sample(x, self._sample)

    def _take_targets(self, y: "Any") -> None:
        if self._has_one_target:
            if self.classes:
                raise ValueError("the model has no class %s" % y)
            raise ValueError("the target %s is not within 2^29" % y)
        self._copy_targets(y, self._wanted, self._lowest, self._highest)

    def _step(self) -> None:
        """Learn from the row that the arena holds."""
        if self._learn(self._arena, self._learning):
            end_period(self._arena)

    def _real_units(self) -> "RealUnits":
        if not self._real or self._real.units is not self.units:
            from qceptron_core.real import RealUnits

            self._real = RealUnits(self)
        return self._real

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
    from qceptron_core.intake import Intake
    from qceptron_core.real import RealUnits

UNSURE = const(-1)

_READING_LIMIT = const(536870912)
_PHASE = const(1)
_SATURATED = const(5)
_STEPS_LOW = const(7)
_STEPS_HIGH = const(8)
_BUILD_MODULES = const(("build", "layers", "wiring", "configure", "settings", "rule_table"))
_FILE_MODULES = const((
    "model_file", "window_file", "format1", "envelope", "crc", "settings", "rule_table",
))  # fmt: skip


class Perceptron:
    """N inputs and M outputs g(w·x + bias), in integers. docs/core.md lists the settings.

    `learn`, `teach` and `predict` allocate nothing.
    """

    # What makes the model's samples from raw readings, if it was trained on those.
    window: "Intake | None" = None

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

        make_room()
        settings = self.settings = resolve(given)
        self.spans = build.lay_out(settings)  # first, as it refuses a model that is too large
        self.features, self.targets, self.classes = build.names(settings, given)
        self.mask, self._units, self.memory = build.pack_mask(settings, given), b"", array("i")

        self._arena = build.new_arena(settings, self.spans)
        self.words, inputs = memoryview(self._arena), settings["inputs"]
        self.scores, self.clips = self.span("nets"), self.span("clips")[:inputs]
        self._row = self.span("row")
        self._sample, self._wanted = self._row[:inputs], self._row[inputs:]
        self._vetted: object = self._sample  # the latest buffer found to hold 32-bit integers
        self._lowest: Any = 0 if self.classes else -_READING_LIMIT
        self._highest = len(self.classes) - 1 if self.classes else _READING_LIMIT

        wiring = Wiring(settings, self.spans, self._arena, self.mask, given.get("kernel"))
        self.kernel, self._scalers = wiring.kernel, wiring.scalers
        self._learning, self._reading, self._answering = wiring.calls
        # These are loaded on first use, as even a repeated import costs several steps' time.
        self._copy_whole: Callable[[Words, Readings, tuple[int, int]], bool] | None = None
        self._learn_rows: Callable[[Perceptron, array[int]], None] | None = None
        self._checksum: Callable[[Words, int, int], int] | None = None
        self._teach: Callable[[Perceptron, Readings, int], None] | None = None
        self._real: RealUnits | None = None
        if len(self.targets) > 1:
            from qceptron_core.several_targets import AboveAll

            self._lowest = AboveAll()
            self._take_targets(self._wanted)  # loads that code now, so that no step has to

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
        if self._lowest <= y and y <= self._highest:  # a chained comparison is slower
            self._wanted[0] = y
        else:
            self._take_targets(y)
        stage, arena, argument = self._learning
        if stage(arena, argument):
            end_period(self._arena)

    def predict(self, x: "Readings") -> "Any":
        """A class index, UNSURE or a whole value; for several targets, a reused buffer of them."""
        if x is self._vetted:
            self._sample[WHOLE] = x  # type: ignore[call-overload]
        else:
            self._take(x)
        stage, arena, argument = self._reading
        stage(arena, argument)
        stage, arena, argument = self._answering
        return stage(arena, argument)

    def latest_answer(self) -> "Any":
        """The answer for the latest sample; after `learn`, the one from before its update."""
        stage, arena, argument = self._answering
        return stage(arena, argument)

    def learn_rows(self, rows: "array[int]") -> None:
        """Learn from each row of an array('i') in turn: its readings, then its targets."""
        if not self._learn_rows:
            make_room()
            from qceptron_core.batch import learn_rows

            self._learn_rows = learn_rows
        self._learn_rows(self, rows)

    def teach(self, x: "Readings", y: int) -> None:
        """`learn`, then go over remembered samples, so that one class cannot erase the others."""
        if not self._teach:
            make_room()
            from qceptron_core.rehearsal import teach

            self._teach = teach
        self._teach(self, x, y)

    def sample_from(self, values: "Sequence[float]") -> "array[int]":
        """Raw readings for values in the units of the training file."""
        return (self._real or self._load_real()).sample_from(self, values)

    def learn_real(self, values: "Sequence[float]", target: "Any") -> None:
        """`learn` from values in the units of the training file, and a class name or a value."""
        (self._real or self._load_real()).learn(self, values, target)

    def predict_real(self, values: "Sequence[float]") -> "Any":
        """A class name (None if unsure) or a value in the target's units; a list for several."""
        return (self._real or self._load_real()).predict(self, values)

    def name_of(self, y: "Any") -> "Any":
        """The class that `predict` answered, or "unsure"; a list for several targets."""
        if len(self.targets) == 1 and self.classes and UNSURE <= y < len(self.classes):
            return "unsure" if y == UNSURE else self.classes[y]
        from qceptron_core.class_names import name_of

        return name_of(self, y)

    @property
    def units(self) -> bytes:
        """Each column's unit and origin, as the model file holds them."""
        return self._units

    @units.setter
    def units(self, units: bytes) -> None:
        self._units, self._real = units, None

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
        if type(x) is not list:
            try:
                # The copy refuses a wrong length or item size, and `|` refuses an array of floats.
                self._sample[WHOLE] = x  # type: ignore[assignment]
                x[0] | 0
                self._vetted = x
                return
            except Exception:
                pass
            if not isinstance(x, (list, tuple)):
                raise ValueError(
                    "a sample is an array('i') or a list of %d readings" % len(self._sample)
                )
        try:
            self._take_list(x, self._sample, (-_READING_LIMIT, _READING_LIMIT))
        except TypeError:
            raise TypeError("readings are whole: learn_real and predict_real take other numbers")

    def _take_targets(self, y: "Any") -> None:
        if len(self.targets) == 1:
            fault = (
                "the model has no class %s" if self.classes else "the target %s is not within 2^29"
            )
            raise ValueError(fault % y)
        limits = (0, 1) if self.classes else (-_READING_LIMIT, _READING_LIMIT)
        self._take_list((y,) if isinstance(y, int) else y, self._wanted, limits)

    def _take_list(self, values: "Readings", into: "Words", limits: "tuple[int, int]") -> None:
        """Checks every number, since a board's arrays wrap without a word."""
        if not self._copy_whole:
            self._copy_whole = fastest("copies_viper", "copies_portable")[1].copy_whole
        if not self._copy_whole(into, values, limits):
            from qceptron_core.refusals import refusal

            raise refusal(values, len(into), limits)

    def _load_real(self) -> "RealUnits":
        make_room()
        from qceptron_core.real import RealUnits

        self._real = RealUnits(self)
        return self._real

"""The model as its users see it. This is all that must stay in RAM beside a kernel and a rule.

Two habits keep a step quick and off MicroPython's heap. Its parts are plain functions of the
model, since calling a closure over more than a few names allocates. And the hottest functions
have few locals, since a frame of more than 11 words takes a slow detour through the allocator.
"""

from array import array

from qceptron_core.runtime import WHOLE, const, fastest, load, unload

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from qceptron_core.hints import Bytes, Readings, Settings, Stage, Words

UNSURE = const(-1)

_READING_LIMIT = const(536870912)
_WORD_LIMIT = const(536870911)
_PHASE = const(1)
_RATE_SHIFT = const(3)
_SATURATED = const(5)
_HALVINGS = const(6)
_STEPS_LOW = const(7)
_STEPS_HIGH = const(8)
_FORWARD = const(1)
_UPDATE = const(2)
_FILE_MODULES = ("model_file", "envelope", "settings", "crc")


class Perceptron:
    """N inputs and M outputs g(w·x + bias), in integers. docs/core.md lists the settings.

    `learn`, `teach` and `predict` allocate nothing.
    """

    if TYPE_CHECKING:  # build.py sets these
        settings: Settings
        kernel: str
        features: tuple[str, ...]
        targets: tuple[str, ...]
        classes: tuple[str, ...]
        units: bytes
        memory: array[int]
        mask: bytes
        words: memoryview
        regions: dict[str, tuple[int, int]]
        scores: memoryview
        clips: memoryview
        _run: Callable[[Words, Words, Words, int], int]
        _arena: array[int]
        _row: array[int]  # the readings and targets of a step
        _sample: memoryview  # its readings
        _vetted: list[object]  # the buffer that was last found to hold 32-bit integers
        _learning: array[int]
        _reading: array[int]
        _more_layers: tuple[array[int], ...]
        _errors: int
        _direct: bool  # the kernel does a whole step in one call
        _before_update: tuple[Stage, ...]
        _after_update: tuple[Stage, ...]
        _answer: "Callable[[Perceptron], Any]"
        _answers: array[int]
        _take_targets: "Callable[[Perceptron, Any], None]"
        _curve: Callable[[int, int], int] | None
        _blend: Callable[[Words, int, int, int], None]
        _checksum: Callable[[Words, int, int], int] | None
        _teach: "Callable[[Perceptron, Readings, int], None] | None"

    def __init__(self, inputs: int, outputs: int = 1, rule: str = "logistic", **settings: "Any"):
        settings.update(inputs=inputs, outputs=outputs, rule=rule)
        load("build").build(self, settings)
        unload("build", "settings", "configure")

    def new_sample(self) -> "array[int]":
        """A buffer for raw readings, to make once and fill before each call."""
        return array("i", bytes(4 * len(self.features)))

    def learn(self, x: "Readings", y: "int | Readings") -> None:
        """One step towards y: a class index, a whole value, or a buffer with one per target."""
        if x is self._vetted[0]:
            self._sample[WHOLE] = x  # type: ignore[call-overload]
        else:
            self._take(x)
        if self._direct and -_READING_LIMIT <= y <= _READING_LIMIT:  # type: ignore[operator]
            self._row[-1] = y  # type: ignore[assignment]
            if self._run(self._arena, self._learning, self._row, _FORWARD | _UPDATE):
                self._end_period()
        else:
            self._take_targets(self, y)
            self._step(self._row, 0)

    def predict(self, x: "Readings") -> "Any":
        """A class index, UNSURE or a whole value; for several targets, a reused buffer of them."""
        if x is self._vetted[0]:
            self._sample[WHOLE] = x  # type: ignore[call-overload]
        else:
            self._take(x)
        self._run(self._arena, self._reading, self._row, _FORWARD)
        if self.settings["hidden"]:
            self._before_update[0](self, self._row, 0)
        return self._answer(self)

    def latest_answer(self) -> "Any":
        """The answer for the latest sample; after `learn`, the one from before its update."""
        return self._answer(self)

    def learn_rows(self, rows: "array[int]") -> None:
        """Learn from each row of an array('i') in turn: its readings, then its targets."""
        load("batch").learn_rows(self, rows)

    def teach(self, x: "Readings", y: int) -> None:
        """`learn`, then go over remembered samples, so that one class cannot erase the others."""
        if not self._teach:
            self._teach = load("rehearsal").teach
        self._teach(self, x, y)

    def sample_from(self, values: "Sequence[float]") -> "array[int]":
        """Raw readings for values in the units of the training file."""
        return load("real").sample_from(self, values)  # type: ignore[no-any-return]

    def learn_real(self, values: "Sequence[float]", target: "Any") -> None:
        """`learn` from values in the units of the training file, and a class name or a value."""
        load("real").learn(self, values, target)

    def predict_real(self, values: "Sequence[float]") -> "Any":
        """A class name (None if unsure) or a value in the target's units; a list for several."""
        return load("real").predict(self, values)

    def name_of(self, y: "Any") -> "Any":
        """The class that `predict` answered, or "unsure"; a list for several targets."""
        return load("real").name_of(self, y)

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
        """24 bits that cover the learning state, the memory, and all that the latest step made."""
        if not self._checksum:
            self._checksum = fastest("state_" + self.kernel, "state_portable")[1].checksum
        total = self._checksum(self._arena, 0, self.regions["errors"][1])
        return total ^ self._checksum(self.memory, 0, len(self.memory)) if self.memory else total

    def to_bytes(self) -> bytes:
        try:
            return load("model_file").encode(self)  # type: ignore[no-any-return]
        finally:
            unload(*_FILE_MODULES)

    @classmethod
    def from_bytes(cls, data: "Bytes", kernel: "str | None" = None) -> "Perceptron":
        """Raises ValueError, with the cause, for bytes that are damaged or too new."""
        try:
            return load("model_file").decode(cls, data, kernel)  # type: ignore[no-any-return]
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
            self._vetted[0] = x
            return
        load("lists").copy_sample(x, self._sample)

    def _step(self, source: "Words", start: int) -> None:
        self._run(self._arena, self._learning, source, start << 2 | _FORWARD)
        start += len(self.features)
        for stage in self._before_update:
            stage(self, source, start)
        if self._run(self._arena, self._learning, source, _UPDATE):
            self._end_period()
        for stage in self._after_update:
            stage(self, source, start)

    def _end_period(self) -> None:
        words = self.words
        low = words[_STEPS_LOW] + words[_PHASE]
        words[_PHASE] = 0
        words[_STEPS_LOW] = low & 0xFFFFFF
        words[_STEPS_HIGH] = min(words[_STEPS_HIGH] + (low >> 24), _WORD_LIMIT)
        if words[_HALVINGS]:
            words[_HALVINGS] -= 1
            words[_RATE_SHIFT] += 1

"""The model as its users see it. This is all that must stay in RAM beside its stages.

The hottest methods have few locals, since a frame of more than 11 words takes a slow detour
through the allocator. Code that is seldom needed is loaded where it is used.
"""

from array import array

from qceptron_core.rules.schedule import end_period
from qceptron_core.runtime import WHOLE, const, fastest, load, run_once

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, Unpack

    from qceptron_core.hints import Bound, Bytes, Keywords, Readings, Settings, Spans, Words
    from qceptron_core.real import RealUnits
    from qceptron_core.signals.intake import Intake

UNSURE = const(-1)

_READING_LIMIT = const(536870912)
_PHASE = const(1)
_SATURATED = const(5)
_STEPS_LOW = const(7)
_STEPS_HIGH = const(8)


class Perceptron:
    """A perceptron that learns and predicts in integers, alike on a board and under CPython.

    Each output is activation(w·x + bias), and each step adds rate * error * x to its weights.
    `learn` and `predict` allocate nothing.

    Args:
        inputs: how many readings a sample has, up to 1,024.
        outputs: up to 64. Two classes share one output; more classes have one each.
            The default is what `classes` needs, or else 1.
        rule: "logistic", "perceptron", "margin", "averaged" or "pa" for classes;
            "lms" or "nlms" for values.
        settings: such as `classes`, `rate` and `hidden`. docs/reference/board-api.md lists them.

    Attributes:
        features, targets, classes: their names.
        scores: the latest net inputs, with `settings["score_frac"]` fraction bits.
        clips: how many readings were clipped, for each input.
        window: what makes samples from raw readings, or None.
        unit_names, sample_rate: what the training data said of itself.
        kernel: "thumb", "viper" or "portable".

    Raises:
        ValueError: a setting is unknown or out of range.
    """

    # build.assemble sets these, so that its code need not stay in RAM.
    settings: "Settings"
    spans: "Spans"
    features: "tuple[str, ...]"
    targets: "tuple[str, ...]"
    classes: "tuple[str, ...]"
    mask: bytes
    kernel: str
    words: memoryview
    state: memoryview
    scores: memoryview
    clips: memoryview
    memory: "array[int]"
    profile: "array[int]"
    # The units that its training data named, by column.
    unit_names: "dict[str, str]"
    _arena: "array[int]"
    _row: memoryview
    _sample: memoryview
    _wanted: memoryview
    _vetted: object  # the latest buffer found to hold 32-bit integers
    _lowest: "Any"
    _highest: int
    _scalers: "tuple[Words, Words]"
    _learning: "Bound"
    _reading: "Bound"
    _answering: "Bound"

    # What makes the model's samples from raw readings, if it was trained on those.
    window: "Intake | None" = None
    # Readings a second in its training data, if that was known.
    sample_rate: "float | None" = None
    # The bytes of a trimmed model's output weights, from before its first trim.
    untrimmed = _units = b""
    # For each class, how many far samples `teach` has had in a row, and how many lately.
    held: "Any" = b""
    # These are loaded on first use, as even a repeated import costs several steps' time.
    _copy_whole: "Callable[[Words, Readings, tuple[int, int]], bool] | None" = None
    _checksum: "Callable[[Words, int, int], int] | None" = None
    _learn_rows: "Callable[[Perceptron, array[int]], None] | None" = None
    _teach: "Callable[[Perceptron, Readings, Any], bool] | None" = None
    _novelty: "Callable[[Perceptron, Readings], int] | None" = None
    _real: "RealUnits | None" = None
    _work: "array[int] | None" = None

    def __init__(
        self,
        inputs: int,
        outputs: "int | None" = None,
        rule: str = "logistic",
        **settings: "Unpack[Keywords]",
    ) -> None:
        run_once(
            "building.assembly", "assemble", self, dict(settings, inputs=inputs, outputs=outputs, rule=rule)
        )

    def span(self, name: str) -> memoryview:
        """A named part of the model's own words. CONTRIBUTING.md lists them."""
        start, end = self.spans[name]
        return self.words[start:end]

    def new_sample(self) -> "array[int]":
        """A buffer for raw readings, to make once and fill before each call."""
        return array("i", bytes(4 * len(self.features)))

    def learn(self, x: "Readings", y: "Any") -> None:
        """Take one step on the sample `x`, which is an array('i') or a list of whole readings.

        `y` is a class index, a whole value, or a buffer with one for each target. Raises ValueError
        for a wrong length or an unknown class, and TypeError for a fraction.
        """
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
        """The answer for the sample `x`: a class index, UNSURE or a whole value.

        Several targets give a buffer, which the next call reuses. Raises as `learn` does.
        """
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
        """Take a step on each row of `rows`, an array('i'): its readings, and then its targets.

        Raises ValueError for a partial row or an unknown class.
        """
        call = self._learn_rows = self._learn_rows or load("batch").learn_rows
        call(self, rows)

    def teach(self, x: "Readings", y: "int | str") -> bool:
        """Learn that the sample `x` is of class `y`, by index or name. A few samples are enough.

        Returns False if the sample was taken for a glitch. Raises as `learn` does, and ValueError
        for a model that does not pick one class.
        """
        call = self._teach = self._teach or load("teaching.lesson").teach
        return call(self, x, y)

    def novelty(self, x: "Readings") -> int:
        """How unlike everything learned the sample `x` is. Over 100 is an alarm.

        Raises ValueError if the model has neither a profile nor a rehearsal memory.
        """
        call = self._novelty = self._novelty or load("teaching.profile").novelty
        return call(self, x)

    def add_class(self, name: str) -> int:
        """Add a class called `name`, unless there is one, and return its index.

        Raises ValueError beyond 64 classes, or for a model with several targets, a mask or no bias.
        """
        return int(run_once("teaching.class_changes", "add_class", self, name))

    def forget(self, y: "int | str") -> None:
        """Drop what was taught of class `y`, which keeps its name and index.

        Raises ValueError for an unknown class, or for a model that `add_class` refuses.
        """
        run_once("teaching.class_changes", "forget", self, y)

    def trim(self, samples: "Sequence[Readings]", levels: "Sequence[Any]") -> None:
        """Recalibrate a regression, so that each of `samples` answers its value in `levels`.

        One level sets the offset, and two or more set the slope too. Raises ValueError, and changes
        nothing, if a sample clips or the answers do not rise with the levels.
        """
        run_once("teaching.trim", "trim", self, samples, levels, False)

    def trim_real(self, samples: "Sequence[Sequence[float]]", levels: "Sequence[Any]") -> None:
        """`trim`, with `samples` and `levels` in the units of the training data."""
        run_once("teaching.trim", "trim", self, samples, levels, True)

    def untrim(self) -> None:
        """Go back to the output weights from before the first trim."""
        run_once("teaching.trim", "untrim", self)

    def sample_from(self, values: "Sequence[float]") -> "array[int]":
        """The nearest whole readings to `values`, which are in the units of the training data.

        Raises ValueError for a wrong length, or for a value that is not finite.
        """
        return (self._real or self._load_real()).sample_from(self, values)

    def learn_real(self, values: "Sequence[float]", target: "Any") -> None:
        """`learn` from `values` as `sample_from` takes them. `target` is a class name or value."""
        (self._real or self._load_real()).learn(self, values, target)

    def predict_real(self, values: "Sequence[float]") -> "Any":
        """`predict` from `values` as `sample_from` takes them.

        Returns a class name, None if unsure, or a value in the target's units. Several targets give
        a list.
        """
        return (self._real or self._load_real()).predict(self, values)

    def name_of(self, y: "Any") -> "Any":
        """The name of the class `y` that `predict` answered, or "unsure".

        Several targets give a list. Raises ValueError for a regression, or for an unknown class.
        """
        if len(self.targets) == 1 and self.classes and UNSURE <= y < len(self.classes):
            return "unsure" if y == UNSURE else self.classes[y]
        return load("answers.names").name_of(self, y)

    @property
    def units(self) -> bytes:
        """Each column's resolution and origin, as the model file holds them."""
        return self._units

    @units.setter
    def units(self, units: bytes) -> None:
        self._units, self._real = units, None

    @property
    def steps(self) -> int:
        """How many steps it has learned."""
        words = self.words
        return (words[_STEPS_HIGH] << 24) + words[_STEPS_LOW] + words[_PHASE]

    @property
    def clipped(self) -> int:
        """Readings that lay outside their column's range. `clips` has a count per input."""
        return sum(self.clips)

    @property
    def saturated(self) -> int:
        """How many errors, gains and weights have been held at their limit."""
        return self.words[_SATURATED]

    def checksum(self) -> int:
        """24 bits over the state, memory and profile, and the latest scaled and net inputs."""
        if not self._checksum:
            self._checksum = fastest("state_" + self.kernel, "state_portable")[1].checksum
        total = self._checksum(self._arena, 0, self.spans["checked"][1])
        if self.memory:
            total ^= self._checksum(self.memory, 0, len(self.memory))
        return total ^ self._checksum(self.profile, 0, len(self.profile)) if self.profile else total

    def to_bytes(self) -> bytes:
        """The model as the bytes of its file."""
        data: bytes = run_once("files.writer", "encode", self)
        return data

    @classmethod
    def from_bytes(cls, data: "Bytes", kernel: "str | None" = None) -> "Perceptron":
        """The model that `data` holds, on the named `kernel` or else the fastest.

        Raises ValueError, with the cause, if the bytes are damaged or from a later release.
        """
        model: Perceptron = run_once("files.reader", "decode", cls, data, kernel)
        return model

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
                self._refuse(x, self._sample)
        try:
            self._take_list(x, self._sample, (-_READING_LIMIT, _READING_LIMIT))
            return
        except TypeError:
            pass  # a call in here would push the frame past 11 words
        self._refuse(x, self._sample)

    def _take_targets(self, y: "Any") -> None:
        if len(self.targets) == 1:
            self._refuse(y, self._wanted)
        limits = (0, 1) if self.classes else (-_READING_LIMIT, _READING_LIMIT)
        self._take_list((y,) if isinstance(y, int) else y, self._wanted, limits)

    def _take_list(self, values: "Readings", into: "Words", limits: "tuple[int, int]") -> None:
        """Checks every number, since a board's arrays wrap without a word."""
        if not self._copy_whole:
            self._copy_whole = fastest("copies_viper", "copies_portable")[1].copy_whole
        if not self._copy_whole(into, values, limits):
            self._refuse(values, into)

    def _refuse(self, values: "Any", into: "Words") -> None:
        run_once("refusals", "refuse", self, values, into)

    def _load_real(self) -> "RealUnits":
        real: RealUnits = load("real").RealUnits(self)
        self._real = real
        return real

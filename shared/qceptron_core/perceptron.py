"""The model as its users see it. step.py has its arithmetic.

The calls for a sample try a shortcut first, as native/hatch.py explains. They have few locals,
since a frame of more than 11 words takes a slow detour through MicroPython's allocator. Reading,
building and configuring are separate calls, so that a board holds the code of only one at a time.
"""

from array import array

from qceptron_core import configure, real, refusals, step
from qceptron_core.answers import names
from qceptron_core.answers.classes import UNSURE
from qceptron_core.files import reader, writer
from qceptron_core.hints import Any, Bytes, Callable, Keywords, Readings, Sequence, Unpack, Values
from qceptron_core.layout import ALARM, BLAME, CONFIDENCE, SATURATED
from qceptron_core.model import Model, take_numbers
from qceptron_core.native import choosing
from qceptron_core.native.hatch import (
    GIVEN,
    JUDGE,
    LEARN_ROWS,
    NOVELTY,
    RESULT,
    STEP,
    TAKE_REAL,
    TARGET,
    TEACH,
)
from qceptron_core.network import Network
from qceptron_core.runtime import is_short_of
from qceptron_core.teaching import calls, class_changes, trim

_ROOM_TO_GROW = 48 * 1024


class Perceptron(Model):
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
        features, targets, classes: their names, which are only to be read.
        scores: the latest net inputs, with `settings["score_frac"]` fraction bits.
        clips: how many readings were clipped, for each input.
        window: what makes samples from raw readings, or None.
        unit_names, sample_rate: what the training data said of itself.
        kernel: "thumb", "viper" or "portable".

    Raises:
        ValueError: a setting is unknown or out of range.
    """

    def __init__(
        self,
        inputs: int,
        outputs: "int | None" = None,
        rule: str = "logistic",
        **settings: "Unpack[Keywords]",
    ) -> None:
        given = dict(settings, inputs=inputs, outputs=outputs, rule=rule)
        choosing.build(self, given)
        if not given.get("_blank"):
            configure.start(self, given)

    def new_sample(self) -> "array[int]":
        """A buffer for raw readings, to make once and fill before each call."""
        return array("i", bytes(4 * len(self.features)))

    def learn(self, x: Readings, y: "int | Readings") -> None:
        """Take one step on the sample `x`, which is an array('i') or a list of whole readings.

        `y` is a class index, a whole value, or a buffer with one for each target. Raises ValueError
        for a wrong length or an unknown class, and TypeError for a fraction.
        """
        hatch = self.hatch
        hatch[GIVEN], hatch[TARGET] = x, y
        if not hatch[STEP](STEP, hatch, 1):
            self.take(x)
            self.network.learn(self.network, _take_targets(self.network, y))

    def predict(self, x: Readings) -> Any:
        """The answer for the sample `x`: a class index, UNSURE or a whole value.

        Several targets give a buffer, which the next call reuses. Raises as `learn` does.
        """
        hatch = self.hatch
        hatch[GIVEN] = x
        if hatch[STEP](STEP, hatch, 0):
            return hatch[RESULT]
        self.take(x)
        return self._answer(self.network.predict)

    def latest_answer(self) -> Any:
        """The answer for the latest sample; after `learn`, the one from before its update."""
        return self._answer(self.network.answer)

    def learn_rows(self, rows: "array[int]") -> None:
        """Take a step on each row of `rows`, an array('i'): its readings, and then its targets.

        Raises ValueError for a partial row or an unknown class.
        """
        hatch = self.hatch
        hatch[GIVEN] = rows
        is_done, hatch[GIVEN] = hatch[LEARN_ROWS](LEARN_ROWS, hatch, 0), 0  # they may be many
        if not is_done and len(rows):
            _learn_rows(self.network, rows)

    def teach(self, x: Readings, y: "int | str") -> bool:
        """Learn that the sample `x` is of class `y`, by index or name. A few samples are enough.

        Returns False if the sample was taken for a glitch. Raises as `learn` does, and ValueError
        for a model that does not pick one class.
        """
        hatch = self.hatch
        hatch[GIVEN], hatch[TARGET] = x, y
        if type(y) is str and y in self.classes:
            hatch[TARGET] = self.classes.index(y)
        return hatch[RESULT] if hatch[TEACH](TEACH, hatch, 0) else calls.teach(self, x, y)

    def novelty(self, x: Readings) -> int:
        """How far the sample `x` lies from all that was learned. Over 100 is novel.

        Raises ValueError if the model has neither a profile nor a rehearsal memory.
        """
        hatch = self.hatch
        hatch[GIVEN] = x
        return hatch[RESULT] if hatch[NOVELTY](NOVELTY, hatch, 0) else calls.novelty(self, x)

    def alarm(self, x: Readings) -> bool:
        """True while novelty persists, given each sample `x` in turn. Raises as `novelty` does."""
        hatch = self.hatch
        hatch[GIVEN] = x
        return (hatch[RESULT] if hatch[NOVELTY](NOVELTY, hatch, 1) else self._judge(x, ALARM)) != 0

    def blame(self, x: Readings) -> int:
        """The index of the most unusual input of the sample `x`. Raises as `novelty` does."""
        return self._judge(x, BLAME)

    def confidence(self) -> int:
        """The probability that the latest answer is right, in whole percent; under 50 if novel.

        Raises ValueError for a regression.
        """
        return self._judge((), CONFIDENCE)

    def add_class(self, name: str) -> int:
        """Add a class called `name`, unless there is one, and return its index.

        Raises ValueError beyond 64 classes, or for a model with several targets, a mask or no bias.
        """
        name = str(name)
        if name not in self.classes or len(self.targets) > 1:
            if self.lesson and is_short_of(_ROOM_TO_GROW):
                calls.make_way(self)
            class_changes.grow(self, type(self)(**class_changes.settings_with(self, name)))
        return self.classes.index(name)

    def forget(self, y: "int | str") -> None:
        """Drop what was taught of class `y`, which keeps its name and index.

        Raises ValueError for an unknown class, or for a model that `add_class` refuses.
        """
        class_changes.forget(self, y)

    def trim(self, samples: "Sequence[Readings]", levels: "Sequence[Any]") -> bool:
        """Recalibrate a regression, so that each of `samples` answers its value in `levels`.

        One level sets the offset, and two or more set the slope too. Returns False if they prove no
        change. Raises ValueError, and changes nothing, if a sample clips or the answers do not rise
        with the levels.
        """
        return trim.trim(self, samples, levels, self.predict, False)

    def trim_real(self, samples: "Sequence[Values]", levels: "Sequence[Any]") -> bool:
        """`trim`, with `samples` and `levels` in the units of the training data."""
        return trim.trim(self, samples, levels, self.predict_real, True)

    def untrim(self) -> None:
        """Go back to the output weights from before the first trim."""
        trim.untrim(self)

    def sample_from(self, values: Values) -> "array[int]":
        """The nearest whole readings to `values`, which are in the units of the training data.

        Raises ValueError for a wrong length, or for a value that is not finite.
        """
        self._real_calls().units.take(values, 0)
        return array("i", self.sample)

    def learn_real(self, values: Values, target: Any) -> None:
        """`learn` from `values` as `sample_from` takes them. `target` is a class name or value."""
        self._real_calls().take_row(self.network, values, target)
        self.network.adapt(self.network)

    def predict_real(self, values: Values) -> Any:
        """`predict` from `values` as `sample_from` takes them.

        Returns a class name, None if unsure, or a value in the target's units. Several targets give
        a list.
        """
        hatch, network = self.hatch, self.network
        hatch[GIVEN] = values
        if not hatch[TAKE_REAL](TAKE_REAL, hatch, network.columns):
            self._real_calls().units.take(values, network.columns)
        answer, known = network.decide(network), self.real
        if known.names:
            return known.names[answer]
        line = known.line
        return line[0] * (line[2] + line[3] * self.scores[0]) if line else known.answer(network)

    def name_of(self, y: Any) -> Any:
        """The name of the class `y` that `predict` answered, or "unsure".

        Several targets give a list. Raises ValueError for a regression, or for an unknown class.
        """
        known = self.known_names
        return (known and known.get(y)) or self._find_name(y)

    @property
    def clipped(self) -> int:
        """Readings that lay outside their column's range. `clips` has a count per input."""
        return sum(self.clips)

    @property
    def saturated(self) -> int:
        """How many errors, gains and weights have been held at their limit."""
        return self.words[SATURATED]

    def checksum(self) -> int:
        """24 bits over the state, memory and profile, and the latest scaled and net inputs."""
        of = self.network.checksum
        total = of(self.words, self.checked)
        if self.memory:
            total ^= of(self.memory, len(self.memory))
        return total ^ of(self.profile, len(self.profile)) if self.profile else total

    def to_bytes(self) -> bytes:
        """The model as the bytes of its file."""
        return writer.encode(self)

    @classmethod
    def from_bytes(cls, data: Bytes, kernel: "str | None" = None) -> "Perceptron":
        """The model that `data` holds, on the named `kernel` or else the fastest.

        Raises ValueError, with the cause, if the bytes are damaged or from a later release.
        """
        settings, contents = reader.survey(data)
        try:
            model = cls(kernel=kernel, **settings)
        except ValueError as error:
            raise error if kernel else ValueError("damaged model: %s" % error)
        reader.fill(model, contents)
        return model

    def _answer(self, find: "Callable[[Network], int]") -> Any:
        first = find(self.network)
        return self.network.answers if self.network.target_count > 1 else first

    def _judge(self, x: Readings, kind: int) -> int:
        hatch = self.hatch
        hatch[GIVEN] = x
        return hatch[RESULT] if hatch[JUDGE](JUDGE, hatch, kind) else calls.judge(self, x, kind)

    def _find_name(self, y: Any) -> Any:
        if len(self.targets) == 1 and self.classes and UNSURE <= y < len(self.classes):
            name = self.known_names[y] = "unsure" if y == UNSURE else self.classes[y]
            return name
        return names.name_of(self, y)

    def _real_calls(self) -> "real.RealCalls":
        known: real.RealCalls = self.real
        if not known or known.made_from is not self.units:
            known = self.real = real.RealCalls(self)
        return known


def _take_targets(network: Network, y: Any) -> int:
    """Returns the first."""
    if network.target_count > 1:
        take_numbers(
            network.wanted, (y,) if isinstance(y, int) else y, network.lowest, network.highest
        )
        return network.wanted[0]
    try:
        if network.lowest <= y <= network.highest:
            return int(y | 0)  # `|` refuses a fraction
    except TypeError:
        pass
    raise refusals.of_target(y, not network.regresses)


def _learn_rows(network: Network, rows: "array[int]") -> None:
    # MicroPython's arrays do not tell their type, so ask the first item for its size and kind.
    is_whole = isinstance(rows, (array, memoryview)) and isinstance(rows[0], int)
    if not is_whole or len(bytes(memoryview(rows)[:1])) != 4 or len(rows) % network.width:
        raise refusals.of_rows(network.width)
    wrong = step.learn_rows(network, rows, len(rows))
    if wrong >= 0:
        raise ValueError("row %d has no class %d" % (wrong // network.width, rows[wrong]))

"""Runs a device and the same core on the host side by side, and stops where they differ."""

from array import array
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass

import numpy as np

from qceptron.array_types import Ints, Words
from qceptron.data.dataset import Dataset
from qceptron.errors import DeviceError
from qceptron.link.device import Device
from qceptron.link.mismatch import Difference, first_difference
from qceptron.link.packing import RowPacker
from qceptron.model import inference, refining
from qceptron.model.view import words_of
from qceptron_core import Perceptron
from qceptron_device import commands, protocol

_BATCH_WORDS, _MOST_BATCH_ROWS = 200_000, 2000
_CALLS = {
    protocol.LEARN: "learn",
    protocol.TEACH: "teach",
    protocol.PREDICT: "predict",
    protocol.NOVELTY: "novelty",
}


@dataclass(frozen=True)
class Outcome:
    """A run of rows. On a mismatch it ends early, just before the row at `len(answers)`."""

    # A column per target.
    answers: Ints
    # The model's words before each call, and after the last.
    states: Words
    mismatched: bool = False
    # What differs, if that repeats when both sides are restored and the rows replayed.
    difference: Difference | None = None
    # Why it ended early, if the device was lost.
    error: DeviceError | None = None


class Lockstep:
    """After a lost session both sides start again from the last step that they agreed on."""

    def __init__(self, device: Device, model: Perceptron, kernel: str | None = None) -> None:
        self.device, self.model, self.kernel, self._wanted_kernel = device, model, kernel, kernel
        # How many rows to `run` at a time.
        self.batch = min(_MOST_BATCH_ROWS, max(8, _BATCH_WORDS // len(model.words)))
        self._words = words_of(model, "step")
        # How many recoveries the device had been through when it got the model, and the columns.
        self._model_at: int | None = None
        self._columns_at: int | None = None

    def reading_finely(self, data: Dataset, answers: bool = False) -> AbstractContextManager[bool]:
        """As the function of that name, unless the device has its scaling built in."""
        if self.device.is_fixed:
            return nullcontext(False)
        return refining.reading_finely(self.model, data, answers)

    def adopt(self, kernel: str) -> None:
        """The device has just loaded this same model by itself."""
        self.kernel, self._model_at = kernel, self.device.recoveries

    def expect(self, rows: Words, reload: bool = False) -> None:
        """These rows follow. With `reload`, the model has changed on the host."""
        self._packer, self._columns_at = RowPacker(rows), None
        if reload:
            self._model_at = None

    def run(self, kind: int, rows: Words, on_row: Callable[[Words], None]) -> Outcome:
        """`kind` is the protocol's LEARN, TEACH, PREDICT or NOVELTY."""
        answers = np.empty((len(rows), len(self.model.targets)), np.int64)
        states = np.empty((len(rows) + 1, len(self._words)), dtype=np.int32)
        states[0], done = self._words, 0
        memory, profile = array("i", self.model.memory), array("i", self.model.profile)
        held = bytes(self.model.held)

        def resume() -> bool:
            nonlocal done
            self._load_if_lost()
            for reply in self.device.stream(kind, self._packer, rows[done:]):
                ours, answers[done] = self._call(kind, rows[done])
                if reply != ours:
                    return True
                on_row(rows[done])
                done += 1
                states[done] = self._words
            return False

        def replay() -> Difference | None:
            self._words[:], self._model_at = states[0], None
            self.model.memory[:], self.model.profile[:] = memory, profile
            self.model.held = bytearray(held)
            return self._difference_after(kind, rows[: done + 1])

        try:
            mismatched = self.device.persist(resume)
        except DeviceError as error:
            return Outcome(answers[:done], states[: done + 1], error=error)
        if not mismatched:
            return Outcome(answers, states)
        self.device.abandon_stream()
        return Outcome(answers[:done], states[: done + 1], True, self.device.persist(replay))

    def stream(self, kind: int, rows: Words) -> Iterator[tuple[int, int]]:
        """The device's replies to rows that leave the model as it is. Call it through `persist`."""
        self.expect(rows)
        self._load_if_lost()
        return self.device.stream(kind, self._packer, rows)

    def final_difference(self) -> Difference | None:
        """Where the device's own model file differs from the host's."""

        def read() -> bytes:
            self._load_if_lost()
            return self.device.model_bytes()

        theirs, ours = self.device.persist(read), self.model.to_bytes()
        if theirs == ours:
            return None
        at = next(n for n in range(len(ours)) if theirs[n : n + 1] != ours[n : n + 1])
        return Difference(
            f"byte {at} of the model", theirs[at] if at < len(theirs) else -1, ours[at]
        )

    def _difference_after(self, kind: int, rows: Words) -> Difference | None:
        self._load_if_lost()
        theirs = list(self.device.stream(kind, self._packer, rows))[-1]
        ours = [self._call(kind, row)[0] for row in rows][-1]
        if theirs[1] == protocol.RAISED:
            text = self.device.raised(theirs[0])
            return Difference(_CALLS[kind], 0, 0, raised=f"{text} on the device")
        if isinstance(ours, Exception):
            return Difference(_CALLS[kind], 0, 0, raised=f"{ours!r} on the host")
        if theirs == ours:
            return None
        words = np.frombuffer(self.device.words(), dtype="<i4")
        answer = "answer" if len(self.model.targets) == 1 else "the hash of all targets' answers"
        # Beside the words, the checksum covers only the memory and the profile.
        at = int(theirs[0] == ours[0])
        what = (answer, "memory's or profile's checksum" if self.model.profile else "checksum")[at]
        return first_difference(self.model, words) or Difference(what, theirs[at], ours[at])

    def _load_if_lost(self) -> None:
        session = self.device.recoveries
        if self._model_at != session:
            data, self._columns_at = self.model.to_bytes(), None
            self.kernel = self.device.set_model(data, self._wanted_kernel)
            # Checksums cover what a step leaves behind, so the host starts from the same bytes.
            words_of(self.model)[:] = words_of(Perceptron.from_bytes(data))
            self._model_at = session
        if self._columns_at != session:
            self.device.set_columns(self._packer)
            self._columns_at = session

    def _call(self, kind: int, row: Words) -> tuple[tuple[int, int] | Exception, list[int]]:
        """The reply that the device must give, and the answer in it."""
        inputs = len(self.model.features)
        try:
            answer = commands.call(self.model, kind, row[:inputs].data, row[inputs:].data)
        except Exception as error:  # a finding: the rows are valid
            return error, [0]
        return (commands.fold(answer), self.model.checksum()), inference.listed(answer)


@contextmanager
def without(model: Perceptron, *parts: str) -> Iterator[None]:
    """Leaves out the "memory" or the "profile". Few calls use them, and they can be large."""
    kept = {part: getattr(model, part) for part in parts}
    try:
        for part in parts:
            setattr(model, part, array("i"))
        yield
    finally:
        for part, words in kept.items():
            setattr(model, part, words)

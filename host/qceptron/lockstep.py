"""Runs a device and the same core on the host side by side, and stops where they differ."""

from array import array
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from qceptron import inference
from qceptron.data.dataset import Dataset, Floats
from qceptron.errors import DeviceError
from qceptron.link.device import Device
from qceptron.link.packing import RowPacker
from qceptron.mismatch import Difference, Mismatch, first_difference
from qceptron.view import Words, words_of
from qceptron_core import Perceptron
from qceptron_device import protocol

_ANSWER_MASK = (1 << 28) - 1
_BATCH_ROWS = 2000


@dataclass(frozen=True)
class Outcome:
    """A run of rows. It ends early, just before the row at `len(outputs)`, on a mismatch."""

    outputs: list[list[int]]
    # When learning: the model's words before each step, and after the last.
    states: Words
    mismatched: bool
    # Why it ended early, if the device was lost.
    error: DeviceError | None = None


class Lockstep:
    """After a lost session both sides start again from the last step that they agreed on."""

    def __init__(
        self, device: Device, model: Perceptron, packer: RowPacker, kernel: str | None = None
    ) -> None:
        self.device, self.model, self.kernel = device, model, kernel
        self._packer, self._wanted_kernel = packer, kernel
        self._words = words_of(model)[: model.regions["errors"][1]]
        self._adopted = False
        # How many recoveries the device had been through when it was last set up.
        self._loaded_at: int | None = None

    def adopt(self, kernel: str) -> None:
        """The device has just loaded this same model by itself."""
        self.kernel = kernel
        self._adopted = True

    def switch_to(self, packer: RowPacker, reload: bool) -> None:
        """Other rows follow. With `reload`, the model has changed on the host too."""
        self._adopted = not reload and self._loaded_at == self.device.recoveries
        self._packer, self._loaded_at = packer, None

    def run(self, rows: Words, learn: bool, on_row: Callable[[], None] = lambda: None) -> Outcome:
        outputs: list[list[int]] = []
        states = np.empty((len(rows) + 1 if learn else 1, len(self._words)), dtype=np.int32)
        states[0] = self._words
        kind = protocol.LEARN if learn else protocol.PREDICT

        def resume() -> bool:
            self._load_if_lost()
            rest = rows[len(outputs) :]
            for reply in self.device.stream(kind, self._packer, rest):
                if reply != self._step(rows[len(outputs)], learn):
                    return True
                outputs.append(inference.latest_outputs(self.model))
                if learn:
                    states[len(outputs)] = self._words
                on_row()
            return False

        try:
            mismatched = self.device.persist(resume)
        except DeviceError as error:
            return Outcome(outputs, states[: len(outputs) + 1], False, error)
        return Outcome(outputs, states[: len(outputs) + 1], mismatched)

    def predict(
        self, data: Dataset, rows: Words, on_row: Callable[[], None]
    ) -> tuple[Mismatch | None, Floats]:
        """The device's predictions, as far as they equal the host's."""
        parts, mismatch = [], None
        for start in range(0, len(rows), _BATCH_ROWS):
            batch = rows[start : start + _BATCH_ROWS]
            outcome = self.run(batch, False, on_row)
            if outcome.error:
                raise outcome.error
            parts.append(inference.as_predictions(self.model, outcome.outputs))
            if outcome.mismatched:
                row = int(data.file_rows[start + len(outcome.outputs)])
                mismatch = Mismatch(None, row, self.replay(outcome, batch, False))
                break
        return mismatch, np.concatenate(parts)

    def final_model(self) -> bytes:
        """The device's own model, as it has it in RAM."""

        def read() -> bytes:
            self._load_if_lost()
            return self.device.model_bytes()

        return self.device.persist(read)

    def replay(self, outcome: Outcome, rows: Words, learn: bool) -> Difference | None:
        """Restore both sides and run up to a mismatch again. None if it does not repeat."""
        rows = rows[: len(outcome.outputs) + 1]

        def attempt() -> Difference | None:
            self._words[:] = outcome.states[0]
            self._loaded_at = None
            self._load_if_lost()
            kind = protocol.LEARN if learn else protocol.PREDICT
            theirs = list(self.device.stream(kind, self._packer, rows))[-1]
            ours = [self._step(row, learn) for row in rows][-1]
            if theirs == ours:
                return None
            words = np.frombuffer(self.device.words(), dtype="<i4")
            what, at = ("answer", 0) if theirs[0] != ours[0] else ("checksum", 1)
            return first_difference(self.model, words) or Difference(what, theirs[at], ours[at])

        self.device.connection.attach()  # frames of the abandoned stream are still in flight
        return self.device.persist(attempt)

    def _load_if_lost(self) -> None:
        if self._loaded_at == self.device.recoveries:
            return
        adopted, self._adopted = self._adopted, False
        if not adopted:
            data = without_memory(self.model)
            self.kernel = self.device.set_model(data, self._wanted_kernel)
            # Checksums cover what a step leaves behind, so the host starts from the same bytes.
            words_of(self.model)[:] = words_of(Perceptron.from_bytes(data))
        self.device.set_columns(self._packer)
        self._loaded_at = self.device.recoveries

    def _step(self, row: Words, learn: bool) -> tuple[int, int]:
        model, inputs = self.model, len(self.model.features)
        if learn:
            targets = row[inputs:].tolist()
            model.learn(row[:inputs].data, targets if len(targets) > 1 else targets[0])
            answer = model._answer(model)
        else:
            answer = model.predict(row[:inputs].data)
        return (answer if len(model.targets) == 1 else answer[0]) & _ANSWER_MASK, model.checksum()


def without_memory(model: Perceptron) -> bytes:
    """Only teaching uses the rehearsal memory, and it can be most of a model's size."""
    memory, model.memory = model.memory, array("i")
    try:
        return model.to_bytes()
    finally:
        model.memory = memory

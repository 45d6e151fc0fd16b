"""Learning with no host: loads the stored model, and checkpoints it at a rate that spares flash."""

from array import array

from qceptron_core.runtime import WHOLE, const
from qceptron_device import clock, storage

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from qceptron_core import Perceptron
    from qceptron_core.hints import Readings

# A sector lasts about 100,000 erases: years at this pace, even with no wear levelling.
_DEFAULT_SECONDS = const(900)
_LONGEST_SECONDS = const(86400)

# Every Learner since the last reset, by its path.
_open: "dict[str, Learner]" = {}


def _guarded(which: int) -> "Callable[[Learner, Any, Any], None]":
    """A method that takes one of a Learner's `_steps`. Each call saved is a tenth of a step."""

    def step(self: "Learner", x: "Any", y: "Any") -> None:
        if self._stepping:
            self._undo_broken_step()
        if self._unsaved_since is None:
            self._unsaved_since = clock.ticks_ms()
        self._before[WHOLE] = self._state
        self._stepping = True
        self._steps[which](x, y)
        self._stepping = False
        if not 0 <= clock.ticks_diff(clock.ticks_ms(), self._unsaved_since) < self._interval_ms:
            self.checkpoint()

    return step


class Learner:
    """Use it in a `with` block, so that Ctrl-C or an error ends with a checkpoint.

    A step that is interrupted is undone, so a checkpoint only ever holds whole steps.
    """

    def __init__(
        self,
        model: "Perceptron | None" = None,
        path: "str | None" = storage.PATH,
        checkpoint_seconds: float = _DEFAULT_SECONDS,
    ) -> None:
        """`model` is the one to start from if none is stored yet. With no path, it stays in RAM."""
        if not 0 <= checkpoint_seconds <= _LONGEST_SECONDS:
            raise ValueError("checkpoint_seconds must be from 0 to %d" % _LONGEST_SECONDS)
        data = storage.read(path) if path else None
        # The stored file's CRC, which tells whether there is anything new to save.
        self._saved = data[-4:] if data else None
        if not model or data is not None:
            if not path:
                raise ValueError("a Learner needs a model or a path")
            del data
            stored = storage.load_model(path)
            if model and _shape(model) != _shape(stored):
                raise ValueError("%s has other inputs or outputs: delete it to start afresh" % path)
            model = stored
        self.model, self._path = model, path
        self._interval_ms = int(checkpoint_seconds * 1000)
        self._state = model.span("state")
        self._before = memoryview(array("i", bytes(self._state)))
        self._unsaved_since: Any = None
        self._stepping = False
        # Binding a method allocates, so it is done once.
        self._steps = model.learn, model.teach, model.learn_real
        if path:
            _open[path] = self

    def __enter__(self) -> "Learner":
        return self

    def __exit__(self, *_: object) -> None:
        self.checkpoint()

    learn, teach, _learn_real = _guarded(0), _guarded(1), _guarded(2)

    def learn_real(self, values: "Sequence[float]", target: "Any") -> None:
        self._learn_real(values, target)

    def predict(self, x: "Readings") -> "Any":
        if self._unsaved_since is not None:
            self._checkpoint_if_due()
        return self.model.predict(x)

    def predict_real(self, values: "Sequence[float]") -> "Any":
        if self._unsaved_since is not None:
            self._checkpoint_if_due()
        return self.model.predict_real(values)

    def name_of(self, y: "Any") -> "Any":
        return self.model.name_of(y)

    def checkpoint(self) -> None:
        """Save now, if anything has changed since the last time."""
        if self._stepping:
            self._undo_broken_step()
        # The flag alone would miss a program that changes `model` directly.
        crc = self.model.to_bytes()[-4:]
        if self._path and (self._unsaved_since is not None or crc != self._saved):
            storage.save_model(self.model, self._path)
        self._saved = crc
        self._unsaved_since = None

    def _undo_broken_step(self) -> None:
        self._state[WHOLE] = self._before
        self._stepping = False

    def _checkpoint_if_due(self) -> None:
        # The tick counter wraps, so a very long wait can look negative.
        if not 0 <= clock.ticks_diff(clock.ticks_ms(), self._unsaved_since) < self._interval_ms:
            self.checkpoint()


def _shape(model: "Perceptron") -> "tuple[int, ...]":
    return len(model.features), len(model.targets), len(model.classes)


def checkpoint_all() -> "tuple[str, ...]":
    """The host calls this after it has stopped main.py, and before any reset. Returns the paths."""
    for learner in _open.values():
        learner.checkpoint()
    return tuple(_open)

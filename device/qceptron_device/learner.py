"""Learning with no host: loads the stored model, and checkpoints it at a rate that spares flash."""

import os
import sys
from array import array

from qceptron_core import Perceptron
from qceptron_core.files.writer import ModelFile
from qceptron_core.hints import Any, Callable, Inlet, Readings, Sequence, Values
from qceptron_core.native.hatch import GIVEN, RESULT, STEP, drop_lesson, keep_calls, new_hatch
from qceptron_core.runtime import IS_BUILT, WHOLE, make_room
from qceptron_device import firmware, matching, storage, wear

_LONGEST_SECONDS = 86400

# Every Learner since the last reset, by its full path. The latest on a path is the one that counts.
_open: "dict[str, Learner]" = {}


class _NoShortcuts:
    hatch, known_names = new_hatch(None, ()), None


class Learner:
    """A model on a board that saves what it learns to flash. It has the calls of a Perceptron.

    Use it in a `with` block, so that Ctrl-C or an error ends with a checkpoint. A step that is
    interrupted is undone, so a checkpoint only ever holds whole steps.

    Args:
        model: the Perceptron to start from if none is stored yet.
        path: the model's file. With None, nothing is stored.
        checkpoint_seconds: the longest that a step stays unsaved. The default suits the flash.

    Attributes:
        model: the Perceptron in use.
        save_error: why the latest checkpoint failed, or None.

    Raises:
        OSError: no model is given and none is stored.
        ValueError: the stored model is damaged, or is not of the kind that `model` is.
    """

    _profile_before: "array[int]"
    _profile: "array[int]"

    def __init__(
        self,
        model: "Perceptron | None" = None,
        path: "str | None" = storage.PATH,
        checkpoint_seconds: "float | None" = None,
    ) -> None:
        if checkpoint_seconds is not None and not 0 <= checkpoint_seconds <= _LONGEST_SECONDS:
            raise ValueError("checkpoint_seconds must be from 0 to %d" % _LONGEST_SECONDS)
        earlier = _open.get(_in_full(path)) if path else None
        if earlier:
            earlier._hand_over()
        # The stored file's CRC, which tells whether there is anything new to save.
        self._saved = storage.stamp(path) if path else None
        if not model or self._saved is not None:
            if not path:
                raise ValueError("a Learner needs a model or a path")
            stored = storage.load_model(path)
            if model:
                matching.require_match(path, stored, model)
            model = stored
        self.model, self._path = model, path
        # Whose shortcuts to take, which saves a call. A subclass may have calls of its own.
        self._direct = model if type(model) is Perceptron else _NoShortcuts
        self._pace = wear.Pace(path, checkpoint_seconds)
        self._fit_undo()
        # Nothing interrupts native code, but for the unix port's Ctrl-C.
        self._is_whole = model.kernel != "portable" and sys.platform not in ("linux", "darwin")
        # Why the latest checkpoint failed, or None.
        self.save_error: Exception | None = None
        # Binding a method allocates, so it is done once.
        self._learn: Callable[[Any, Any], Any] = model.learn
        self._teach: Callable[[Any, Any], Any] = model.teach
        self._learn_real: Callable[[Any, Any], Any] = model.learn_real
        if IS_BUILT:
            keep_calls(self)
        if earlier:
            earlier._path = None
            earlier._learn = earlier._teach = earlier._learn_real = _refuse
        elif path and firmware.is_supervised:
            firmware.prepare_to_save(checkpoint_all, path)
        if path:
            _open[_in_full(path)] = self

    def __enter__(self) -> "Learner":
        return self

    def __exit__(self, *_: object) -> None:
        self.checkpoint()

    def learn(self, x: Readings, y: Any) -> None:
        """`Perceptron.learn`, with a checkpoint if one is due."""
        pace = self._pace
        if self._is_whole and pace.is_waiting:
            self._learn(x, y)
            # This is `is_due`, whose call would cost a third of a step.
            if not 0 <= firmware.ticks_diff(firmware.ticks_ms(), pace.since) < pace.wait_ms:
                self._checkpoint_if_due()
        else:
            self._step(self._learn, x, y, self._is_whole)

    def teach(self, x: Readings, y: "int | str") -> bool:
        """`Perceptron.teach`, with a checkpoint if one is due."""
        self._pace.note_lesson()
        return self._step(self._teach, x, y, self.model.lesson and self.model.lesson.is_whole)  # type: ignore[no-any-return]

    def add_class(self, name: str) -> int:
        """`Perceptron.add_class`. The change is saved within 10 s."""
        if name in self.model.classes:  # as at every start, which must not cost a save
            return self.model.add_class(name)
        self._drop_undo()
        index = int(self._change(self.model.add_class, name))
        self._fit_undo()
        return index

    def forget(self, y: "int | str") -> None:
        """`Perceptron.forget`. The change is saved within 10 s."""
        self._step(lambda *_: self._change(self.model.forget, y), None, None, False)

    def trim(self, samples: "Sequence[Readings]", levels: "Sequence[Any]") -> bool:
        """`Perceptron.trim`. The change is saved within 10 s."""
        return bool(self._change(self.model.trim, samples, levels))

    def trim_real(self, samples: "Sequence[Values]", levels: "Sequence[Any]") -> bool:
        """`Perceptron.trim_real`. The change is saved within 10 s."""
        return bool(self._change(self.model.trim_real, samples, levels))

    def untrim(self) -> None:
        """`Perceptron.untrim`. The change is saved within 10 s."""
        self._change(self.model.untrim)

    def learn_real(self, values: Values, target: Any) -> None:
        """`Perceptron.learn_real`, with a checkpoint if one is due."""
        self._step(self._learn_real, values, target, self._is_whole)

    def predict(self, x: Readings) -> Any:
        """`Perceptron.predict`, with a checkpoint if one is due."""
        if self._pace.is_waiting:
            self._checkpoint_if_due()
        hatch = self._direct.hatch
        hatch[GIVEN] = x
        return hatch[RESULT] if hatch[STEP](STEP, hatch, 0) else self.model.predict(x)

    def predict_real(self, values: Values) -> Any:
        """`Perceptron.predict_real`, with a checkpoint if one is due."""
        if self._pace.is_waiting:
            self._checkpoint_if_due()
        return self.model.predict_real(values)

    def novelty(self, x: Readings) -> int:
        """`Perceptron.novelty`, with a checkpoint if one is due."""
        if self._pace.is_waiting:
            self._checkpoint_if_due()
        return self.model.novelty(x)

    def alarm(self, x: Readings) -> bool:
        """`Perceptron.alarm`, with a checkpoint if one is due, as after following a drift."""
        if self.model.settings["follow"]:
            self._pace.note_change()
        if self._pace.is_waiting:
            self._checkpoint_if_due()
        return self.model.alarm(x)

    def blame(self, x: Readings) -> int:
        """`Perceptron.blame`."""
        return self.model.blame(x)

    def confidence(self) -> int:
        """`Perceptron.confidence`."""
        return self.model.confidence()

    @property
    def window(self) -> "Inlet | None":
        """The model's window, or None."""
        return self.model.window

    def name_of(self, y: Any) -> Any:
        """`Perceptron.name_of`, with a checkpoint if one is due."""
        if self._pace.is_waiting:
            self._checkpoint_if_due()
        known = self._direct.known_names
        return (known and known.get(y)) or self.model.name_of(y)

    def checkpoint(self) -> None:
        """Save now, if anything has changed. Raises OSError or MemoryError if that fails."""
        try:
            # The pace alone would miss a program that changes `model` directly.
            is_new = self._pace.is_waiting
            if self._path and (is_new or ModelFile(self.model).stamp != self._saved):
                self._saved = storage.save_model(self.model, self._path)
        except (OSError, MemoryError) as error:
            self.save_error = error
            storage.note_failure(error, self._path or "")
            raise
        self.save_error = None
        self._pace.restart()

    def _hand_over(self) -> None:
        """Save for a new Learner on the same path, unless the file was deleted or replaced."""
        stamp = storage.stamp(self._path) if self._path else None
        if stamp is None:
            is_due = self._saved is None and self.model.steps > 0
        else:  # a save that failed part way may itself have changed the file
            is_due = stamp == self._saved or self.save_error is not None
        if is_due:
            self.checkpoint()

    def _step(self, call: "Callable[[Any, Any], Any]", x: Any, y: Any, is_whole: object) -> Any:
        """A step that nothing can interrupt needs no undoing."""
        self._pace.note_change()
        result = call(x, y) if is_whole else self._with_undo(call, x, y)
        self._checkpoint_if_due()
        return result

    def _with_undo(self, call: "Callable[[Any, Any], Any]", x: Any, y: Any) -> Any:
        self._keep_for_undo()
        try:
            result = call(x, y)
        except:  # bare, as a board takes a second Ctrl-C at any branch, such as a test of the type
            self._undo()
            raise
        if self._profile is not self.model.profile:  # so that no later step allocates
            self._fit_undo()
        return result

    def _change(self, call: "Callable[..., Any]", *arguments: Any) -> Any:
        """For a call that changes the model all at once or not at all."""
        if self._learn is _refuse:
            _refuse()
        self._pace.note_lesson()
        return call(*arguments)

    def _drop_undo(self) -> None:
        self._before = self._state = memoryview(b"")
        self._profile_before = self._profile = array("i")

    def _fit_undo(self) -> None:
        """A model that gains a class gets a new state."""
        self._drop_undo()
        make_room()
        self._before = memoryview(array("i", range(len(self.model.state))))
        self._profile_before = self.model.profile[:]
        self._state, self._profile = self.model.state, self.model.profile

    def _keep_for_undo(self) -> None:
        if self._state is not self.model.state or self._profile is not self.model.profile:
            self._fit_undo()
        self._before[WHOLE] = self._state
        # The profile is in terms of the scaling, so the two are undone together.
        self._profile_before[WHOLE] = self._profile

    def _undo(self) -> None:
        self._state[WHOLE] = self._before
        if self._profile is self.model.profile:
            self._profile[WHOLE] = self._profile_before
        else:  # the step gave it one
            drop_lesson(self.model)
            self.model.profile = self._profile

    def _checkpoint_if_due(self) -> None:
        if self._pace.is_due():
            self._save_due()  # apart, since its frame is too large for the stack

    def _save_due(self) -> None:
        self._pace.spend()
        try:
            self.checkpoint()
        except (OSError, MemoryError) as error:
            self._pace.restart(has_failed=True)
            print("qceptron: could not save %s: %r" % (self._path, error))


def _refuse(*_: object) -> None:
    raise RuntimeError("a newer Learner has taken over this one's file: use that one")


def _in_full(path: str) -> str:
    """One spelling for each file."""
    parts: list[str] = []
    for part in (path if path.startswith("/") else os.getcwd() + "/" + path).split("/"):
        if part == "..":
            parts = parts[:-1]
        elif part not in ("", "."):
            parts.append(part)
    return "/".join(parts)


def checkpoint_all() -> "tuple[str, ...]":
    """The host calls this after it has stopped main.py, and before any reset. Returns the paths."""
    for learner in _open.values():
        learner.checkpoint()
    return tuple(learner._path for learner in _open.values() if learner._path)

"""Times a model's calls, and those of a float model of the same shape.

The sample stays the same while the target goes round the classes, or up and down. So the model
never settles, and most of its answers are wrong.
"""

import gc
from array import array

from qceptron_core import Perceptron
from qceptron_core.hints import Any, Callable
from qceptron_core.real import scaler_of
from qceptron_device.firmware import ticks_diff, ticks_us
from qceptron_device.float_models import FloatClassifier, FloatRegression

JOBS = (
    "learn", "predict", "teach", "batch", "bytes", "float_learn", "float_predict", "float_bytes",
    "free",
)  # fmt: skip
BATCH_ROWS = 16
_ROUND = 64
_REPEAT_LIMIT = 1048576
_LARGE_HEAP = 1048576
_MOST_GARBAGE = 32768


def sample_for(model: Perceptron) -> "array[int]":
    """Readings within a sixteenth of each column's range of its centre."""
    x = model.new_sample()
    for column in range(len(x)):
        low, span, middle, _, _ = scaler_of(model, column)
        x[column] = low + middle + (column * 89 % 512 - 255) * span // 4096
    return x


def target_for(model: Perceptron, step: int) -> Any:
    count = len(model.targets)
    targets = array("i", [step % (len(model.classes) // count or 1)] * count)
    for index in range(0 if model.classes else count):
        low, _, middle, multiplier, shift = scaler_of(model, len(model.features) + index)
        size = int(2.0 ** (model.settings["target_frac"] + shift + 1) / multiplier)  # scales to 1
        size = max(1, min(size, middle))
        targets[index] = low + middle + (size if step & 1 else -size)
    return targets if count > 1 else targets[0]


def rows_for(model: Perceptron) -> "array[int]":
    rows = array("i")
    for step in range(BATCH_ROWS):
        y = target_for(model, step)
        rows.extend(sample_for(model) + (array("i", [y]) if isinstance(y, int) else y))
    return rows


def time_learning(
    learn: "Callable[[Any, Any], object]", x: Any, targets: "list[Any]", repeats: int
) -> int:
    """Microseconds for `repeats` steps, loop included. That is a multiple of `len(targets)`."""
    learn(x, targets[-1])  # the first call may load code
    gc.collect()
    start = ticks_us()
    for _ in range(repeats // len(targets)):
        for y in targets:
            learn(x, y)
    return ticks_diff(ticks_us(), start)


def time_calls(call: "Callable[[Any], object]", x: Any, repeats: int) -> int:
    call(x)
    gc.collect()
    start = ticks_us()
    for _ in range(repeats):
        call(x)
    return ticks_diff(ticks_us(), start)


def measure(model: Perceptron, job: int, repeats: int) -> int:
    """Microseconds for `repeats` calls, a power of two; or bytes of heap, 0 if that is unknown."""
    if job >= len(JOBS) or not 1 <= repeats <= _REPEAT_LIMIT:
        raise ValueError("no such benchmark")
    name, x = JOBS[job], sample_for(model)
    targets = [target_for(model, step) for step in range(min(repeats, _ROUND))]
    if name.startswith("float_"):
        # A desktop's large heap is never collected, and finding room in it would swamp the floats.
        threshold = getattr(gc, "threshold", lambda *_: 0)
        usual = threshold()
        try:
            threshold(_MOST_GARBAGE if _free() > _LARGE_HEAP else usual)
            return _measure_float(model, name[6:], targets, repeats)
        finally:
            threshold(usual)
    if name == "free":
        return min(_free(), (1 << 28) - 1)
    if name == "bytes":
        data = model.to_bytes()
        before = _free()
        copy = Perceptron.from_bytes(data, model.kernel)
        return max(0, before - _free()) if copy else 0  # the name keeps it alive
    if name == "predict":
        return time_calls(model.predict, x, repeats)
    if name == "batch":
        return time_calls(model.learn_rows, rows_for(model), repeats)
    return time_learning(model.teach if name == "teach" else model.learn, x, targets, repeats)


def _measure_float(like: Perceptron, name: str, targets: "list[Any]", repeats: int) -> int:
    terms = len(like.features) + bool(like.classes)
    x = [(index * 89 % 512 - 255) / 256 for index in range(terms)]
    if not like.classes:
        targets = [(-1.0, 1.0)[step & 1] for step in range(len(targets))]
    before = _free()
    model = FloatClassifier(terms, len(like.scores)) if like.classes else FloatRegression(terms)
    model.learn(x, targets[0])
    if name == "bytes":
        return max(0, before - _free())
    if name == "predict":
        return time_calls(model.predict, x, repeats)
    return time_learning(model.learn, x, targets, repeats)


def _free() -> int:
    gc.collect()
    return gc.mem_free() if hasattr(gc, "mem_free") else 0

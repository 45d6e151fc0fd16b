"""`bench`: time and RAM on a device, beside a float perceptron there."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from qceptron.errors import InputError
from qceptron.learning.options import check_kernel
from qceptron.link.connection import DEFAULT_TIMEOUT, Identity, Notify
from qceptron.link.device import Device, connect
from qceptron_core import Perceptron
from qceptron_device.bench import BATCH_ROWS, JOBS

_LONG_ENOUGH_US = 30_000
_MOST_REPEATS = 500_000


@dataclass(frozen=True)
class Timing:
    """Microseconds per sample by the device's own clock, and bytes of heap (None on CPython)."""

    inputs: int
    learn_us: float
    predict_us: float
    batch_us: float
    float_learn_us: float
    float_predict_us: float
    bytes: int | None
    float_bytes: int | None


@dataclass(frozen=True)
class Benchmark:
    device: Identity
    kernel: str
    free_bytes: int | None
    timings: tuple[Timing, ...]


def bench(
    device: str = "sim",
    *,
    inputs: Sequence[int] = (4, 16, 64),
    kernel: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    notify: Notify | None = None,
) -> Benchmark:
    """Times a one-output lms model. The device's stored model is not touched."""
    check_kernel(kernel)
    if not all(1 <= count <= 1024 for count in inputs):
        raise InputError("--inputs must be from 1 to 1024")
    with connect(device, timeout, notify) as agent:
        probe = Perceptron(1, rule="lms").to_bytes()
        kernel = agent.persist(partial(agent.set_model, probe, kernel))
        free = _measure(agent, "free", 1, 1, kernel)
        timings = tuple(_timing(agent, count, kernel) for count in inputs)
        return Benchmark(agent.identity, kernel, free or None, timings)


def _timing(agent: Device, inputs: int, kernel: str) -> Timing:
    def time(job: str) -> float:
        repeats = 2
        while (took := _measure(agent, job, inputs, repeats, kernel)) < _LONG_ENOUGH_US:
            if repeats >= _MOST_REPEATS:
                break
            growth = min(1000, 1.5 * _LONG_ENOUGH_US / max(took, 1))
            repeats = min(_MOST_REPEATS, int(repeats * growth) + 1)
        return took / repeats

    def size(job: str) -> int | None:
        return _measure(agent, job, inputs, 1, kernel) or None

    return Timing(
        inputs=inputs,
        learn_us=time("learn"),
        predict_us=time("predict"),
        batch_us=time("batch") / BATCH_ROWS,
        float_learn_us=time("float_learn"),
        float_predict_us=time("float_predict"),
        bytes=size("bytes"),
        float_bytes=size("float_bytes"),
    )


def _measure(agent: Device, job: str, inputs: int, repeats: int, kernel: str) -> int:
    return agent.persist(partial(agent.measure, JOBS.index(job), inputs, repeats, kernel))

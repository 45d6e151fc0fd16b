"""Times the unix port's kernel, `compare` and `--help`, each beside its rival in one run."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn import datasets
from sklearn.linear_model import Perceptron, SGDRegressor

import qceptron
import runtimes
from qceptron.link.processes import target_of
from qceptron.model.features import features_of
from qceptron.model.framing import Axis, Framing
from qceptron.translate.bundle import write_bundle
from qceptron_device import bench

_PARTIAL_FITS = 1500


def unix_port() -> None:
    jobs = [bench.JOBS.index(name) for name in ("learn", "float_learn")]
    script = (
        "from qceptron_core import Perceptron\nfrom qceptron_device import bench\n"
        "for n in (4, 16, 64, 256):\n"
        " m = Perceptron(n, 3, interval=64, halvings=1)\n"
        f" print(n, *[min(bench.measure(m, j, 2048) for _ in range(9)) for j in {jobs}])"
    )
    with tempfile.TemporaryDirectory() as folder:
        write_bundle(Path(folder), target_of(str(runtimes.unix_port())))
        said = subprocess.check_output([runtimes.unix_port(), "-c", script], cwd=folder, text=True)
    for size, ours, floats in (line.split() for line in said.splitlines()):
        print(f"unix port, N={size}: viper is {float(floats) / float(ours):.1f}x the float loop")


def whole_compare() -> None:
    for name in ("iris", "breast_cancer", "digits", "diabetes"):
        values, target = getattr(datasets, f"load_{name}")(return_X_y=True)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "data.csv")
            np.savetxt(path, np.column_stack([values, target]), "%.6g", ",")
            steps = qceptron.train(path).plan.steps
            ours = steps / _seconds("compare", str(path))
        rival = SGDRegressor() if name == "diabetes" else Perceptron()
        rival.partial_fit(
            values[:1], target[:1], *([] if name == "diabetes" else [np.unique(target)])
        )
        start = time.perf_counter()
        for row in np.arange(_PARTIAL_FITS) % len(values):
            rival.partial_fit(values[row : row + 1], target[row : row + 1])
        theirs = _PARTIAL_FITS / (time.perf_counter() - start)
        print(f"{name}: {ours / theirs:.1f}x the samples a second of partial_fit")


def windowing() -> None:
    framing = Framing(tuple(map(Axis, "xyz")), 128, 64, 16)
    for millions in (1, 4):
        readings = np.random.default_rng(0).integers(0, 4096, (millions * 10**6, 3), np.int32)
        start = time.perf_counter()
        features_of(framing, readings, np.arange(127, len(readings), 64))
        print(f"{millions} million readings of 3 axes: {time.perf_counter() - start:.2f} s")


def _seconds(*arguments: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "qceptron", *arguments], check=True, capture_output=True)
    return time.perf_counter() - start


if __name__ == "__main__":
    unix_port()
    whole_compare()
    windowing()
    print(f"--help: {statistics.median(_seconds('--help') for _ in range(9)):.2f} s")

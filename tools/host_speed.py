"""Times the host's calls and commands beside scikit-learn and pandas, in CPU seconds."""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits
from sklearn.linear_model import SGDClassifier, SGDRegressor
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from qceptron import PerceptronClassifier, PerceptronRegressor
from qceptron.array_types import Floats, Ints

_READ = "import pickle, pandas\ntable = pandas.read_csv('data.csv')\nx = table.iloc[:, :-1]\n"
_PEER_TRAIN = f"""{_READ}
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
x, held, y, wanted = train_test_split(x, table.iloc[:, -1])
model = make_pipeline(StandardScaler(), SGDClassifier()).fit(x, y)
print(model.score(held, wanted))
pickle.dump(model, open('peer.pickle', 'wb'))"""
_PEER_PREDICT = _READ + (
    "pandas.Series(pickle.load(open('peer.pickle', 'rb')).predict(x)).to_csv('peer.csv')"
)
_QCEPTRON = ("-m", "qceptron")


def _least_seconds(call: Callable[[], object], turns: int) -> float:
    """With those of child processes. The first turn may compile, and a quick call gets more."""
    found: list[float] = []
    while len(found) < turns or sum(found) < 0.5:
        start = time.process_time() + sum(os.times()[2:4])
        call()
        found.append(time.process_time() + sum(os.times()[2:4]) - start)
    return min(found)


def _cell(ours: Callable[[], object], peer: Callable[[], object] | None = None) -> str:
    own = _least_seconds(ours, 3 if peer else 1)
    if not peer:
        return f"{own:.2g}"
    other = _least_seconds(peer, 3)
    return f"{own:.2g} / {other:.2g} = **{other / own:.2g}**"


def _estimators(x: Floats, y: Ints) -> dict[str, str]:
    """The peers get standardised inputs, and are not charged for that."""
    cells, scaled = {}, StandardScaler().fit_transform(x)
    values = scaled @ np.arange(x.shape[1]) / x.shape[1] + y
    pairs: dict[str, tuple[Any, Any, Any]] = {
        "SGDClassifier": (PerceptronClassifier(), SGDClassifier(random_state=0), y),
        "SGDRegressor": (PerceptronRegressor(), SGDRegressor(random_state=0), values),
        "MLPClassifier": (PerceptronClassifier(hidden=16), MLPClassifier(16, random_state=0), y),
    }
    for name, (ours, peer, wanted) in pairs.items():
        cells[f"`fit`, beside {name}"] = _cell(
            partial(ours.fit, x, wanted), partial(peer.fit, scaled, wanted)
        )
        cells[f"`predict`, beside {name}"] = _cell(
            partial(ours.predict, x), partial(peer.predict, scaled)
        )
    return cells


def _commands(x: Floats, y: Ints) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        table = pd.DataFrame(x).add_prefix("input").assign(label=[f"class{n}" for n in y])
        table.to_csv(Path(folder, "data.csv"), index=False)

        def python(*words: str) -> Callable[[], object]:
            command = [sys.executable, *words]
            return partial(subprocess.run, command, cwd=folder, check=True, capture_output=True)

        return {
            "`qceptron train`, beside a script": _cell(
                python(*_QCEPTRON, "train", "data.csv", "-o", "m.qcp"), python("-c", _PEER_TRAIN)
            ),
            "`qceptron predict`, beside a script": _cell(
                python(*_QCEPTRON, "predict", "m.qcp", "data.csv", "-o", "ours.csv"),
                python("-c", _PEER_PREDICT),
            ),
        } | {
            f"`qceptron {name}`": _cell(python(*_QCEPTRON, name, "data.csv"))
            for name in ("compare", "sweep", "check")
        }


def _drawn(rows: int, inputs: int, classes: int) -> tuple[Floats, Ints]:
    random = np.random.default_rng(rows)
    x = random.normal(size=(rows, inputs)).round(4)
    nets = x @ random.normal(size=(inputs, classes)) + random.normal(size=(rows, classes))
    return x, nets.argmax(axis=1)


def tables(size: tuple[int, int, int]) -> Iterator[tuple[str, dict[str, dict[str, str]]]]:
    """`size` is the rows, inputs and classes of one more data set."""
    sets = {"optdigits": load_digits(return_X_y=True)}
    for rows, inputs, classes in ((100_000, 32, 3), size):
        sets[f"{rows:,} x {inputs}, {classes} classes"] = _drawn(rows, inputs, classes)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        os.environ["OPENBLAS_NUM_THREADS"] = "1"
        columns = {name: _estimators(*data) | _commands(*data) for name, data in sets.items()}
    yield "Rows x inputs", columns

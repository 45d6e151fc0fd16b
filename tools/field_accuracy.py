"""Measures teaching, new classes, wrong labels and novelty beside scikit-learn.

python tools/field_accuracy.py FOLDER [JOB...]

The jobs are teaching, held, glitches, new_class, wrong_labels, novelty and bearings.
FOLDER holds the files named in SETS, and the recordings in bearing-load0.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from qceptron.array_types import Ints
from qceptron.data.load import load
from qceptron.data.selection import Selection
from qceptron.learning.training import train
from qceptron_core import Perceptron
from qceptron_core.window import Window

SETS = {
    "iris": ("iris.csv", Selection()),
    "wine": ("wine.csv", Selection(target=("Class",))),
    "penguins": ("penguins.csv", Selection(target=("species",), drop=("year",))),
    "wdbc": ("wdbc.csv", Selection(target=("diagnosis",))),
    "optdigits": ("optdigits-test.csv", Selection()),
    "banknote": ("banknote_authentication.csv", Selection()),
}
_DRAWS, _HELD_DRAWS = 10, 3
_MOST_LESSONS = 300
_HELD_READINGS, _HELD_NOISE = 50, 20

Random = np.random.Generator
# A table's row: its heading and its figure for one set.
Figures = Iterator[tuple[str, str]]


def read(folder: Path, name: str) -> tuple[Ints, Ints]:
    """Each column as 16-bit readings from 20,000 to 28,000, and the classes."""
    file, selection = SETS[name]
    data = load(folder / file, selection)
    assert data.targets is not None
    shares = (data.values - data.values.min(axis=0)) / np.maximum(np.ptp(data.values, axis=0), 1e-9)
    return np.rint(20_000 + 8000 * shares).astype(np.int64), data.targets[:, 0].astype(np.int64)


def teach(model: Perceptron, x: Ints, y: Ints) -> Perceptron:
    for readings, label in zip(x.tolist(), y.tolist(), strict=True):
        model.teach(readings, label)
    return model


def taught(x: Ints, y: Ints, classes: int) -> Perceptron:
    return teach(Perceptron(x.shape[1], classes=range(classes)), x, y)


def accuracy(model: Perceptron, x: Ints, y: Ints) -> float:
    return 100 * float(np.mean([model.predict(readings) for readings in x.tolist()] == y))


def draw(y: Ints, count: int, random: Random) -> Ints:
    """That many rows of each class, one class after another."""
    members = (np.flatnonzero(y == label) for label in np.unique(y))
    return np.concatenate([random.choice(rows, count, replace=False) for rows in members])


def teaching(x: Ints, y: Ints, is_held: bool = False) -> Figures:
    for count in (1, 5, 30):
        scores = []
        for random in map(np.random.default_rng, range(_HELD_DRAWS if is_held else _DRAWS)):
            rows = draw(y, count, random)
            rest = np.setdiff1d(np.arange(len(y)), rows)
            peer = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
            theirs = 100 * peer.fit(x[rows], y[rows]).score(x[rest], y[rest])
            rows = np.repeat(rows, _HELD_READINGS if is_held else 1)
            noise = is_held * random.integers(-_HELD_NOISE, _HELD_NOISE + 1, x[rows].shape)
            model = taught(x[rows] + noise, y[rows], y.max() + 1)
            scores.append((accuracy(model, x[rest], y[rest]), theirs))
        yield f"{count} a class" + ", held" * is_held, "{:.1f} / {:.1f}".format(*np.mean(scores, 0))


def held(x: Ints, y: Ints) -> Figures:
    return teaching(x, y, is_held=True)


def glitches(x: Ints, y: Ints) -> Figures:
    """Extra lessons, in which one input is off by any amount from 2^7 to 2^29."""
    scores = []
    for random in map(np.random.default_rng, range(_HELD_DRAWS)):
        known, rest = _thirds(y, random)
        known, found = known[:_MOST_LESSONS], []
        for share, length in ((0, 1), (0.02, 1), (0.02, 8)):
            repeats = np.ones(len(known), np.int64)
            count = int(np.ceil(share * len(known) / length))
            repeats[random.choice(len(known), count, replace=False)] += length
            rows = np.repeat(known, repeats)
            readings = x[rows]
            for start in (np.cumsum(repeats) - repeats)[repeats > 1]:
                size = random.choice([-1, 1]) * int(2 ** random.uniform(7, 28.9))
                readings[start : start + length, random.integers(x.shape[1])] += size
            found.append(accuracy(taught(readings, y[rows], y.max() + 1), x[rest], y[rest]))
        scores.append(found)
    names = "clean", "single glitches", "bursts of 8"
    return zip(names, (f"{score:.1f}" for score in np.mean(scores, axis=0)), strict=True)


def _thirds(y: Ints, random: Random) -> list[Ints]:
    """Two thirds of the rows, and the rest."""
    return np.split(random.permutation(len(y)), [2 * len(y) // 3])


def new_class(x: Ints, y: Ints) -> Figures:
    last, scores = y.max(), []
    for seed in range(9 if last > 1 else 0):
        random, labels = np.random.default_rng(seed), (y + seed) % (last + 1)
        known, rest = _thirds(y, random)
        old = known[labels[known] < last]
        new = random.choice(known[labels[known] == last], 20, replace=False)
        first = train(x[old], labels[old], holdout=0).model
        by_train = train(x[new], labels[new], holdout=0, model=first).model
        afresh = train(x[np.r_[old, new]], labels[np.r_[old, new]], holdout=0).model
        first.add_class(str(last))
        models = teach(first, x[new], labels[new]), by_train, afresh
        scores.append([accuracy(model, x[rest], labels[rest]) for model in models])
    figures = [f"{score:.1f}" for score in np.mean(scores, axis=0)] if scores else ["-"] * 3
    return zip(
        ("`add_class` and `teach`", "`train --model`", "trained afresh"), figures, strict=True
    )


def wrong_labels(x: Ints, y: Ints) -> Figures:
    scores = []
    for random in map(np.random.default_rng, range(6)):
        known, rest = _thirds(y, random)
        model, (shown, said) = (
            train(x[known], y[known], holdout=0).model,
            random.permutation(y.max() + 1)[:2],
        )
        wrong, right = random.choice(known[y[known] == shown], 40), random.choice(known, 500)
        lessons = (right[:0], y[:0]), (wrong, np.full(40, said)), (right, y[right])
        scores.append(
            [accuracy(teach(model, x[rows], labels), x[rest], y[rest]) for rows, labels in lessons]
        )
    names = "as trained", "after 40 wrong labels", "then 500 right ones"
    return zip(names, (f"{score:.1f}" for score in np.mean(scores, axis=0)), strict=True)


def novelty(x: Ints, y: Ints) -> Figures:
    found: dict[str, list[tuple[float, ...]]] = {"taught": [], "trained": []}
    for seed, unknown in np.ndindex(3 if y.max() < 3 else 1, y.max() + 1):
        halves = np.array_split(
            np.random.default_rng(seed).permutation(np.flatnonzero(y != unknown)), 2
        )
        rows = halves[0][np.argsort(y[halves[0]], kind="stable")]
        task = {"task": "novelty"} if y.max() == 1 else {"y": y[rows]}
        models = taught(x[rows], y[rows], y.max() + 1), train(x[rows], holdout=0, **task).model
        for name, model in zip(found, models, strict=True):
            usual, unusual = (
                np.array(list(map(model.novelty, part.tolist())))
                for part in (x[halves[1]], x[y == unknown])
            )
            area = roc_auc_score(np.r_[0 * usual, 0 * unusual + 1], np.r_[usual, unusual])
            found[name].append((area, 100 * np.mean(usual > 100), 100 * np.mean(unusual > 100)))
    for name, figures in found.items():
        yield name, "{:.3f}, {:.1f}%, {:.0f}%".format(*np.mean(figures, axis=0))


def bearings(folder: Path) -> None:
    """Teaches the first half of each recording, in windows of 512."""
    samples = {}
    for path in sorted((folder / "bearing-load0").glob("*.csv")):
        window = Window(1, 512, 256, bands=16)
        readings = np.loadtxt(path, np.int64, skiprows=1).tolist()
        samples[path.stem] = np.array(
            [list(window.features) for one in readings if window.push([one])]
        )
    for name, own in samples.items():
        first, second = np.array_split(own, 2)
        model = taught(first, np.zeros(len(first), np.int64), 1)
        others = np.concatenate([samples[other] for other in samples if other != name])
        alarms = [[model.novelty(row) > 100 for row in part.tolist()] for part in (second, others)]
        print(name, *(f"{sum(flags)} of {len(flags)}" for flags in alarms), sep=" | ")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    jobs = {
        job.__name__: job for job in (teaching, held, glitches, new_class, wrong_labels, novelty)
    }
    for wanted in sys.argv[2:] or [*jobs, "bearings"]:
        if wanted == "bearings":
            bearings(Path(sys.argv[1]))
            continue
        columns = [dict(jobs[wanted](*read(Path(sys.argv[1]), name))) for name in SETS]
        print(f"| {wanted} |", " | ".join(SETS), "|")
        for row in columns[0]:
            print(f"| {row} |", " | ".join(column[row] for column in columns), "|", flush=True)

"""Prints the accuracy table of docs/performance.md.

python tools/accuracy.py FOLDER

FOLDER holds the public data sets named below. Each score is the mean over five 75/25 splits.
"""

import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import qceptron
from qceptron.data.load import load
from qceptron.data.selection import Selection

CLASSIFICATION = {
    "iris": Selection(),
    "sonar": Selection(),
    "banknote_authentication": Selection(),
    "ionosphere": Selection(),
    "wine": Selection(target=("Class",)),
    "wdbc": Selection(target=("diagnosis",)),
    "optdigits-test": Selection(),
    "occupancy-train": Selection(),
    "penguins": Selection(target=("species",)),
    "watch-activities": Selection(),
}
REGRESSION = dict.fromkeys(("winequality-red", "power-plant", "airfoil"), Selection(task="regress"))


def scores(path: Path, selection: Selection) -> list[float]:
    """The baseline, fixed, float and curves; and for classes, the MLP and 16 hidden neurons."""
    warnings.simplefilter("ignore")  # the MLP does not always converge
    data = load(path, selection)
    assert data.targets is not None
    target, task = data.targets[:, 0], data.schema.task
    results: list[Any] = []
    for seed in range(5):
        strata = target if task == "classify" else None
        a, b, a_y, b_y = train_test_split(
            data.values, target, test_size=0.25, random_state=seed, stratify=strata
        )
        baselines: list[Any] = [LinearRegression()]
        if task == "classify":
            baselines = [
                LogisticRegression(),
                MLPClassifier((16,), max_iter=2000, random_state=seed),
            ]
        theirs = [
            make_pipeline(StandardScaler(), model).fit(a, a_y).score(b, b_y) for model in baselines
        ]
        run = qceptron.compare(a, a_y, test=(b, b_y), task=task)
        assert run.passed and run.cost
        curved = qceptron.train(a, a_y, test=(b, b_y), task=task, curves="auto").score.value
        row = [theirs[0], run.cost.fixed_score.value, run.cost.float_score.value, curved]
        if task == "classify":
            row += [
                theirs[1],
                qceptron.train(a, a_y, test=(b, b_y), task=task, hidden=16).score.value,
            ]
        results.append(row)
    return list(np.mean(results, axis=0))


def print_table(folder: Path, sets: dict[str, Selection], columns: list[str], form: str) -> None:
    with ProcessPoolExecutor() as pool:
        rows = list(pool.map(scores, (folder / f"{name}.csv" for name in sets), sets.values()))
    print("| Data |", " | ".join(columns), "|")
    print("|---|", *repeat("---:|", len(columns)), sep="")
    for name, row in [*zip(sets, rows, strict=True), ("mean", list(np.mean(rows, axis=0)))]:
        print(f"| {name} |", " | ".join(format(value, form) for value in row), "|")
    print()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    ours = ["qceptron", "the same in floats", "`--curves auto`"]
    headings = ["LogisticRegression", *ours, "MLPClassifier(16)", "`--hidden 16`"]
    print_table(Path(sys.argv[1]), CLASSIFICATION, headings, ".2%")
    print_table(Path(sys.argv[1]), REGRESSION, ["Least squares", *ours], ".4f")

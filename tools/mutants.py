"""Changes one operator or constant of the core at a time, and counts what `compare` catches.

python tools/mutants.py COUNT [SEED]

A mutant changes a result if the fixed vectors or `compare` say so. It needs `fork`, so not Windows.
"""

import ast
import json
import multiprocessing
import os
import random
import runpy
import shutil
import signal
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas  # noqa: F401  Loaded once, before the forks.
import scipy.optimize  # noqa: F401

ROOT = Path(__file__).resolve().parents[1]
CORE = ROOT / "shared/qceptron_core"
# CPython runs no native kernel, and a fault in the link's codec is no result of the model.
_LEFT_OUT = (
    "shortcuts", "objects", "singles", "hatch", "self_tests", "runtime", "symbols", "frames",
    "layout", "__init__",
)  # fmt: skip
_SWAPS: dict[type, type] = {
    ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.FloorDiv: ast.Mult,
    ast.Div: ast.Mult, ast.Mod: ast.FloorDiv, ast.LShift: ast.RShift, ast.RShift: ast.LShift,
    ast.BitAnd: ast.BitOr, ast.BitOr: ast.BitAnd, ast.And: ast.Or, ast.Or: ast.And,
    ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.USub: ast.UAdd,
}  # fmt: skip
_SECONDS = 90
# The data that each run uses, and its options. Between them they use every part of the core.
RUNS: list[tuple[str, dict[str, Any]]] = [
    ("3 classes", {"reject": 0.5}),
    ("values", {}),
    ("changing", {"shuffle": False, "epochs": 1, "interval": 100, "halvings": 3}),
    ("6 classes", {"teach": True, "rehearsal": 2, "epochs": 2}),
    ("2 classes", {"teach": True, "epochs": 4, "reject": 1, "offset": 0.3}),
    ("3 classes", {"hidden": 4, "weight_bits": 12, "seed": 5}),
    ("values", {"hidden": 4}),
    ("2 targets", {"rule": "nlms", "connect": {"y1": ["x1"]}}),
    ("2 targets", {"hidden": 2}),
    ("values", {"activation": "tanh"}),
    ("2 targets", {"activation": "sigmoid", "hidden": 2}),
    ("3 classes", {"rule": "pa"}),
    ("2 labels", {"rule": "pa", "bias": False, "input_bits": 16}),
    ("2 labels", {"rule": "perceptron"}),
    ("drifting", {"shuffle": False, "epochs": 1, "interval": 100, "halvings": 3}),
    ("2 labels", {"shuffle": False, "epochs": 8, "reject": 0}),
    ("3 classes", {"rule": "averaged", "margin": 0.5, "epochs": 200}),
    ("whole", {"rule": "perceptron", "scale": False, "rate": 1, "reject": 2}),
    ("whole", {"rule": "margin", "scale": False, "rate": 1, "margin": 3, "init": [1, 0, -1] * 3}),
    ("whole pairs", {"rule": "perceptron", "scale": False, "rate": 1, "zero_is_mistake": True}),
    ("whole pairs", {"rule": "margin", "scale": False, "rate": 1, "margin": 3}),
    ("tones", {"window": 24, "bands": 4, "epochs": 1}),
    ("tones", {"window": 64, "epochs": 1}),
    ("tones", {"lags": 3, "epochs": 1}),
    ("values", {"rate": 30, "weight_bits": 16}),
    ("values", {"rate": 8, "hidden": 3}),
    ("values", {"rate": 30, "rule": "nlms"}),
    ("3 classes", {"rule": "margin", "margin": 3, "weight_frac": 29, "weight_bits": 28}),
]


def data_sets() -> dict[str, tuple[Any, Any]]:
    generator = np.random.default_rng(0)
    values, stream = generator.normal(size=(120, 3)), generator.normal(size=(3000, 2))
    sums, whole = (
        values @ [1, -2, 0.5] + generator.normal(size=120),
        generator.integers(-3, 4, (120, 3)),
    )
    glitched, labels = values.copy(), np.digitize(sums, [-1, 1])
    glitched[::17, 0] *= 400
    turned = (stream[:, 0] > 0) ^ (np.arange(3000) > 1200)
    turned[600:700] = True
    pitches = np.repeat([0, 1], 400)
    tones = 900 * np.sin(np.arange(800) * (0.5 + pitches))[:, None] + 99 * stream[:800]
    return {
        "2 classes": (glitched, sums > 0),
        "3 classes": (glitched, labels),
        "6 classes": (values, np.digitize(sums, [-2, -1, 0, 1, 2])),
        "2 labels": (values, np.c_[sums > 0, values[:, 2] > 0]),
        "values": (values, np.round(100 + 9 * sums)),
        "2 targets": (values, np.c_[sums, 5 + values[:, 0]]),
        "whole": (whole, labels),
        "whole pairs": (whole, sums > 0),
        "tones": (np.rint(tones), pitches),
        "changing": (stream, turned),
        "drifting": (stream, stream[:, 0] + np.linspace(0, 4, 3000) ** 2 * stream[:, 1] > 0),
    }


def sites() -> list[tuple[str, int]]:
    """Each file with the place, in the order of `ast.walk`, of a node that can be changed."""
    return [
        (str(path.relative_to(CORE)), at)
        for path in sorted(CORE.rglob("*.py"))
        if not path.stem.endswith(_LEFT_OUT)
        for at, node in enumerate(ast.walk(ast.parse(path.read_text())))
        if mutate(node)
    ]


def mutate(node: Any) -> bool:
    """Change the node, if it is of a kind that can be."""
    if isinstance(node, ast.Constant) and type(node.value) is int:
        node.value += 1
    elif type(getattr(node, "op", None)) in _SWAPS:
        node.op = _SWAPS[type(node.op)]()
    elif isinstance(node, ast.Compare) and type(node.ops[0]) in _SWAPS:
        node.ops[0] = _SWAPS[type(node.ops[0])]()
    else:
        return False
    return True


def trial(site: tuple[str, int] | None) -> tuple[str, str]:
    """In a process of its own: what became of the mutant, and what it is."""
    with tempfile.TemporaryDirectory() as folder:
        copy, change = Path(shutil.copytree(CORE, Path(folder, CORE.name))), "nothing"
        if site:
            tree = ast.parse((CORE / site[0]).read_text())
            node: Any = list(ast.walk(tree))[site[1]]
            was = ast.unparse(node)
            mutate(node)
            (copy / site[0]).write_text(ast.unparse(tree))
            change = f"{site[0]}:{node.lineno}: {was[:70]} -> {ast.unparse(node)[:70]}"
        sys.path.insert(0, folder)
        os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        outcome = _caught_by_compare() or ("survived" if _changes_the_vectors() else "no change")
        return outcome, change


def _caught_by_compare() -> str | None:
    signal.alarm(_SECONDS)
    try:
        import qceptron
        from qceptron_core import Perceptron

        sets, saved = data_sets(), None
        for name, options in RUNS:
            task = "regress" if name in ("values", "2 targets") else "classify"
            keywords: dict[str, Any] = {"epochs": 6, "task": task} | options
            result = qceptron.compare(*sets[name], **keywords)
            saved = saved or result.model
            if not result.passed:
                return "failed"
        # A saved model is taught, and then one with no scaling, on readings that keep growing.
        values, labels = sets["3 classes"]
        growing = np.rint(values * 1.05 ** np.arange(len(values))[:, None] * 99)
        for rows, model in ((values, saved), (growing, Perceptron(3, classes=range(3)))):
            if not qceptron.compare(rows, labels, model=model, teach=True, shuffle=False).passed:
                return "failed"
        return None
    except (Exception, KeyboardInterrupt):
        return "stopped"  # with an error, so it does not pass either


def _changes_the_vectors() -> bool:
    signal.alarm(_SECONDS)
    cases = map(json.loads, (ROOT / "tests/core/vectors.jsonl").read_text().splitlines())
    try:
        replay = runpy.run_path(str(ROOT / "tests/on_board/replay.py"))["replay"]
        return any(replay(case, "portable") != case["expected"] for case in cases)
    except (Exception, KeyboardInterrupt):
        return True


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    chosen = random.Random(int([*sys.argv, "0"][2])).sample(sites(), int(sys.argv[1]))
    counts: Counter[str] = Counter()
    with multiprocessing.get_context("fork").Pool(maxtasksperchild=1) as pool:
        if (control := pool.apply(trial, [None])[0]) != "no change":
            sys.exit(f"the unchanged core {control}")
        for outcome, change in pool.imap(trial, chosen):
            counts[outcome] += 1
            print(outcome.ljust(10), change, flush=True)
    caught = counts["failed"] + counts["stopped"]
    print(dict(counts), f"compare caught {caught / (caught + counts['survived']):.1%}")

"""Scores gestures, activities and sounds by recording, and events in a stream.

python tools/gesture_accuracy.py FOLDER [--wand FOLDER]

Each .npz file in FOLDER has Xtrain, ytrain, Xtest and ytest, as cases x axes x readings. The wand's
folder has one for each day, whose name ends in the date, such as 8_17.
"""

import argparse
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

import qceptron
from qceptron.array_types import Floats
from qceptron_core import Perceptron
from qceptron_core.window import Window

_SPELLS = ("Circle", "Lightning", "Wave", "UpAndDown")
_GUIDES_LIMIT = 200
_STILL_READINGS, _NOISE, _TEN_MINUTES = 150, 0.01, 60_000


def frame_of(cases: Sequence[Floats], labels: Sequence[str]) -> pd.DataFrame:
    """Each case has a row for each reading."""
    sizes = [len(case) for case in cases]
    frame = pd.DataFrame(np.concatenate(cases)).add_prefix("axis")
    numbers = np.repeat(np.arange(len(cases)), sizes)
    return frame.assign(recording=numbers, label=np.repeat([f"c{one}" for one in labels], sizes))


def scores_of(path: Path) -> str:
    data, start = np.load(path), time.process_time()
    train, test = (
        frame_of(list(data[f"X{part}"].transpose(0, 2, 1)), data[f"y{part}"])
        for part in ("train", "test")
    )
    result = qceptron.train(train, test=test, window="auto")
    assert result.plan.signals
    framing, seconds = result.plan.signals.framing, time.process_time() - start
    taken = f"{framing.kind} at {framing.length}"
    return f"| {path.stem} | {taken} | {result.score.by_recording:.1%} | {seconds:.0f} s |"


def taught(path: Path, times: int = 3, draws: int = 10) -> float:
    """From nothing, as a board is taught."""
    data, random, scores = np.load(path), np.random.default_rng(0), []
    window = Window(data["Xtrain"].shape[1], data["Xtrain"].shape[2], shape=True)

    def sample_of(case: Floats) -> list[int]:
        window.reset()
        for reading in np.rint(1000 * case.T).astype(int).tolist():
            window.push(reading)
        return list(window.features)

    known, unseen = ([sample_of(case) for case in data[part]] for part in ("Xtrain", "Xtest"))
    for _ in range(draws):
        model = Perceptron(len(window.names), classes=np.unique(data["ytrain"]).tolist())
        for name in model.classes:
            for at in random.permutation(np.flatnonzero(data["ytrain"] == name))[:times]:
                model.teach(known[at], name)
        scores.append(np.mean([model.name_of(model.predict(x)) for x in unseen] == data["ytest"]))
    return float(np.mean(scores))


def wand_cases(day: Path, name: str) -> list[Floats]:
    """Two files hold two recordings, and one has a typo."""
    files = sorted(day.glob(f"{name}_*.txt"))
    return [np.nan_to_num(np.genfromtxt(file, max_rows=150)) for file in files]


def stream_scores(model: Perceptron, cases: Sequence[Floats], names: Sequence[str]) -> str:
    """Between two gestures the wand glides to its next pose, or jumps to a level one."""
    random, shares = np.random.default_rng(0), []
    level = np.median(np.concatenate(cases), axis=0)
    for glides in (True, False):
        parts = []
        for before, case in zip([cases[0][:1], *cases], cases, strict=False):
            start, end = (before[-1], case[0]) if glides else (level, level)
            parts += [np.linspace(start, end, _STILL_READINGS), case]
        stream = np.concatenate(parts)
        stream += random.normal(0, _NOISE, stream.shape)
        events = qceptron.predict(model, pd.DataFrame(stream).add_prefix("axis")).events or []
        found: list[list[str]] = [[] for _ in cases]
        for event in events:
            middle = (event["first_row"] + event["row"]) // 2 - _STILL_READINGS // 2
            found[middle // (_STILL_READINGS + len(cases[0]))].append(event["answer"])
        shares.append(
            np.mean([one == [f"c{name}"] for one, name in zip(found, names, strict=True)])
        )
    rest = pd.DataFrame(level + random.normal(0, _NOISE, (_TEN_MINUTES, len(level))))
    events = qceptron.predict(model, rest.add_prefix("axis")).events or []
    return f"{shares[0]:.1%} | {shares[1]:.1%} | {len(events)}"


def wand_lines(folder: Path) -> Iterator[str]:
    days = {date: next(folder.glob(f"*{date}")) for date in ("8_17", "8_2", "8_23", "9_4")}
    home = days.pop("8_17")
    model = qceptron.train(home, window="auto").model
    for title, data in (days | {"all three": list(days.values())}).items():
        score = qceptron.predict(model, data, label_from="name").score
        yield f"| wand, {title} | {score and score.by_recording:.1%} |"
    every = sorted({file.stem.rpartition("_")[0] for file in home.glob("*.txt")})
    for names in (_SPELLS, (*_SPELLS, "NoMotion"), every):
        cases = [(case, name) for name in names for case in wand_cases(home, name)]
        seen = [case for at, case in enumerate(cases) if at % 4]
        model = qceptron.train(frame_of(*zip(*seen, strict=True)), events=True, holdout=0).model
        unseen = [case for case in cases[::4] if case[1] in _SPELLS]
        yield f"| {len(names)} classes | {stream_scores(model, *zip(*unseen, strict=True))} |"
        if names == _SPELLS:
            others = [
                (case, "") for name in every if name not in names for case in wand_cases(home, name)
            ]
            for title, some in (("taught", unseen), ("other", others)):
                rows = frame_of(*zip(*some, strict=True)).drop(columns="label")
                result = qceptron.predict(model, rows, reject=3)
                is_novel = np.asarray(result.novelty) > _GUIDES_LIMIT
                shares = is_novel.mean(), np.mean(is_novel | (result.values[:, 0] < 0))
                yield f"| {title} movements turned away | {shares[0]:.1%} | {shares[1]:.1%} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--wand", type=Path)
    given = parser.parse_args()
    for path in sorted(given.folder.glob("*.npz")):
        print(scores_of(path), flush=True)
        if path.stem == "UWave":
            print(f"| UWave, taught three times a class | {taught(path):.1%} |")
    for line in wand_lines(given.wand) if given.wand else ():
        print(line, flush=True)

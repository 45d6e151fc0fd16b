"""The library's public names: exported, typed and documented."""

import inspect
import re
import subprocess
import sys
import typing
from pathlib import Path

import pytest

import qceptron
from qceptron.learning import keywords
from qceptron.learning.options import OPTIONS
from qceptron_core.building.settings import SHAPE
from qceptron_device.learner import Learner
from support.commands import ROOM, ROOT

PUBLIC = {name: getattr(qceptron, name) for name in qceptron.__all__}
FUNCTIONS = {name: value for name, value in PUBLIC.items() if inspect.isfunction(value)}
CLASSES = {name: value for name, value in PUBLIC.items() if inspect.isclass(value)}

PROGRAM = """
from pathlib import Path

import numpy as np
import pandas as pd

import qceptron

trained = qceptron.train(Path("a.csv"), target="room", missing={"co2": -1}, drop=["humidity", 1])
result = qceptron.compare(pd.DataFrame(), window="auto", test=(np.eye(2), ["a", "b"]))
passed: bool = result.passed and bool(qceptron.check([[0, 1]], [1], bias=False).separable)
answers: list[object] = qceptron.predict(trained.model, ["a.csv"], as_is=True).predictions
narrowest: qceptron.Trial | None = qceptron.sweep("a.csv", input_bits=[4, 8]).narrowest
qceptron.train("a.csv", **qceptron.sweep("a.csv").keywords)
shared: qceptron.TrainKeywords = {"epochs": 5, "ranges": {"co2": [0, 9]}, "time": 1}
qceptron.train("a.csv", **shared)
model = qceptron.Perceptron(2, classes=["a", "b"], rate=0.1)
model.learn([1, 2], 0)
"""
MISTAKES = [
    'qceptron.train("a.csv", epoch=5)',
    'qceptron.compare("a.csv", min_scor=0.9)',
    'qceptron.compare("a.csv", epochs="5")',
    'qceptron.compare("a.csv").pased',
    'qceptron.check("a.csv", hidden=4)',
    'qceptron.sweep("a.csv", split="random")',
    'qceptron.predict("m.qcp", "a.csv", epochs=5)',
    "qceptron.demo(rte=1)",
    'qceptron.Perceptron(2, clases=["a", "b"])',
    'qceptron.trian("a.csv")',
]


@pytest.mark.long
def test_a_users_program_type_checks_but_for_its_mistakes(tmp_path):
    program = tmp_path / "program.py"
    program.write_text(PROGRAM + "\n".join(MISTAKES))
    mypy = [sys.executable, "-m", "mypy", program]  # from the root, for its settings and cache
    said = subprocess.run(mypy, cwd=ROOT, capture_output=True, text=True).stdout
    first = PROGRAM.count("\n") + 1
    faulty = {int(line) for line in re.findall(r"program.py:(\d+): error", said)}
    assert faulty == set(range(first, first + len(MISTAKES))), said


def test_a_misspelt_keyword_is_refused_with_the_right_one():
    with pytest.raises(qceptron.InputError, match="did you mean 'epochs'"):
        qceptron.train(ROOM, epoch=5)


@pytest.mark.parametrize("keyword", ["time", "group"])
def test_a_column_may_be_given_by_its_number(keyword):
    by_name, by_number = (qceptron.train(ROOM, epochs=1, **{keyword: n}) for n in ("light", 3))
    assert by_name.model.to_bytes() == by_number.model.to_bytes()


@pytest.mark.parametrize("command", ["train", "compare", "predict", "check", "sweep", "demo"])
def test_a_function_has_the_options_of_its_command(command):
    options = {name for name, known in OPTIONS.items() if known.goes_with(command)}
    parameters = inspect.signature(FUNCTIONS[command]).parameters
    # The library's `train` has no device. The others are parameters that share an option's name.
    own = {"train": {"timeout"}, "sweep": {"input_bits", "weight_bits"}, "predict": {"model"}}
    assert options ^ (parameters.keys() & OPTIONS.keys()) == own.get(command, set())


def test_typed_choices_are_the_options_choices():
    for name, hint in keywords.TrainKeywords.__annotations__.items():
        if OPTIONS[name].choices and name != "rule":  # the core's table lists those
            assert typing.get_args(typing.get_args(hint)[0]) == tuple(OPTIONS[name].choices)


def test_the_perceptron_takes_each_typed_setting():
    stub = Path(inspect.getfile(qceptron.Perceptron)).with_name("hints.pyi").read_text()
    typed = re.findall(r"^    (\w+):", stub.split("class Keywords")[1].split("\nclass")[0], re.M)
    assert {name for name, *_ in SHAPE} - set(typed) == {"inputs", "outputs"}
    for name in typed:
        try:
            qceptron.Perceptron(2, **{name: None})
        except (ValueError, TypeError) as error:
            assert "unknown setting" not in str(error)


def classes_in(hint):
    inner = [found for argument in typing.get_args(hint) for found in classes_in(argument)]
    return [hint] if getattr(hint, "__module__", "").startswith("qceptron") else inner


def documented(docstring, section):
    found = re.search(rf"^{section}:\n((?: .*\n?)+)", inspect.cleandoc(docstring), re.M)
    names = re.findall(r"^    ([\w, ]+):", found[1], re.M) if found else []
    return {name for group in names for name in group.split(", ")}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_says_what_it_takes_gives_and_raises(name):
    hints, docstring = typing.get_type_hints(FUNCTIONS[name]), FUNCTIONS[name].__doc__
    returned = hints.pop("return")
    assert documented(docstring, "Args") == hints.keys()
    assert ("Returns:" in docstring) == (returned is not type(None))
    assert {*classes_in(returned)} <= {*CLASSES.values()}
    assert documented(docstring, "Raises") and documented(docstring, "Raises") <= CLASSES.keys()


@pytest.mark.parametrize("kind", [*CLASSES.values(), Learner], ids=lambda kind: kind.__name__)
def test_a_class_documents_its_members_and_exports_their_types(kind):
    assert kind.__doc__ and not kind.__doc__.startswith(kind.__name__ + "(")
    for name, member in vars(kind).items():
        if not name.startswith("_") and (inspect.isroutine(member) or isinstance(member, property)):
            assert inspect.getdoc(getattr(kind, name)), name
    if hasattr(kind, "__dataclass_fields__"):
        hints = typing.get_type_hints(kind)
        for name in documented(kind.__doc__, "Attributes"):
            assert {*classes_in(hints[name])} <= {*CLASSES.values()}, name


def test_every_name_imports_without_scikit_learn():
    program = """
import sys
sys.modules["sklearn"] = None
from qceptron import *
assert Perceptron(1).predict([0]) == 1 and "PerceptronClassifier" not in dir()
try:
    from qceptron import PerceptronClassifier
except ImportError as error:
    assert "[sklearn]" in str(error)
"""
    subprocess.run([sys.executable, "-c", program], check=True)

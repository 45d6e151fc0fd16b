"""What is in the integer subset, and how the rest is refused."""

import ast
import graphlib
import importlib.util
import sys

import pytest

from qceptron.translate.reader import Reader
from qceptron.translate.source import SubsetError
from qceptron.translate.statements import sources
from qceptron_core import step
from qceptron_core.rules.table import CURVED, RULES, errors_of
from qceptron_core.signals import lags, ring
from qceptron_core.teaching import lesson, novelty

HEAD = """from qceptron_core.hints import Words
from qceptron_core.integers import Big, count
from qceptron_core.network import Layer
NAMES = [1]
def takes(words: Words) -> int:
    count(words, 0)
    return 1
def tried(layer: Layer, words: Words, a: int) -> int:
    b = a + 1
"""


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a = a / 2", "not in the integer subset"),
        ("a = a * 0.5", "not in the integer subset"),
        ("a = a ** 2", "not in the integer subset"),
        ("a = ~a", "not in the integer subset"),
        ("a = [a]", "not in the integer subset"),
        ("a = words[1:]", "not in the integer subset"),
        ("a = 0 < a < b", "not in the integer subset"),
        ("a = a or b", "cannot be set to this"),
        ("a = len(words)", "not in the integer subset"),
        ("a = words + 1", "is not of the type"),
        ("a = int(Big(a) >> 1)", "a Big has no `>>`"),
        ("a += Big(b)", "has another type"),
        ("words[0] = Big(a)", "only a number can be stored"),
        ("a = 1 << 30", "beyond ±2^30"),
        ("a = NAMES[0]", "neither a constant int"),
        ("a = layer.colour", "not a declared field"),
        ("a = tried(layer, words, a)", "may not call itself"),
        ("a = 1 + takes(words)", "must stand by itself"),
        ("words[words[0]] = takes(words)", "could change the index"),
        ("a, b = b, a", "use two lines"),
        ("layer.rows = 3", "only a local or an item"),
        ("words[0] = layer", "only in Words or Bytes"),
        ("for word in words: a += word", "not in the integer subset"),
        ("for at in range(9, 0, -1): a += at", "counts upwards"),
        ("for at in range(9): at += 1", "cannot be set to this"),
        ("for a in range(9): b += 1", "a counter of its own"),
        ("while a: continue", "not in the integer subset"),
        ("print(a)", "not in the integer subset"),
        ("raise ValueError", "not in the integer subset"),
        ("return", "not in the integer subset"),
    ],
)
def test_anything_else_is_refused_with_its_file_and_line(tmp_path, monkeypatch, line, cause):
    path = tmp_path / "outside.py"
    path.write_text(f"{HEAD}    {line}\n    return a + b\n")
    spec = importlib.util.spec_from_file_location(path.stem, path)
    monkeypatch.setitem(sys.modules, path.stem, module := importlib.util.module_from_spec(spec))
    spec.loader.exec_module(module)
    with pytest.raises(SubsetError) as refusal:
        Reader().read(module.tried)
    assert str(refusal.value).startswith(f"{path}:10: ") and cause in str(refusal.value)


def test_a_missing_type_is_refused_where_it_is_missing(tmp_path, monkeypatch):
    path = tmp_path / "untyped.py"
    path.write_text("def inner(a) -> int:\n return a\ndef outer(b: int) -> int:\n return inner(b)")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(SubsetError, match=r"untyped\.py:1: a needs"):
        Reader().read(importlib.import_module("untyped").outer)


def test_all_that_is_done_for_a_sample_is_in_the_subset():
    rules = [errors_of(rule) for rule in (*RULES, CURVED)]
    calls = step.learn, step.predict, lesson.teach, novelty.novelty_of, ring.push, lags.push
    assert all(Reader().read(function).writes for function in (*rules, *calls))


def test_the_boards_source_has_no_import_circle():
    modules = {name[:-3].replace("/", "."): path for name, path in sources().items()}
    imported = {name: set() for name in modules}
    for name, path in modules.items():
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom):
                named = {node.module, *(f"{node.module}.{one.name}" for one in node.names)}
                imported[name] |= named & modules.keys()
    order = list(graphlib.TopologicalSorter(imported).static_order())
    assert order.index("qceptron_core.step") < order.index("qceptron_core.perceptron")

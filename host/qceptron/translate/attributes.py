"""Renames the attributes that no program uses, since a board keeps each name that it has met."""

import ast
from collections.abc import Sequence

from qceptron.translate.source import slots_of
from qceptron.translate.statements import BARE_RECORDS, Statement
from qceptron_core import Perceptron

# Programs use these, or viper does.
_IN_USE = {*dir(Perceptron(1)), *dir(str), *dir(dict)}


def shorten_fields(statements: Sequence[Statement]) -> None:
    """The fields of the inner records take the names that private globals have anyway.

    A field keeps its name if the source has that as text, or as a parameter with a default.
    """
    nodes = [node for statement in statements for node in ast.walk(statement.node)]
    tables = [slots_of(record) for record in BARE_RECORDS]
    listed = {id(part) for node in nodes if _texts_in(node) in tables for part in ast.walk(node)}
    kept = {n.value for n in nodes if isinstance(n, ast.Constant) and id(n) not in listed}
    for given in (node for node in nodes if isinstance(node, ast.arguments)):
        kept |= {one.arg for one in given.args[len(given.args) - len(given.defaults) :]}
    fields = dict.fromkeys(name for record in BARE_RECORDS for name in slots_of(record))
    chosen = (name for name in fields if name not in kept and name not in _IN_USE)
    short = {name: f"f{number}" for number, name in enumerate(chosen)}
    for node in nodes:
        if isinstance(node, ast.Attribute):
            node.attr = short.get(node.attr, node.attr)
        elif isinstance(node, ast.keyword) and node.arg:
            node.arg = short.get(node.arg, node.arg)
        elif isinstance(node, ast.Constant) and id(node) in listed:
            node.value = short.get(str(node.value), node.value)


def _texts_in(node: ast.AST) -> list[object]:
    return [getattr(part, "value", None) for part in getattr(node, "elts", ())]

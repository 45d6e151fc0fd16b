"""Finds the text of the core's functions, and the declared types of their records."""

import ast
import inspect
import io
import tokenize
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from qceptron.errors import InputError
from qceptron.translate.tree import BIG, BOOL, BYTES, INT, NONE, WORDS
from qceptron_core.integers import Record

_TYPES = {name: name for name in (INT, BOOL, NONE, WORDS, BYTES, BIG)}
_TYPES["bytearray"] = BYTES


class SubsetError(InputError):
    """Code that is not in the integer subset. Its message starts with the file and the line."""


@cache
def _tree_of(path: str) -> ast.Module:
    return ast.parse(Path(path).read_text("utf-8"))


@cache
def comments_in(path: str) -> dict[int, tuple[str, bool]]:
    """By line: the comment's text, and whether it has the line to itself."""
    tokens = tokenize.generate_tokens(io.StringIO(Path(path).read_text("utf-8")).readline)
    return {
        token.start[0]: (token.string.lstrip("# "), token.line.lstrip().startswith("#"))
        for token in tokens
        if token.type == tokenize.COMMENT
    }


def definition_of(function: Callable[..., Any]) -> ast.FunctionDef:
    code = function.__code__
    for node in _tree_of(code.co_filename).body:
        if isinstance(node, ast.FunctionDef) and node.lineno == code.co_firstlineno:
            return node
    where = f"{code.co_filename}:{code.co_firstlineno}"
    raise SubsetError(f"{where}: only a plain function at the top of a module is in the subset")


def type_of(annotation: ast.expr | None, names: dict[str, Any]) -> Any:
    """A type of the tree, a tuple with that of a function's result, or None for any other."""
    match annotation:
        case ast.Constant(str(text)):
            return type_of(ast.parse(text, mode="eval").body, names)
        case ast.Constant(None):
            return NONE
        case ast.Subscript(ast.Name("Callable"), ast.Tuple([_, result])):
            return (type_of(result, names),)
        case ast.Name(name) if inspect.isclass(names.get(name)) and issubclass(names[name], Record):
            return names[name]
        case ast.Name(name):
            return _TYPES.get(name)
    return None


@cache
def fields_of(record: type) -> dict[str, Any]:
    """Their types, in the order of a board's table: a base class's fields come first."""
    fields = {}
    for kind in reversed(record.__mro__[: record.__mro__.index(Record)]):
        module = vars(inspect.getmodule(kind))
        body = _tree_of(module["__file__"]).body
        [node] = [n for n in body if isinstance(n, ast.ClassDef) and n.name == kind.__name__]
        for line in node.body:
            match line:
                case ast.AnnAssign(ast.Name(name), annotation) if type_of(annotation, module):
                    fields[name] = type_of(annotation, module)
    return fields


def slots_of(record: type) -> list[str]:
    """The fields that native code finds in the record's table."""
    return [name for name, kind in fields_of(record).items() if not isinstance(kind, tuple)]

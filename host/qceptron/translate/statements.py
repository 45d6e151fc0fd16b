"""Splits the board's source into top-level statements, in which every global name is resolved."""

import ast
import importlib
import inspect
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import qceptron_core
import qceptron_device
from qceptron.translate.source import slots_of
from qceptron_core.integers import Record
from qceptron_core.network import Curves, Layer, Network, Scaler
from qceptron_core.teaching.state import Lesson

BARE_RECORDS = (Scaler, Curves, Layer, Network, Lesson)
_PACKAGES = (qceptron_core, qceptron_device)
# A module's name, and a name in it.
Key = tuple[str, str]


def sources() -> dict[str, Path]:
    """Each source file, by its path under a board's lib folder."""
    roots = [Path(package.__path__[0]) for package in _PACKAGES]
    return {
        f"{root.name}/{path.relative_to(root).as_posix()}": path
        for root in roots
        for path in sorted(root.rglob("*.py"))
    }


class Use(ast.Name):
    """Stands for a global of the source, until a part decides how to reach it."""

    key: Key
    is_deferred: bool  # in a function, so not needed when the module loads
    locals: frozenset[str]


@dataclass(eq=False)
class Statement:
    module: str
    node: ast.stmt
    defines: list[str]
    uses: list[Key] = field(default_factory=list)
    # The imports from outside the project that it needs.
    imports: set[str] = field(default_factory=set)


class Source:
    """`overrides` gives constants other values than they have under CPython."""

    def __init__(self, overrides: dict[Key, Any]) -> None:
        self.overrides = overrides
        self.files = {
            name.removesuffix(".py").removesuffix("/__init__").replace("/", "."): (name, path)
            for name, path in sources().items()
        }
        self.statements: list[Statement] = []
        self._names: dict[str, dict[str, Any]] = {}
        for module in self.files:
            self._read(module)
        self.definitions = {(s.module, name): s for s in self.statements for name in s.defines}

    def meaning(self, module: str, name: str) -> Any:
        """A Key, a module's name, the import statement of an outside name, or None."""
        if f"{module}.{name}" in self.files:
            return f"{module}.{name}"
        return self._read(module).get(name)

    def _read(self, module: str) -> dict[str, Any]:
        """A module's imports are read first, so the statements end in an order that can run."""
        if module in self._names:
            return self._names[module]
        names = self._names[module] = {}
        own = []
        for node in _without_docstring(ast.parse(self.files[module][1].read_text("utf-8")).body):
            if isinstance(node, ast.Import | ast.ImportFrom):
                origin = getattr(node, "module", "")
                for alias in node.names:
                    line = f"from {origin} " * bool(origin) + f"import {ast.unparse(alias)}"
                    is_ours = origin in self.files
                    names[alias.asname or alias.name] = (
                        self.meaning(origin, alias.name) if is_ours else [line]
                    )
                    if f"{origin}.{alias.name}" in self.files:
                        self._read(f"{origin}.{alias.name}")
            else:
                own.append(Statement(module, node, _names_set_by(node)))
                node.key = module, getattr(node, "name", "")  # type: ignore[attr-defined]
                names |= {name: (module, name) for name in own[-1].defines}
        for statement in own:
            statement.node = _Resolver(self, statement).visit(statement.node)
        self.statements += own
        return names

    def constant(self, key: Key) -> Any:
        """Its value, if it is written in line."""
        if key in self.overrides:
            return self.overrides[key]
        found = getattr(importlib.import_module(key[0]), key[1], None) if key[1].isupper() else None
        return found if isinstance(found, int) else None


class _Resolver(ast.NodeTransformer):
    """Also drops annotations, docstrings and the branches that a constant rules out."""

    def __init__(self, source: Source, statement: Statement) -> None:
        self._source, self._statement, self._locals = source, statement, set[str]()
        self._depth = 0

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.stmt):
            node.origin = f"{self._source.files[self._statement.module][0]}:{node.lineno}"  # type: ignore[attr-defined]
        found = super().visit(node)
        if getattr(found, "body", None) == []:
            found.body = [ast.Pass()]
        return found

    def visit_FunctionDef(self, node: Any) -> Any:
        outer, arguments = self._locals, [n for n in ast.walk(node.args) if isinstance(n, ast.arg)]
        for argument in arguments:
            argument.annotation = None
        if isinstance(node, ast.FunctionDef):
            node.returns, node.body = None, _without_docstring(node.body)
        body, node.body = node.body, None
        self.generic_visit(node)  # its defaults and decorators belong to the scope around it
        lines = body if isinstance(body, list) else [body]
        self._locals = (
            outer | {a.arg for a in arguments} | {n for s in lines for n in _names_set_by(s)}
        )
        self._depth += 1
        node.body = self.generic_visit(ast.Module(body, [])).body  # type: ignore[attr-defined]
        self._locals, self._depth = outer, self._depth - 1
        return node

    visit_Lambda = visit_FunctionDef

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        node.body = _without_docstring(node.body)
        kind = getattr(importlib.import_module(self._statement.module), node.name, None)
        if kind in BARE_RECORDS:  # a class would stay in RAM for as long as its records
            text = (
                f"def {node.name}(given=(), **fields): "
                f"fields.update(given); return Record({tuple(slots_of(kind))}, fields)"
            )
            [function] = ast.parse(text).body
            function.key = node.key  # type: ignore[attr-defined]
            return self.generic_visit(function)
        if inspect.isclass(kind) and Record in kind.__mro__[1:]:
            node.body += ast.parse(f"FIELDS = {tuple(slots_of(kind))}").body
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        plain = node.value and ast.copy_location(ast.Assign([node.target], node.value), node)
        return plain and self.visit(plain)

    def visit_If(self, node: ast.If) -> Any:
        node.test = self.visit(node.test)
        match node.test:
            case ast.Constant(False) | ast.UnaryOp(ast.Not(), ast.Constant(True)):
                return self._lines(node.orelse)
            case ast.BoolOp(ast.And(), [ast.Constant(True), rest]):
                node.test = rest
        node.body, node.orelse = self._lines(node.body), self._lines(node.orelse)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        """The first word of a table has the place 0, which MicroPython would still add."""
        is_named = isinstance(node.right, ast.Name)
        match self.generic_visit(node):
            case ast.BinOp(left, ast.Add(), ast.Constant(0)) if is_named:
                return left
        return node

    def _lines(self, lines: list[ast.stmt]) -> Any:
        return self.generic_visit(ast.Module(lines, [])).body  # type: ignore[attr-defined]

    def _meaning(self, node: ast.expr) -> Any:
        match node:
            case ast.Name(name) if name not in self._locals:
                return self._source._names[self._statement.module].get(name)
            case ast.Attribute(value, name) if isinstance(module := self._meaning(value), str):
                return self._source.meaning(module, name)
        return None

    def visit_Name(self, node: Any) -> ast.AST:
        meaning = self._meaning(node)
        if isinstance(meaning, list):
            self._statement.imports.update(meaning)
        if not isinstance(meaning, tuple):
            return self.generic_visit(node)
        if isinstance(node.ctx, ast.Load) and (value := self._source.constant(meaning)) is not None:
            return ast.Constant(value)
        use = Use(meaning[1], node.ctx)
        use.key, use.is_deferred, use.locals = meaning, self._depth > 0, frozenset(self._locals)
        self._statement.uses.append(meaning)
        return use

    visit_Attribute = visit_Name

    def visit_Use(self, node: Use) -> ast.AST:
        return node


def _without_docstring(body: list[ast.stmt]) -> list[ast.stmt]:
    match body:
        case [ast.Expr(ast.Constant(str())), *rest]:
            return rest
    return body


def _names_set_by(node: ast.AST) -> list[str]:
    """In the scope that it stands in, counting those of comprehensions."""
    match node:
        case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Name(name, ast.Store()):
            return [name]
        case ast.ExceptHandler(name=str(name)):
            return [name, *(n for line in node.body for n in _names_set_by(line))]
        case ast.alias(name, other):
            return [other or name]
        case ast.Lambda():
            return []
    return [name for child in ast.iter_child_nodes(node) for name in _names_set_by(child)]

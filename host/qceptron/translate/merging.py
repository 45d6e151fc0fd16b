"""Merges the source's modules into the few that plan.py lists."""

import ast
import copy
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any

from qceptron.translate.attributes import shorten_fields
from qceptron.translate.plan import BASE, PARTS, Part
from qceptron.translate.statements import BARE_RECORDS, Key, Source, Statement, Use

_IMPORTED = {BASE, *(name for part in PARTS for name in part.needs.split())}
_RUNTIME = "qceptron_core.runtime"
_LOAD, _RUN_ONCE, _ADOPT, _VERDICTS, _FUNCTIONS = (
    (_RUNTIME, name) for name in ("load", "run_once", "adopt", "verdicts", "functions")
)


@dataclass(frozen=True)
class Module:
    text: str
    # For each of its lines: the file and line in the source, or nothing.
    origins: list[str]


def key_of(function: Callable[..., Any]) -> Key:
    return function.__module__, function.__name__


class Merger:
    """Only what a public name can reach is kept."""

    def __init__(self) -> None:
        passing = " ".join(part.name for part in PARTS if part.is_passing)
        overrides = {(_RUNTIME, "IS_BUILT"): True, (_RUNTIME, "PASSING"): passing}
        self.source = Source(overrides)
        shorten_fields(self.source.statements)
        self._parts = {part.name: part for part in PARTS}
        self._homes = {key: home for key in self.source.definitions if (home := _home_of(key))}
        self._held: dict[str, set[Statement]] = {part.name: set() for part in PARTS}
        # What is used from outside its part, and so must stay there under its name.
        self._offered: set[Key] = set()
        public = self.public = [
            key
            for key, home in self._homes.items()
            if key[1] in home.public.split() and self._is_face(key)
        ]
        for key in (*public, _LOAD, _RUN_ONCE, _FUNCTIONS):
            self._offer(key)
        for part in PARTS:
            if part.twins:
                for key in (_ADOPT, key_of(part.twins.test), *map(key_of, part.twins.functions)):
                    self._include(key, part)
        self._settle_copies()
        self._names = self._short_names()

    def _is_face(self, key: Key) -> bool:
        """If two modules of a part define a name, the one that it is named after counts."""
        home = self._homes[key]
        return key[0] == home.name or (home.name, key[1]) not in self.source.definitions

    def _short_names(self) -> dict[tuple[str, Key], str]:
        """By part. A board keeps each name that it meets in RAM, so parts reuse the same few."""
        names = {}
        for part in PARTS:
            own = (f"f{number}" for number in count())
            for statement in self.source.statements:
                is_held = statement in self._held[part.name]
                for key in ((statement.module, name) for name in statement.defines * is_held):
                    if key in self.public or isinstance(statement.node, ast.ClassDef | ast.Try):
                        names[part.name, key] = key[1]
                    else:
                        is_imported = key in self._offered and part.name in _IMPORTED
                        names[part.name, key] = f"g{len(names)}" if is_imported else next(own)
        return names

    def name_of(self, key: Key, part: Part) -> str:
        return self._names[part.name, key]

    def method(self, name: str, new_name: str) -> str:
        """The text of a method that uses no global, as a function."""
        kind, _, own = name.partition(".")
        [statement] = [s for s in self.source.statements if kind in s.defines]
        [found] = [
            n for n in ast.walk(statement.node) if isinstance(n, ast.FunctionDef) and n.name == own
        ]
        return ast.unparse(found).replace(own, new_name, 1)

    def _offer(self, key: Key) -> None:
        self._offered.add(key)
        self._include(key, self._homes[key])

    def _include(self, key: Key, part: Part) -> None:
        statement = self.source.definitions[key]
        if self._homes.get(key, part) is not part and key[1] not in part.copies.split():
            self._offer(key)
        elif statement not in self._held[part.name]:
            self._held[part.name].add(statement)
            for used in statement.uses:
                self._include(used, part)

    def _needed(self, part: Part) -> list[str]:
        return [BASE] * (part.name != BASE) + part.needs.split()

    def _settle_copies(self) -> None:
        """A part has no copy of what it can import."""
        for part in PARTS:
            for other in self._needed(part):
                shared = self._held[part.name] & self._held[other]
                self._held[part.name] -= shared
                self._offered |= {(s.module, name) for s in shared for name in s.defines}

    def module(self, part: Part) -> Module:
        statements = [s for s in self.source.statements if s in self._held[part.name]]
        linker = _Linker(self, part)
        body = [linker.visit(copy.deepcopy(statement.node)) for statement in statements]
        if part.twins:
            body += ast.parse(self._adoption(part, linker)).body
        kinds = {node.name for node in body if isinstance(node, ast.ClassDef)}
        for twins in filter(None, dict.fromkeys((PARTS[0].twins, part.twins))):
            for method in (name for name in twins.methods if name.split(".")[0] in kinds):
                offer = f"{linker.reach(_FUNCTIONS)}.get({twins.group!r}, {{}})"
                body += ast.parse(f"{method} = {offer}.get({method!r}, {method})").body
        imports = sorted({line for statement in statements for line in statement.imports})
        imports += [
            f"from {home} import {', '.join(sorted(names))}"
            for home, names in linker.imported.items()
        ]
        return _printed(ast.Module([*ast.parse("\n".join(imports)).body, *body], []))

    def _adoption(self, part: Part, linker: "_Linker") -> str:
        """The lines that put the native twins in place, and then drop what only they replace."""
        assert part.twins
        group, test = part.twins.group, key_of(part.twins.test)
        twins = list(map(key_of, part.twins.functions))
        names = [self.name_of(key, part) for key in twins]
        given = f"{group!r}, {part.twins.module!r}, {self.name_of(test, part)}"
        lines = [
            f"{linker.reach(_ADOPT)}(globals(), {given}, {part.twins.test()}, {part.twins.room})"
        ]
        always, without_twins = self._reached(part, []), self._reached(part, twins)
        for test_line, idle in (
            ("True", self._held[part.name] - always),
            (f"{linker.reach(_VERDICTS)}.get({group!r})", always - without_twins),
        ):
            doomed = sorted(
                self.name_of((s.module, name), part) for s in idle for name in s.defines
            )
            doomed = [name for name in doomed if name not in names]
            lines += [f"if {test_line}: del {', '.join(doomed)}"] * bool(doomed)
        return "\n".join(lines)

    def _reached(self, part: Part, ends: list[Key]) -> set[Statement]:
        """From outside the part, without going on from any of `ends`."""
        found, waiting = set(), list(self._offered | {_ADOPT})
        while waiting:
            statement = self.source.definitions[key := waiting.pop()]
            if statement in self._held[part.name] and statement not in found:
                found.add(statement)
                waiting += statement.uses * (key not in ends)
        return found


class _Linker(ast.NodeTransformer):
    def __init__(self, merger: Merger, part: Part) -> None:
        self._merger, self._part = merger, part
        self.imported: dict[str, set[str]] = {}

    def _holder(self, key: Key) -> Part:
        merger, statement = self._merger, self._merger.source.definitions[key]
        near = [self._part.name, *merger._needed(self._part)]
        found = next((name for name in near if statement in merger._held[name]), None)
        return merger._parts[found] if found else merger._homes[key]

    def _is_later(self, holder: Part) -> bool:
        return holder is not self._part and holder.name not in self._merger._needed(self._part)

    def reach(self, key: Key) -> str:
        """An expression for a global of the source."""
        holder = self._holder(key)
        name = self._merger.name_of(key, holder)
        if self._is_later(holder):
            return f"{self.reach(_LOAD)}({holder.name!r}).{name}"
        if holder is not self._part:
            self.imported.setdefault(holder.name, set()).add(name)
        return name

    def visit_Use(self, node: Use) -> ast.expr:
        if not node.is_deferred and self._is_later(self._holder(node.key)):
            raise ValueError(f"{self._part.name} needs {node.key} as it loads: see plan.py")
        found = ast.parse(self.reach(node.key), mode="eval").body
        if isinstance(found, ast.Name) and found.id in node.locals:
            raise ValueError(f"in {self._part.name}, a local would hide {'.'.join(node.key)}")
        found.ctx = node.ctx  # type: ignore[attr-defined]
        return found

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if isinstance(node.func, Use):
            if node.func.key in map(key_of, BARE_RECORDS):
                _gather_keywords(node)
            holder = self._holder(node.func.key)
            if self._is_later(holder) and holder.is_passing and not self._part.is_passing:
                names = holder.name, self._merger.name_of(node.func.key, holder)
                node.func, node.args[:0] = ast.Name(self.reach(_RUN_ONCE)), map(ast.Constant, names)
        return self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        """MicroPython makes no tuple for `a, b = c, d`, unless it has the printer's brackets."""
        self.generic_visit(node)
        if isinstance(node.targets[0], ast.Tuple) and isinstance(node.value, ast.Tuple):
            node.value = ast.Name(ast.unparse(node.value)[1:-1])
        return node

    def visit_FunctionDef(self, node: Any) -> ast.AST:
        if key := getattr(node, "key", None):
            node.name = self._merger.name_of(key, self._part)
            if isinstance(node, ast.FunctionDef) and key not in self._merger.public:
                _shorten_parameters(node)
        return self.generic_visit(node)

    visit_ClassDef = visit_FunctionDef


def _gather_keywords(call: ast.Call) -> None:
    """Into a dictionary. Each keyword takes 16 bytes of CircuitPython's small stack."""
    named = {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
    call.args = [ast.Dict([*map(ast.Constant, named)], [*named.values()])]
    call.keywords = [keyword for keyword in call.keywords if not keyword.arg]


def _shorten_parameters(function: ast.FunctionDef) -> None:
    """A board keeps each name that it has met in RAM. Only those with defaults are keywords."""
    given = function.args.args[: len(function.args.args) - len(function.args.defaults)]
    names = {parameter.arg: f"_{at}" for at, parameter in enumerate(given)}
    for node in ast.walk(function):
        if isinstance(node, ast.arg):
            node.arg = names.get(node.arg, node.arg)
        elif type(node) is ast.Name:
            node.id = names.get(node.id, node.id)


def _home_of(key: Key) -> Part | None:
    """A single function's place counts first, then that of all with its name, then its module's."""
    module = key[0].replace("qceptron_core", "core", 1).replace("qceptron_device", "device", 1)
    homes = {name: part for part in PARTS for name in part.holds.split()}
    choices = f"{module}:{key[1]}", f"*:{key[1]}", module if "." in module else module + "."
    return next((homes[name] for name in choices if name in homes), None)


def _printed(tree: ast.Module) -> Module:
    text = ast.unparse(ast.fix_missing_locations(tree)) + "\n"
    before, after = (
        [n for n in ast.walk(t) if isinstance(n, ast.stmt)] for t in (tree, ast.parse(text))
    )
    pairs = zip(before, after, strict=True)
    origins = {new.lineno: getattr(old, "origin", "") for old, new in pairs}
    return Module(text, [origins.get(line + 1, "") for line in range(text.count("\n"))])

"""Writes each small function that has only one call in the place of that call, with its comments.

A function costs a board about 300 bytes to compile, and several lines' time to call.
"""

import ast
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from qceptron.translate.folding import calls_in, functions_under, size_of
from qceptron.translate.source import definition_of
from qceptron.translate.tree import Function, Node, assign, block, local, statements_of

# In nodes. A board needs room for the whole of a function while it compiles that.
_LARGEST = 60


def about(function: Function) -> str:
    return " ".join((ast.get_docstring(definition_of(function.source)) or "").split())


def spliced(roots: Mapping[str, Node]) -> dict[str, Node]:
    """Each root is the last statement of a function. The functions under them are changed."""
    functions = functions_under(*roots.values())
    bodies = [*roots.values(), *(function.body for function in functions)]
    uses = Counter(call.what for body in bodies for call in calls_in(body))
    once = {function for function in functions if uses[function] == 1}
    for function in functions:
        function.body = _with_bodies(function.body, once)
        if size_of(function.body) > _LARGEST:
            once.discard(function)
    return {name: _with_bodies(root, once, root.args[-1]) for name, root in roots.items()}


def _with_bodies(body: Node, once: set[Function], last: Node | None = None) -> Node:
    taken = set(body.names())

    def change(node: Node) -> Node | None:
        if node.kind == "block":
            return block(*(in_place(line) or line.mapped(change) for line in statements_of(node)))
        return None

    def in_place(line: Node) -> Node | None:
        call = line.args[-1] if line.kind in ("assign", "return") and line.args else line
        if call.kind != "call" or call.what not in once:
            return None
        lines = statements_of(_bound(call, taken))
        if line.kind == "return":
            return block(*lines)
        returns = block(*(node for node in block(*lines).walk() if node.kind == "return"))
        if line is last and not returns.writes():  # nothing wants its result
            lines = lines[: -1 if lines[-1].kind == "return" else None]
            return block(*lines).mapped(lambda n: Node("return") if n.kind == "return" else None)
        if line.kind == "assign" and lines[-1].kind == "return":
            lines = (*lines[:-1], assign(line.args[0], lines[-1].args[0]))
        return None if block(*lines).has("return") else block(*lines)

    return body.mapped(change)


def _bound(call: Node, taken: set[str]) -> Node:
    """The function's body, with its arguments in place, and no local that the caller has."""
    function: Function = call.what
    body, names, opening = function.body, dict[str, Node](), []
    for name in dict.fromkeys([*(one.what for one in function.parameters), *body.names()]):
        new = name
        while new in taken or (new != name and new in body.names()):
            new += "_"
        names[name] = local(new)
    for parameter, argument in zip(function.parameters, call.args, strict=True):
        if argument.kind in ("name", "register", "const") and parameter.what not in body.assigned():
            names[parameter.what] = argument
        else:
            opening.append(assign(names[parameter.what], argument))

    def change(node: Node) -> Node | None:
        if node.kind == "for":
            args = tuple(arg.mapped(change) for arg in node.args)
            return replace(node, what=names[node.what].what, args=args)
        return names[node.what] if node.kind == "name" else None

    heading = [Node("comment", (), f"{function.source.__name__.lstrip('_')}: {about(function)}")]
    return block(*heading * bool(about(function)), *opening, body.mapped(change))

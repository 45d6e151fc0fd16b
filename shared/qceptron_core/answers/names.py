"""Between a class's index and its name."""

from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from qceptron_core.perceptron import Perceptron

_UNSURE = const(-1)


def name_of(model: "Perceptron", answer: "Any", unsure: "str | None" = "unsure") -> "Any":
    names: list[str | None] = []
    for label in each(model, answer):
        classes = _classes_of(model, len(names))
        if not _UNSURE <= label < len(classes) or not classes:
            raise ValueError("the model has no class %s" % label)
        names.append(unsure if label == _UNSURE else classes[label])
    return one_or_all(names)


def index_of(model: "Perceptron", target: int, name: "Any") -> int:
    names = _classes_of(model, target)
    if str(name) not in names:
        raise ValueError("%s is not one of the classes %s" % (name, ", ".join(names)))
    return names.index(str(name))


def each(model: "Perceptron", given: "Any") -> "Any":
    """A sequence with an item for each target."""
    if len(model.targets) == 1:
        return (given,)
    if len(given) != len(model.targets):
        raise ValueError("this model has %d targets" % len(model.targets))
    return given


def one_or_all(items: "list[Any]") -> "Any":
    return items if len(items) > 1 else items[0]


def _classes_of(model: "Perceptron", target: int) -> "tuple[str, ...]":
    count = len(model.classes) // len(model.targets)
    return model.classes[target * count : (target + 1) * count]

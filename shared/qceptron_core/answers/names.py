"""Between a class's index and its name."""

from qceptron_core.answers.classes import UNSURE
from qceptron_core.hints import Any
from qceptron_core.model import Model


def name_of(model: Model, answer: Any, unsure: "str | None" = "unsure") -> Any:
    names: list[str | None] = []
    for label in each(model, answer):
        classes = _classes_of(model, len(names))
        if not UNSURE <= label < len(classes) or not classes:
            raise ValueError("the model has no class %s" % label)
        names.append(unsure if label == UNSURE else classes[label])
    return one_or_all(names)


def index_of(model: Model, target: int, name: Any) -> int:
    names = _classes_of(model, target)
    if str(name) not in names:
        raise ValueError("%s is not one of the classes %s" % (name, ", ".join(names)))
    return names.index(str(name))


def each(model: Model, given: Any) -> Any:
    """A sequence with an item for each target."""
    if len(model.targets) == 1:
        return (given,)
    if len(given) != len(model.targets):
        raise ValueError("this model has %d targets" % len(model.targets))
    return given


def one_or_all(items: "list[Any]") -> Any:
    return items if len(items) > 1 else items[0]


def _classes_of(model: Model, target: int) -> "tuple[str, ...]":
    count = len(model.classes) // len(model.targets)
    return model.classes[target * count : (target + 1) * count]


def require_one_target(model: Model) -> None:
    if len(model.targets) > 1 or not model.classes:
        raise ValueError("only a model that picks one class can be taught")


def class_index(model: Model, y: Any) -> Any:
    """Of a class that is given by its index or by its name."""
    require_one_target(model)
    if isinstance(y, str):
        if y in model.classes:
            return model.classes.index(y)
    elif 0 <= y < len(model.classes):
        return y
    raise ValueError("the model has no class %s" % y)

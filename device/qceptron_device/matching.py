"""Whether a stored model is the one that a program asks for."""

from qceptron_core import Perceptron
from qceptron_core.hints import Any


def require_match(path: str, stored: Perceptron, start: Perceptron) -> None:
    difference = _difference(stored, start)
    if difference:
        raise ValueError(
            "%s has other %s. Ask for what it has, and call add_class for any new class, or "
            "delete it to start afresh" % (path, difference)
        )


def _difference(stored: Perceptron, start: Perceptron) -> str:
    """In what the program has asked for. Names and settings that it leaves open may be any."""
    classes = stored.classes
    if stored.profile and start.classes:  # it may have gained some
        classes = classes[: len(start.classes)]
    for kind, own, asked in (
        ("inputs", stored.features, start.features),
        ("targets", stored.targets, start.targets),
        ("classes", classes, start.classes),
    ):
        is_open = _are_made_up(asked) and sorted(own) != sorted(asked)
        if len(own) != len(asked) or not (own == asked or is_open):
            return "%s (%s), not %s" % (kind, ", ".join(own), ", ".join(asked) or "none")
    for kind in ("rule", "hidden", "curves", "follow", "persistence"):
        if start.settings[kind] not in (
            0,
            "logistic" if start.classes else "lms",
            stored.settings[kind],
        ):
            return "settings (%s=%r), not %r" % (kind, stored.settings[kind], start.settings[kind])
    if start.window and _form_of(start.window) != _form_of(stored.window):
        return "windows (%s), not %s" % (_form_of(stored.window), _form_of(start.window))
    return ""


def _are_made_up(names: "tuple[str, ...]") -> bool:
    return names == ("y",) or all(
        name in (str(at), str(at & 1), "x%d" % (at + 1), "y%d" % (at + 1))
        for at, name in enumerate(names)
    )


def _form_of(window: Any) -> str:
    if not window:
        return "none"
    form = len(window.axes), window.length, window.hop, window.bands
    more = (("slices", 1, ", slices"), ("points", 0, ", shape"), ("pause", 0, ", events"))
    kinds = [text for name, usual, text in more if getattr(window, name, usual) != usual]
    return "%d axes, length %d, hop %d, %d bands" % form + "".join(kinds)

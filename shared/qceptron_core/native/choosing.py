"""Builds a model around the fastest kernel that passes its self-test."""

from qceptron_core import runtime, step
from qceptron_core.building import assembly
from qceptron_core.building.settings import resolve
from qceptron_core.hints import Any, Settings
from qceptron_core.integers import checksum
from qceptron_core.model import Model
from qceptron_core.native import self_tests
from qceptron_core.native.hatch import keep_calls
from qceptron_core.rules.table import default_rule, errors_of, rule_of

KERNELS = ("thumb", "viper", "portable")


def build(model: Model, given: Settings) -> None:
    classes = given.pop("classes", None)
    if classes is not None:  # they may come from a generator
        given["classes"] = list(classes)
    settings, wanted = resolve(given), given.get("kernel")
    if wanted and wanted not in KERNELS:
        raise ValueError("kernel must be one of %s" % ", ".join(KERNELS))
    rule = rule_of(settings)
    is_plain = _is_plain(settings, "mask" in given)
    for kernel in (wanted,) if wanted else KERNELS:
        functions = portable(rule) if kernel == "portable" else native(kernel, rule, is_plain)
        if runtime.IS_BUILT and kernel == "portable" and not (is_plain and rule == "logistic"):
            runtime.load("qceptron_core.delay_line")  # or the first step would: see plan.py
            if settings["curves"]:
                runtime.load("qceptron_core.rehearsal")
        if functions:
            model.kernel = kernel
            assembly.assemble(model, settings, given, functions)
            if kernel != "portable":
                keep_calls(model)
            return
    tried = [is_sound for name, is_sound in runtime.verdicts.items() if name.startswith(kernel)]
    if runtime.IS_BUILT and all(tried):
        raise MemoryError("no room for the %s kernel" % wanted)
    raise ValueError("no working kernel among %s" % wanted)


def thumb_code(model: Model) -> int:
    """The address of a Thumb kernel that suits the model, or 0 if there is none."""
    functions = native("thumb", rule_of(model.settings), _is_plain(model.settings, model.mask))
    return functions["code"] if functions else 0


def _is_plain(settings: Settings, mask: object) -> bool:
    return not (settings["hidden"] or settings["curves"] or settings["weight_bits"] < 30 or mask)


def portable(rule: str) -> "dict[str, Any]":
    """A network's functions, by their fields."""
    return {
        "learn": step.learn,
        "adapt": step.adapt,
        "predict": step.predict,
        "decide": step.decide,
        "answer": step.answer,
        "checksum": checksum,
        "find_errors": errors_of(rule),
    }


def native(kernel: str, rule: str, is_plain: bool) -> "dict[Any, Any] | None":
    """Their twins and the shortcuts, if there are sound ones.

    The default rules with no hidden layer, curves, mask or short weights have a step of their own,
    which is smaller and quicker than the general one.
    """
    is_usual = is_plain and rule in (default_rule(False), default_rule(True))
    kind, loaded = "usual" if is_usual else "general", runtime.functions
    place = kernel + kind

    def load() -> bool:
        if place in loaded:
            return True
        offer = runtime.take_native(kernel if kernel == "thumb" else "kernels", kind)
        if not offer[1]:  # in viper it has two modules, and each calls functions of the other
            answers, others = runtime.take_native(kind, kind)
            offer[2].update(others)
            others.update(offer[2])
            offer = offer[0], answers
        loaded[place] = offer
        return True

    def test() -> bool:
        return (
            load()
            and self_tests.of_steps(loaded[place][0], rule, is_usual) == loaded[place][1][rule]
        )

    name = "%s_%s%s" % (kernel, "general_" * (not is_usual), rule)
    if runtime.IS_BUILT and runtime.try_native(kernel, load) and runtime.try_native(name, test):
        return loaded[place][0]  # type: ignore[no-any-return]
    return None

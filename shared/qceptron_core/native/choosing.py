"""Builds a model around the fastest kernel that passes its self-test."""

from qceptron_core import runtime, step
from qceptron_core.building import assembly
from qceptron_core.building.settings import resolve
from qceptron_core.hints import Any, Settings
from qceptron_core.integers import checksum
from qceptron_core.model import Model
from qceptron_core.native import self_tests
from qceptron_core.rules.table import CURVED, default_rule, errors_of

KERNELS = ("thumb", "viper", "portable")


def build(model: Model, given: Settings) -> None:
    classes = given.pop("classes", None)
    if classes is not None:  # they may come from a generator
        given["classes"] = list(classes)
    settings, wanted = resolve(given), given.get("kernel")
    if wanted and wanted not in KERNELS:
        raise ValueError("kernel must be one of %s" % ", ".join(KERNELS))
    rule = settings["rule"] if settings["activation"] == "linear" else CURVED
    is_plain = not (settings["hidden"] or settings["weight_bits"] < 30 or "mask" in given)
    for kernel in (wanted,) if wanted else KERNELS:
        functions = portable(rule) if kernel == "portable" else native(kernel, rule, is_plain)
        if runtime.IS_BUILT and kernel == "portable" and not (is_plain and rule == "logistic"):
            runtime.load("qceptron_core.delay_line")  # or the first step would: see plan.py
        if functions:
            model.kernel = kernel
            assembly.assemble(model, settings, given, functions)
            return
    tried = [is_sound for name, is_sound in runtime.verdicts.items() if name.startswith(kernel)]
    if runtime.IS_BUILT and all(tried):
        raise MemoryError("no room for the %s kernel" % wanted)
    raise ValueError("no working kernel among %s" % wanted)


def portable(rule: str) -> "dict[str, Any]":
    """A network's functions, by their fields."""
    return {
        "learn": step.learn,
        "learn_rows": step.learn_rows,
        "predict": step.predict,
        "answer": step.answer,
        "checksum": checksum,
        "find_errors": errors_of(rule),
    }


def native(kernel: str, rule: str, is_plain: bool) -> "dict[str, Any] | None":
    """Their twins, if there are sound ones.

    A default rule with no hidden layer, mask or short weights has a step of its own, which is
    smaller and quicker than the general one.
    """
    is_usual = is_plain and rule in (default_rule(False), default_rule(True))
    name, loaded = "%s_%s%s" % (kernel, "general_" * (not is_usual), rule), runtime.functions

    def load_loops() -> bool:
        loaded[kernel] = runtime.take_native("kernels", kernel)
        return True

    def load_and_test() -> bool:
        loops = loaded[kernel]
        functions, answer = runtime.take_native(rule if is_usual else "general", rule, loops)
        functions["checksum"], loaded[name] = loops["checksum"], functions
        return bool(self_tests.of_steps(functions, rule, is_usual) == answer)

    is_there = runtime.IS_BUILT and runtime.try_native(kernel, load_loops)
    return loaded[name] if is_there and runtime.try_native(name, load_and_test) else None

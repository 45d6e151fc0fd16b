"""Makes the record that a model's lessons work on."""

from qceptron_core.hints import Any
from qceptron_core.layout import FLOORS, MEANS, USUAL_PERSISTENCE, WORD_LIMIT
from qceptron_core.model import Model, zeros
from qceptron_core.native.hatch import LESSON, TEACH, drop_lesson, open_hatch
from qceptron_core.teaching.shifts import shifted
from qceptron_core.teaching.state import Lesson

_MOST_STEEPNESS = 56


def new_lesson(model: Model, functions: "dict[Any, Any]", code: int = 0) -> Lesson:
    drop_lesson(model)
    settings, inputs, network = model.settings, len(model.features), model.network
    classes = len(model.classes) if len(model.targets) == 1 else 1
    memory, profile = memoryview(model.memory), memoryview(model.profile)
    model.held = bytearray(bytes(model.held) + bytes(max(0, 2 * classes - len(model.held))))
    first_weights = model.span("hidden_weights" if network.neurons else "learned")
    spare, bits = network.spare_bits, 0
    while (1 << bits) <= inputs:
        bits += 1
    frac = network.gain_frac - network.error_frac
    gentleness = steep = max(0, (bits - 2) >> 1, bits - 5)
    # Up to 8 times as steep, as far as the largest possible bias still fits a weight.
    size = inputs * (classes - 1) * 16
    while steep > gentleness - 3 and (size >> (steep + 3)) <= _MOST_STEEPNESS:
        steep -= 1
    is_plain = network.restarts and not (network.neurons or network.masked or spare)
    is_usual = (
        12 <= settings["weight_frac"] <= 30 and settings["input_bits"] - settings["input_frac"] == 4
    )
    lesson = model.lesson = Lesson(
        network=network,
        learn=network.learn,
        predict=network.predict,
        code=code,
        table=model.span("table"),
        row=network.row,
        inputs=inputs,
        classes=classes,
        input_bits=settings["input_bits"],
        input_frac=settings["input_frac"],
        word_frac=settings["word_frac"],
        turn=memory[:1],
        used=memory[1 : 1 + classes],
        rows=memory[1 + classes :],
        capacity=max(0, len(memory) - 1 - classes) // (classes * network.width),
        status=profile[:FLOORS],
        floors=profile[FLOORS : FLOORS + inputs],
        parts=profile[FLOORS + inputs :],
        part_words=MEANS + 2 * inputs,
        held=model.held,
        probe=zeros(inputs),
        cost=zeros(1),
        alarm=zeros(2),
        persistence=settings["persistence"] or USUAL_PERSISTENCE,
        follow=settings["follow"],
        drift=settings["follow"] and model.span("drift"),
        clipped_probe=2032 - (4096 >> settings["input_bits"]),
        logit=logit_of(model),
        weights=model.span("weights"),
        row_words=len(model.span("weights")) // settings["outputs"],
        first_weights=first_weights,
        first_length=len(first_weights),
        forgotten_bias=-(WORD_LIMIT >> spare) << spare,
        woken_bias=shifted(-1, settings["word_frac"] - spare, WORD_LIMIT >> spare) << spare,
        young_shift=13 + ((bits - 1) >> 1) + 2 * bool(network.neurons) - frac,
        uses_means=bool(is_plain and is_usual),
        gentleness=gentleness,
        apart_gentleness=steep,
        is_whole=TEACH in functions,
        made_from=(model.memory, model.profile),
        **{name: call for name, call in functions.items() if isinstance(name, str)},
    )
    open_hatch(model.hatch, LESSON, lesson, functions)
    return lesson


def logit_of(model: Model) -> int:
    """The lead that stands for odds of e to 1. Unless training has found it, that is 1.0."""
    return int(model.settings["logit"] or 1 << max(0, min(model.settings["score_frac"], 29)))

"""The buffers and numbers that a lesson works on."""

from qceptron_core.hints import Words
from qceptron_core.integers import Record
from qceptron_core.layout import FLOORS, MEANS, WORD_LIMIT
from qceptron_core.model import Model, zeros
from qceptron_core.network import Network
from qceptron_core.teaching.shifts import shifted

_MOST_STEEPNESS = 56


class Lesson(Record):
    network: Network
    table: Words  # the inputs' scaling
    row: Words  # the sample's readings, and then its class
    inputs: int
    classes: int  # 1 for a model with several targets
    input_bits: int
    input_frac: int
    word_frac: int

    # The rehearsal memory and the profile, which layout.py describes.
    turn: Words
    used: Words
    rows: Words
    capacity: int  # rows for each class
    status: Words
    floors: Words
    parts: Words
    part_words: int
    held: bytearray  # for each class: its run of far samples, and its tally of them

    probe: Words  # the sample or row that is being measured
    cost: Words  # the least that a search has found

    # The weights that the inputs meet, which must follow a change of scaling.
    first_weights: Words
    first_length: int
    forgotten_bias: int
    woken_bias: int
    # The shift of a new class's learning rate, which is then near 1 / (2 sqrt(terms)).
    young_shift: int
    # Whether class means can set the weights, and how often those are then halved.
    uses_means: int
    gentleness: int
    apart_gentleness: int

    # The arrays that those views are of.
    made_from: "tuple[object, object]"


def lesson_of(model: Model) -> Lesson:
    """It is made again if the model has been given another memory or profile."""
    lesson: Lesson = model.lesson
    if lesson and lesson.made_from[0] is model.memory and lesson.made_from[1] is model.profile:
        return lesson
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
        first_weights=first_weights,
        first_length=len(first_weights),
        forgotten_bias=-(WORD_LIMIT >> spare) << spare,
        woken_bias=shifted(-1, settings["word_frac"] - spare, WORD_LIMIT >> spare) << spare,
        young_shift=13 + ((bits - 1) >> 1) + 2 * bool(network.neurons) - frac,
        uses_means=bool(is_plain and is_usual),
        gentleness=gentleness,
        apart_gentleness=steep,
        made_from=(model.memory, model.profile),
    )
    return lesson

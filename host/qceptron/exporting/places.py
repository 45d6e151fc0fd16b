"""Where a header keeps each of a model's buffers, and the core's functions that work on them."""

from array import array
from collections.abc import Mapping

from qceptron.model.novelty import finds_its_scaling, has_profile
from qceptron.translate.c import Place, Program
from qceptron.translate.reader import Reader
from qceptron.translate.tree import Function
from qceptron_core import Perceptron, integers, layout, step
from qceptron_core.answers.probability import probability
from qceptron_core.files.crc import crc24
from qceptron_core.files.symbols import collect, get_number, put_number, unpack
from qceptron_core.network import Layer
from qceptron_core.signals.state import COMB_WORDS, RANGE_WORDS
from qceptron_core.teaching import lesson as lessons
from qceptron_core.teaching.first_use import lesson_of
from qceptron_core.teaching.judging import alarm, blame, confidence
from qceptron_core.teaching.novelty import novelty_of
from qceptron_core.teaching.refitting import net_at, refit
from qceptron_core.window import Window

_OWNERS = {
    "m": "qc_t", "w": "qc_work_t", "window": "qc_window_t", "x": "int32_t", "y": "int32_t",
    "probe": "int32_t", "reading": "int32_t", "trimmed": "int32_t", "nets": "int32_t",
    "misses": "int32_t", "frame": "uint8_t", "data": "uint8_t", "columns": "int32_t",
}  # fmt: skip
_LEARNED = {
    "hidden_weights": "a row for each hidden neuron",
    "weights": "a row for each output, of which the bias comes first",
    "means": "their running means, which give the answers",
}
_SCRATCH = ("errors", "energy", "hidden_nets", "blame", "hidden_errors", "places", "touched")


def translated(
    model: Perceptron, taken: Mapping[str, int | None], teach: bool = False, agent: bool = False
) -> tuple[Program, dict[str, Function]]:
    """The program, and the functions that the header's calls use, by name."""
    roots, places, labels = roots_and_places(model, teach, agent)
    return Program(roots.values(), places, _OWNERS, labels, taken), roots


def roots_and_places(
    model: Perceptron, teach: bool = False, agent: bool = False
) -> tuple[dict[str, Function], list[Place], dict[int, str]]:
    """With the reader's labels."""
    # Lessons never begin to fit a scaling, so most models can do without that code.
    rescales = teach and finds_its_scaling(model)
    reader = Reader({} if rescales else {"lesson.status[OWN_SCALING]": layout.SCALING_GIVEN})
    network, places = model.network, _places_of(model, rescales)
    roots = {
        "mix": reader.read(integers.mix),
        **{f.__name__: reader.read(f, network) for f in (step.learn, step.predict, step.answer)},
    }

    def given(name: str, length: int, kind: str = "i") -> "array[int]":
        """A buffer that the C around the functions passes to them."""
        items = array(kind, [0] * length)
        places.append(Place(name, name, items, type=_OWNERS[name]))
        return items

    if network.target_count > 1:
        y = given("y", network.target_count)
        roots["take_targets"] = reader.read(integers.copy_within, network.wanted, y)
    if has_profile(model) or (teach and model.classes):
        lesson = lesson_of(model)
        places += _places_in_lesson(model, teach)
        roots["novelty"] = reader.read(novelty_of, lesson, model.sample)
        roots |= {f.__name__: reader.read(f, lesson, model.sample) for f in (alarm, blame)}
        roots["confidence"] = reader.read(confidence, lesson)
        if teach:
            roots["teach"] = reader.read(lessons.teach, lesson)
    elif model.classes:
        roots["probability"] = reader.read(probability, network)
    elif teach:
        untrimmed = array("i", model.untrimmed or bytes(4 * len(model.span("weights"))))
        places += [
            Place("m", "untrimmed", untrimmed, "the weights from before the first trim"),
            Place("m", "is_trimmed", array("i", [bool(model.untrimmed)])),
        ]
        buffers = given("trimmed", 1), None, None, given("nets", 1), given("misses", 1)
        roots |= {"net_at": reader.read(net_at, network), "refit": reader.read(refit, *buffers)}
    if window := model.window:
        reader.labels[id(window)], reading = "window", given("reading", window.axis_count)
        places += _places_in_window(model)
        roots["push"] = reader.read(type(window).advance, window, reading)
    if agent:
        frame, data = given("frame", 1, "B"), given("data", 1, "B")
        roots |= {f.__name__: reader.read(f, frame) for f in (put_number, get_number)}
        roots["collect"] = reader.read(collect, frame, data)
        roots["crc24"] = reader.read(crc24, None, frame)
        roots["unpack"] = reader.read(unpack, data, None, given("columns", 1), model.sample)
    return roots, places, reader.labels


def _places_in_lesson(model: Perceptron, teach: bool) -> list[Place]:
    lesson = lesson_of(model)
    places = [
        Place("probe", "probe", lesson.probe),
        Place("m", "alarm", lesson.alarm, "its tally, and whether it rings"),
    ]
    if teach:
        counts = ((range(1, 1 + lesson.classes), (0, lesson.capacity)),)
        return [
            *places,
            Place("m", "profile", model.profile, "what each class usually looks like"),
            Place("m", "held", lesson.held, "each class's counts of glitches", "uint8_t"),
            Place("m", "memory", model.memory, "the rows that lessons rehearse", bounds=counts),
            Place("w", "cost", lesson.cost),
        ]
    about = "For each class: five words of status, then each input's mean and its variance."
    return [
        *places,
        Place("", "floors", lesson.floors, "The least variance of each input."),
        Place("", "profile", lesson.parts, about, row_length=lesson.part_words),
    ]


def _places_of(model: Perceptron, rescales: bool = False) -> list[Place]:
    """Those of `qc_t` are in the order of the checksum."""
    network, spans, terms = model.network, model.spans, 1 + len(model.features)
    header, inputs = model.words[: layout.HEADER_WORDS], model.span("inputs")
    scaling = (
        "For each column: its lowest reading, span, centre less lowest, multiplier, and shift."
    )
    places = [
        Place("m", "header", header, "the learning rate, its schedule and the counters"),
        Place("m", "clips", model.span("clips"), "how many readings of each column were clipped"),
        Place(
            "m" * rescales, "scaling", model.span("table"), scaling, row_length=layout.SCALER_WORDS
        ),
    ]
    if knots := model.settings["curves"]:
        about = "Each input's knots, as scaled inputs."
        places.append(Place("", "knots", model.span("knots"), about, row_length=knots))
    if "drift" in spans:
        places.append(Place("m", "drift", model.span("drift"), "what the alarm has followed"))
    if rescales and "means" in spans:  # one loop then runs over both
        places.append(Place("m", "weights", model.span("learned"), "and then their running means"))
    else:
        for name in filter(spans.get, _LEARNED):
            row = terms if name == "hidden_weights" else len(model.span(name)) // len(model.scores)
            places.append(Place("m", name, model.span(name), _LEARNED[name], row_length=row))
    places += [
        _inputs(
            "m", "inputs", inputs[:terms], network.hidden if network.neurons else network.output
        ),
        Place("m", "targets", inputs[terms:], "the latest targets as scaled"),
        Place("m", "scores", model.scores, f"with {network.score_frac} fraction bits"),
        Place("x", "x", model.sample, bounds=((range(terms - 1, terms), (0, len(model.classes))),)),
        Place("w", "wanted", network.wanted),
        Place("w", "answers", network.answers),
        *(Place("w", name, model.span(name)) for name in filter(spans.get, _SCRATCH)),
    ]
    if network.neurons:
        places.append(_inputs("w", "neurons", model.span("hidden"), network.output))
    if knots:
        places.append(_inputs("w", "shares", model.span("shares"), network.output))
    places.append(Place("", "mask", model.mask, "1 where an output sees an input."))
    return [place for place in places if len(place.items)]


def _inputs(owner: str, name: str, items: memoryview, layer: Layer) -> Place:
    most, about = (1 << layer.weight_shift) - 1, "the latest sample as scaled" * (owner == "m")
    return Place(owner, name, items, about, "int16_t", bounds=((range(len(items)), (-most, most)),))


def _places_in_window(model: Perceptron) -> list[Place]:
    window = model.window
    assert window
    places = [
        Place("window", "features", window.features),
        Place("window", "wait", window.wait, "readings until the next sample", is_scalar=True),
        Place("window", "clipped", window.clipped_count, "readings out of range", is_scalar=True),
    ]
    if not isinstance(window, Window):
        return places
    ranges = "For each axis: its lowest reading, the span up to its highest, and a right shift."
    places += [
        Place("window", "oldest", window.oldest, "the next place in each ring", is_scalar=True),
        Place("window", "rings", window.rings, "each axis's latest readings"),
        Place("", "ranges", window.ranges, ranges, row_length=RANGE_WORDS),
    ]
    if window.bands:
        places += [
            Place("window", "work", window.work, "for the FFT"),
            Place("", "sines", window.sines, "A quarter wave, with 15 fraction bits."),
            Place(
                "", "taper", window.taper, "For each reading: its Hann weight << 12 | its place."
            ),
        ]
    if window.points:
        combs = "For each comb: six places in the trace, its teeth, its threshold and its cap."
        places += [
            Place("window", "trace", window.trace, "the window's shape"),
            Place("", "combs", window.comb_table, combs, row_length=COMB_WORDS),
        ]
    if window.pause:
        places += [
            Place("window", "movement", window.movement, "what the trigger has seen of one"),
            Place("", "levels", window.levels, "By how much each axis must change to move."),
        ]
    return places

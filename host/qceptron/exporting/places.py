"""Where a header keeps each of a model's buffers, and the core's functions that work on them."""

from array import array
from collections.abc import Mapping

from qceptron.model.novelty import has_profile
from qceptron.translate.c import Place, Program
from qceptron.translate.reader import Reader
from qceptron.translate.tree import Function
from qceptron_core import Perceptron, integers, layout, step
from qceptron_core.answers.probability import probability
from qceptron_core.signals.state import COMB_WORDS, RANGE_WORDS
from qceptron_core.teaching.first_use import lesson_of
from qceptron_core.teaching.judging import alarm, blame, confidence
from qceptron_core.teaching.novelty import novelty_of
from qceptron_core.window import Window

_OWNERS = {
    "m": "qc_t", "w": "qc_work_t", "window": "qc_window_t", "x": "int32_t", "y": "int32_t",
    "probe": "int32_t", "reading": "int32_t",
}  # fmt: skip
_LEARNED = {
    "hidden_weights": "a row for each hidden neuron",
    "weights": "a row for each output, of which the bias comes first",
    "means": "their running means, which give the answers",
}
_SCRATCH = ("errors", "energy", "hidden_nets", "blame", "hidden_errors", "places", "touched")


def translated(
    model: Perceptron, taken: Mapping[str, int | None]
) -> tuple[Program, dict[str, Function]]:
    """The program, and the functions that the header's calls use, by name."""
    reader, network, places = Reader(), model.network, _places_of(model)
    roots = {
        "mix": reader.read(integers.mix),
        **{f.__name__: reader.read(f, network) for f in (step.learn, step.predict, step.answer)},
    }
    if network.target_count > 1:
        places.append(Place("y", "y", given := array("i", network.wanted)))
        roots["take_targets"] = reader.read(integers.copy_within, network.wanted, given)
    if has_profile(model):
        lesson = lesson_of(model)
        about = "For each class: five words of status, then each input's mean and its variance."
        places += [
            Place("", "floors", lesson.floors, "The least variance of each input."),
            Place("", "profile", lesson.parts, about, row_length=lesson.part_words),
            Place("probe", "probe", lesson.probe),
        ]
        places.append(Place("m", "alarm", lesson.alarm, "its tally, and whether it rings"))
        roots["novelty"] = reader.read(novelty_of, lesson, model.sample)
        roots |= {f.__name__: reader.read(f, lesson, model.sample) for f in (alarm, blame)}
        roots["confidence"] = reader.read(confidence, lesson)
    elif model.classes:
        roots["probability"] = reader.read(probability, network)
    if window := model.window:
        reader.labels[id(window)], reading = "window", array("i", range(window.axis_count))
        places += [Place("reading", "reading", reading), *_places_in_window(model)]
        roots["push"] = reader.read(type(window).advance, window, reading)
    return Program(roots.values(), places, _OWNERS, reader.labels, taken), roots


def _places_of(model: Perceptron) -> list[Place]:
    """Those of `qc_t` are in the order of the checksum."""
    network, spans, terms = model.network, model.spans, 1 + len(model.features)
    header, inputs = model.words[: layout.HEADER_WORDS], model.span("inputs")
    scaling = (
        "For each column: its lowest reading, span, centre less lowest, multiplier, and shift."
    )
    places = [
        Place("m", "header", header, "the learning rate, its schedule and the counters"),
        Place("m", "clips", model.span("clips"), "how many readings of each column were clipped"),
        Place("", "scaling", model.span("table"), scaling, row_length=layout.SCALER_WORDS),
    ]
    if knots := model.settings["curves"]:
        about = "Each input's knots, as scaled inputs."
        places.append(Place("", "knots", model.span("knots"), about, row_length=knots))
    if "drift" in spans:
        places.append(Place("m", "drift", model.span("drift"), "what the alarm has followed"))
    for name in filter(spans.get, _LEARNED):
        row = terms if name == "hidden_weights" else len(model.span(name)) // len(model.scores)
        places.append(Place("m", name, model.span(name), _LEARNED[name], row_length=row))
    places += [
        Place("m", "inputs", inputs[:terms], "the latest sample as scaled", "int16_t"),
        Place("m", "targets", inputs[terms:], "the latest targets as scaled"),
        Place("m", "scores", model.scores, f"with {network.score_frac} fraction bits"),
        Place("x", "x", model.sample),
        Place("w", "wanted", network.wanted),
        Place("w", "answers", network.answers),
        *(Place("w", name, model.span(name)) for name in filter(spans.get, _SCRATCH)),
    ]
    if network.neurons:
        places.append(Place("w", "neurons", model.span("hidden"), type="int16_t"))
    if knots:
        places.append(Place("w", "shares", model.span("shares"), type="int16_t"))
    places.append(Place("", "mask", model.mask, "1 where an output sees an input."))
    return [place for place in places if len(place.items)]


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

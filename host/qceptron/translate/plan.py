"""Which modules a board's copy has. A board loads only those that its program uses."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from qceptron_core.files import crc, symbols
from qceptron_core.native import hatch, self_tests, shortcuts
from qceptron_core.signals import bands, shape
from qceptron_core.teaching import glitches, memory, nearest_mean, novelty, profile

BASE = "qceptron_core"
# Beside viper's slow floats, a twin of this would gain too little for its flash.
THUMB_METHOD = "Perceptron.predict_real"
_METHODS = (
    "Perceptron.predict",
    "Perceptron.name_of",
    THUMB_METHOD,
    "Learner.predict",
    "Learner.name_of",
)


@dataclass(frozen=True)
class Twins:
    """Functions that native ones replace, from the named module, if those pass the test."""

    group: str
    module: str
    test: Callable[[], int]
    functions: tuple[Callable[..., Any], ...] = ()
    # By their places in the hatch. They are Thumb code where that can be had, if the group has
    # no `functions`.
    shortcuts: tuple[tuple[int, Callable[..., Any]], ...] = ()
    # Helpers that are called, not written in line: they are long, or their loops need registers.
    apart: tuple[Callable[..., Any], ...] = ()
    # These are compiled as they stand, to save the 450 instructions of a frame.
    methods: tuple[str, ...] = ()
    # With less free heap than this, a board does without them, so that the program still fits.
    room: int = 0


@dataclass(frozen=True)
class Part:
    """A module of the built copy.

    Whatever no part holds is copied into each part that uses it, so it must keep no state.
    """

    name: str
    # Source modules, or single functions of them, with "core." or "device." for their package.
    holds: str
    # The names that programs import from it.
    public: str = ""
    # The parts that it imports at once. It loads any other when it first calls that.
    needs: str = ""
    # Functions of other parts that it has copies of, so that it need not load those parts.
    copies: str = ""
    # It is dropped again after each call.
    is_passing: bool = False
    twins: Twins | None = None


PARTS = (
    Part(
        BASE,
        "core. core.perceptron core.model core.runtime core.integers:Record core.files.crc "
        "core.integers:copy_within core.native.hatch:declined core.native.hatch:open_hatch "
        "core.answers.classes:UNSURE",
        "Perceptron UNSURE __version__ verdicts",
        twins=Twins("basics", "extras", self_tests.of_basics, (crc.crc24,), methods=_METHODS),
    ),
    Part(
        "qceptron_core.building",
        "core.native.choosing core.native.self_tests:of_steps "
        "core.native.self_tests:of_teaching core.building.assembly "
        "core.building.layers core.building.settings:resolve core.network core.refusals",
        is_passing=True,
    ),
    Part(
        "qceptron_core.reading",
        "core.files.reader core.files.window_section *:find_errors",
        is_passing=True,
    ),
    Part(
        "qceptron_core.configure",
        "core.configure core.building.seeding core.teaching.class_changes core.files.writer:encode "
        "device.firmware:prepare_to_save",
        "set_rate set_reject set_scaling set_target_scaling set_weights",
        copies="part_of capacity usual_capacity in_use start_of",
        is_passing=True,
    ),
    # The step in plain Python, which only a board with no native code needs.
    Part(
        "qceptron_core.curves",
        "core.curves core.step core.integers:checksum core.rules.logistic:find_errors "
        "core.rules.exponential:sigmoid core.rules.exponential:tanh",
        "sigmoid tanh inverse_sigmoid inverse_tanh",
    ),
    Part(
        "qceptron_core.real",
        "core.real core.units core.answers.names:name_of core.curves:inverse",
        twins=Twins(
            "units",
            "extras",
            self_tests.of_units,
            shortcuts=((hatch.TAKE_REAL, shortcuts.take_real),),
            apart=(shortcuts.take_values,),
        ),
    ),
    Part(
        "qceptron_core.rehearsal",
        "core.rehearsal core.teaching.calls core.teaching.state core.teaching.preparing "
        "core.teaching.first_use core.answers.probability core.knots",
        "reserve capacity remember rows_of",
    ),
    # A lesson in plain Python, with its loops in viper. A board with Thumb code needs neither.
    Part(
        "qceptron_core.lesson",
        "core.teaching.lesson core.teaching.profile core.teaching.memory core.teaching.glitches "
        "core.teaching.scaling core.teaching.nearest_mean core.teaching.novelty "
        "core.teaching.judging core.signals.shape:measure_shape",
        twins=Twins(
            "lessons",
            "lessons",
            self_tests.of_lessons,
            (
                profile.set_probe,
                profile.take_in,
                profile.distance,
                profile.survey_column,
                novelty.novelty_of,
                novelty.nearest_class,
                glitches.next_far_input,
                memory.cheapest,
                memory.merge,
                memory.outvoted,
                memory.rehearse,
                nearest_mean.draw,
                nearest_mean.are_apart,
            ),
            ((hatch.NOVELTY, shortcuts.novelty),),
            apart=(profile.set_probe, profile.distance, novelty.nearest_class, novelty.novelty_of),
            room=30 * 1024,
        ),
    ),
    Part(
        "qceptron_core.window",
        "core.window",
        "Window",
        twins=Twins(
            "windows",
            "windows",
            self_tests.of_windows,
            shortcuts=((hatch.PUSH, shortcuts.push_to_window),),
            apart=(
                shortcuts.take_reading,
                bands.bit_length,
                bands.transform,
                bands.measure,
                shape.measure_shape,
            ),
            methods=("Intake.push", "Intake.push_real"),
        ),
    ),
    # An install has at most 20 files, so plain Python that few models need lodges here, and in
    # `storage`, `rehearsal`, `lesson`, `reading` and `bench`. The last two are dropped again.
    Part(
        "qceptron_core.delay_line",
        "core.delay_line core.step:find_neurons core.step:backpropagate core.rules.constraints "
        "core.rules.averaging core.rules.delta:find_errors core.answers.values:value_of",
        "DelayLine",
        twins=Twins(
            "lags",
            "windows",
            self_tests.of_lags,
            shortcuts=((hatch.PUSH, shortcuts.push_to_line),),
            apart=(shortcuts.take_reading,),
            methods=("Intake.push", "Intake.push_real"),
        ),
    ),
    Part(
        "qceptron_device.storage",
        "device.storage core.perceptron:_learn_rows core.step:learn_rows",
        "load_model save_model read replace",
    ),
    Part(
        "qceptron_device.learner",
        "device.learner device.wear core.files.writer:file_of",
        "Learner checkpoint_all",
        needs="qceptron_device.storage",
    ),
    Part(
        "qceptron_device.agent",
        "device.agent device.commands device.selfcheck:self_test",
        "Agent main self_test",
        twins=Twins(
            "frames",
            "extras",
            self_tests.of_frames,
            (symbols.collect, symbols.unpack),
        ),
    ),
    Part(
        "qceptron_device.bench",
        "device.bench device.wrapper_checks device.field_checks device.selfcheck:verdicts "
        "device.matching core.teaching.trim core.files.format1",
        "measure sample_for target_for rows_for",
        is_passing=True,
    ),
)

"""`predict`: applying a model to rows, on the host or on a device."""

import csv
import re
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import IO, Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from qceptron.array_types import Floats, Ints, Words
from qceptron.data.dataset import Dataset
from qceptron.data.far.verdicts import glitch_notes
from qceptron.data.folders import input_files
from qceptron.errors import DeviceError, InputError, refused_as
from qceptron.learning.event_lists import event_entries, event_seconds
from qceptron.learning.keywords import Data, PredictKeywords, spelled_out
from qceptron.learning.options import sort_keywords
from qceptron.learning.plan import source_of
from qceptron.learning.reported import reported
from qceptron.learning.training import Progress
from qceptron.link.compiled import reach
from qceptron.link.connection import DEFAULT_TIMEOUT, Notify
from qceptron.link.device import Device
from qceptron.link.firmware import Firmware
from qceptron.link.lockstep import Lockstep, without
from qceptron.link.mismatch import Mismatch
from qceptron.link.streaming import first_wrong_sample
from qceptron.model import inference
from qceptron.model.files import load_model
from qceptron.model.footprint import footprint_of, sizes_json
from qceptron.model.framing import framing_of
from qceptron.model.gates import Gates
from qceptron.model.judging import Watch, confidence_of, watch, with_alarms
from qceptron.model.movements import with_repeats_cut
from qceptron.model.novelty import as_answers, has_profile, novelty_of
from qceptron.model.off_scale import off_scale_notes
from qceptron.model.ranking import ranking_of
from qceptron.model.recordings import recording_answers, with_recordings
from qceptron.model.refining import reading_finely, rounding_notes
from qceptron.model.scores import Score
from qceptron.model.scoring import score
from qceptron.model.unscored import lost_in_reading
from qceptron.model.view import rows_of, schema_of
from qceptron.model.windowing import Stream, load_for, require_samples, stream_of
from qceptron.output_files import REPORT, Kind, PathLike, check_outputs, csv_text, replacing
from qceptron_core import UNSURE, Perceptron, configure, layout
from qceptron_device import protocol


@dataclass(frozen=True)
class Prediction:
    """What `predict` returns.

    Attributes:
        model: the Perceptron that answered.
        data: the Dataset that it answered for.
        values: an array with a column per target, of values or of class indices and UNSURE.
        score: a Score, or None if the data has no target.
        novelty: each row's novelty, or None if the model has no profile.
        clipped: how many values were clipped, by feature.
        seconds: when each event began, from the start of its file; or None.
        notes: what was noticed in the data.
        failures: a sentence for each missed gate, or for a device that differed from the host.
    """

    model: Perceptron
    data: Dataset
    values: Floats
    score: Score | None
    clipped: dict[str, int]
    notes: tuple[str, ...]
    failures: tuple[str, ...]
    novelty: Ints | None = None
    # Those of "confidence", "novelty", "alarm" and "blame" that the CSV has.
    columns: tuple[str, ...] = ()
    seconds: Floats | None = None
    stream: Stream | None = field(default=None, repr=False)
    writes_recordings: bool = False
    # The keywords that `predict` was called with, but for its callbacks.
    request: dict[str, Any] = field(default_factory=dict, repr=False)

    @property
    def novel_rows(self) -> int | None:
        """How many rows have a novelty over 100, or None if the model has no profile."""
        return None if self.novelty is None else int((self.novelty > layout.NOVEL).sum())

    @cached_property
    def confidence(self) -> Ints | None:
        """Each row's `confidence`, or None for a regression."""
        return confidence_of(self.model, self.data) if self.model.classes else None

    @cached_property
    def _watch(self) -> Watch | None:
        return None if self.novelty is None else watch(self.model, self.data)

    @property
    def alarms(self) -> list[dict[str, Any]] | None:
        """Each time that `alarm` rings: its first `row`, any `file`, `time`, `rows`, `blame`."""
        return self._watch.entries(self.data) if self._watch else None

    @property
    def passed(self) -> bool:
        """Whether there are no `failures`."""
        return not self.failures

    @property
    def predictions(self) -> list[Any]:
        """For each row: a class name, None if unsure, or a number. Several targets give a list."""
        return self._named(self.values)

    @property
    def recordings(self) -> list[dict[str, Any]] | None:
        """For a window: each recording's first `row`, any `file`, and its one `answer`."""
        if not self.stream or self.stream.framing.bands is None:
            return None
        starts, answers = recording_answers(self.stream, self.values)
        pairs = zip(self.stream.raw.places(starts), self._named(answers), strict=True)
        return [place.to_json() | {"answer": answer} for place, answer in pairs]

    @property
    def events(self) -> list[dict[str, Any]] | None:
        """For a model of events: each one's `first_row`, `row`, `seconds` and `answer`."""
        if not self.stream or not self.stream.framing.trigger:
            return None
        return event_entries(self.stream, self.seconds, self.predictions)

    def _named(self, values: Floats) -> list[Any]:
        rows: list[list[Any]] = values.tolist()
        if classes := schema_of(self.model).classes:
            rows = [
                [
                    None if at == UNSURE else names[int(at)]
                    for names, at in zip(classes, row, strict=True)
                ]
                for row in rows
            ]
        return rows if len(self.model.targets) > 1 else [row[0] for row in rows]

    def write_csv(self, file: IO[str]) -> None:
        """Write the answers to an open text file, as `qceptron predict` does."""
        writer = csv.writer(file, lineterminator="\n")
        # A model of one class would call every row normal.
        targets = self.model.targets * (len(self.model.classes) != 1)
        data, values, seconds = self.data, self.values, self.seconds
        if self.writes_recordings and self.stream:
            starts, values = recording_answers(self.stream, values)
            data, seconds = self.stream.raw.take(starts), None
        names = [*map(csv_text, targets), *self.columns]
        writer.writerow([*data.files.place_columns, *["seconds"] * (seconds is not None), *names])
        columns: list[Any] = list(values.T[: len(targets)].tolist())
        for at, classes in enumerate(schema_of(self.model).classes[: len(targets)]):
            texts = dict(enumerate(map(csv_text, classes))) | {UNSURE: "unsure"}
            columns[at] = [texts[answer] for answer in columns[at]]
        columns += map(self._column, self.columns)
        times = [] if seconds is None else [seconds.tolist()]
        writer.writerows(zip(*data.place_cells(), *times, *columns, strict=False))

    def _column(self, name: str) -> list[Any]:
        if name in ("confidence", "novelty"):
            return list(getattr(self, name).tolist())
        assert self._watch
        if name == "alarm":
            return list(self._watch.alarms.astype(int).tolist())
        names = np.array([*map(csv_text, self.model.features), ""], object)
        return list(names[np.where(self._watch.novelty > layout.NOVEL, self._watch.blame, -1)])

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints, as a dictionary."""
        result, files = self.score, {}
        if self.data.files.are_several:
            files["files"] = [place.file for place in self.data.places(slice(len(self.values)))]
        return {
            "passed": self.passed,
            "failures": list(self.failures),
            "rows": {"used": len(self.data), "skipped": self.data.skipped},
            "features": list(self.model.features),
            "targets": list(self.model.targets),
            "score": result and result.to_json(),
            "clipped": sum(self.clipped.values()),
            "clipped_by_feature": self.clipped,
            "notes": list(self.notes),
            **files,
            "file_rows": self.data.file_rows[: len(self.values)].tolist(),
            "predictions": self.predictions,
            "recordings": self.recordings,
            "events": self.events,
            "novelty": None if self.novelty is None else self.novelty.tolist(),
            "novel_rows": self.novel_rows,
            "confidence": None if self.confidence is None else self.confidence.tolist(),
            "alarms": self.alarms,
            "ranking": ranking_of(self.model),
            **sizes_json(self.model),
            "window": self.stream and self.stream.framing.to_json() | footprint_of(self.model),
        }


@spelled_out
def predict(
    model: Perceptron | PathLike | None,
    data: Data,
    y: ArrayLike | None = None,
    *,
    device: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    reject: float | None = None,
    confidence: bool = False,
    novelty: bool = False,
    alarm: bool = False,
    by_recording: bool = False,
    output: PathLike | None = None,
    report: PathLike | None = None,
    min_score: float | None = None,
    max_error: float | None = None,
    progress: Progress | None = None,
    notify: Notify | None = None,
    **options: Unpack[PredictKeywords],
) -> Prediction:
    """Apply a model to rows, and score it if they have the target.

    Args:
        model: a Perceptron or a model file. None means the model that is stored on `device`.
        data, y, report, min_score, max_error, progress: as for `train`.
        device, timeout, notify: as for `compare`. With no device, this computer predicts.
        reject: answer "unsure" when the best class leads by at most this.
        confidence, novelty: add each row's confidence, or its novelty, to the CSV.
        alarm: add whether the alarm rings, and the input to blame for a novel row.
        by_recording: give the CSV a line for each recording, in place of each window.
        output: a CSV file to write the answers to.
        options: those of `qceptron predict`, which say how to read the data.

    Returns:
        A Prediction, with the answers in `predictions`.

    Raises:
        InputError: the model, the data or an option cannot be used.
        DeviceError: the device or the link to it failed.
    """
    selection = sort_keywords(options, "predict")[0]
    check_outputs([(output, None), (report, REPORT)], [*input_files(data), model])
    if model is None and device is None:
        raise InputError("name a model file, or use a board's stored model with --device")
    if model is None and reject is not None:
        raise InputError("--reject cannot change a board's stored model: name a model file")
    source = source_of(data, y)
    gates, mismatch = Gates(min_score, max_error), None
    asked = {"model": model, "device": device, "reject": reject, "output": output, "alarm": alarm}
    asked |= {"confidence": confidence, "novelty": novelty, "by_recording": by_recording}
    with ExitStack() as stack:
        link = None
        if model is None:
            link = stack.enter_context(reach(device or "", timeout, notify))
            stored, kernel = link.persist(link.set_stored_model)
            with refused_as(DeviceError, f"the model on {link.name}: "):
                core = Perceptron.from_bytes(stored)
        else:
            core, kernel = load_model(model), None
        check_outputs([(output, _answers_of(core))], [])
        if reject is not None:
            with refused_as(InputError):
                configure.set_reject(core, reject)
        is_lone = len(core.classes) == 1
        columns = _columns_for(core, confidence, novelty or is_lone, alarm)
        rows_read, stream = load_for(core, source, selection, keep_unlabelled=True), None
        unscored = lost_in_reading(rows_read)
        if framing := framing_of(core):
            rows_read = with_repeats_cut(rows_read) if framing.trigger else rows_read
            stream = stream_of(rows_read, framing)
            stream = stream if framing.trigger else require_samples(stream)  # rest has no event
            unscored |= stream.unscored()
            told = f"A sample is {framing}. Each answer is given the row of its last reading."
            rows_read = replace(stream.samples, notes=(*rows_read.notes, told, *stream.notes()))
        if by_recording and (columns or not framing or framing.bands is None):
            raise InputError(
                "--by-recording is for a model with a window, and goes without further columns"
            )
        if is_lone and rows_read.targets is not None and not (rows_read.targets == 0).any():
            note = f"No row has the label {core.classes[0]!r}, so the alarms are not scored."
            rows_read = replace(rows_read, targets=None, notes=(*rows_read.notes, note))
        gates.check_usable(rows_read)
        off_scale = tuple(off_scale_notes(core, rows_read, stream))
        rounded = inference.whole_answers(core, rows_read)
        if device is not None and not link:
            link = stack.enter_context(reach(device, timeout, notify))
            if isinstance(link, Firmware) and link.is_fixed:
                core = link.starting_from(core)
        # Firmware answers in the whole numbers that it has built in.
        if link and link.is_fixed:
            off_scale = (*off_scale, *rounding_notes(core, rows_read))
        elif stack.enter_context(reading_finely(core, rows_read, answers=True)):
            kernel = None  # the device needs the changed model
        rows = rows_of(core, rows_read, labelled=False)
        clipped = inference.clipped_inputs(core, rows)
        if not link:
            values = inference.predict_rows(core, rows)[0]
        else:
            mismatch, values = _on_device(link, core, kernel, rows_read, rows, stream, progress)

    novelties = novelty_of(core, rows_read)[: len(values)] if has_profile(core) else None
    answers = (
        as_answers(rows_read, novelties)
        if is_lone and novelties is not None and not mismatch
        else values
    )
    result = None if mismatch else score(rows_read, answers, None, rounded, unscored)
    result = result and with_recordings(result, stream, answers, len(core.classes))
    if result and is_lone:
        result = with_alarms(result, core, watch(core, rows_read), rows_read)
    failures = [str(mismatch)] if mismatch else gates.missed(result)
    notes = (*rows_read.notes, *glitch_notes(rows_read), *off_scale)
    prediction = Prediction(
        core,
        rows_read,
        values,
        result,
        clipped,
        notes,
        tuple(failures),
        novelties,
        columns,
        event_seconds(stream, selection.sample_rate or core.sample_rate) if stream else None,
        stream,
        by_recording,
        {**options, **vars(gates), **asked},
    )
    if output is not None and not mismatch:
        with replacing(output, _answers_of(core)) as file:
            prediction.write_csv(file)
    return reported(prediction, report)


def _columns_for(
    model: Perceptron, confidence: bool, novelty: bool, alarm: bool
) -> tuple[str, ...]:
    if (confidence or novelty or alarm) and not model.classes:
        raise InputError("confidence, novelty and alarms go with classes, not with regression")
    if (novelty or alarm) and not has_profile(load_model(model)):
        raise InputError(
            "novelty needs a classifier with a profile of its data: train it again, or teach it"
        )
    return ("confidence",) * confidence + ("novelty",) * novelty + ("alarm", "blame") * alarm


def _answers_of(model: Perceptron) -> Kind:
    """A user's own table may open with `row` too, but it counts from 0 or 1, and ours from 2."""

    def is_ours(file: IO[bytes]) -> bool:
        header, first = (file.readline(1 << 16).decode(errors="replace") for _ in range(2))
        found = re.fullmatch(
            r"(file,)?row,(?:seconds,)?(.+?)(,confidence)?(,novelty)?(,alarm,blame)?\n", header
        )
        names = next(csv.reader([found[2]])) if found else []
        is_like_ours = len(names) == 1 and not re.match(r"(.*,)?[01],", first)
        return is_like_ours or names in (["novelty"], list(map(csv_text, model.targets)))

    return Kind("a file of predictions", is_ours)


def _on_device(
    link: Device,
    model: Perceptron,
    loaded_kernel: str | None,
    data: Dataset,
    rows: Words,
    stream: Stream | None,
    progress: Progress | None,
) -> tuple[Mismatch | None, Floats]:
    lockstep, parts, mismatch = Lockstep(link, model), [], None
    if loaded_kernel:
        lockstep.adopt(loaded_kernel)
    done = 0

    def count_row(_: Words) -> None:
        nonlocal done
        done += 1
        if progress:
            progress(done, len(rows))

    with nullcontext() if loaded_kernel else without(model, "memory", "profile"):
        if stream and (wrong := first_wrong_sample(lockstep, stream)):
            row, file = data.place(wrong[0])
            return Mismatch(wrong[0] + 1, row, wrong[1], file), np.empty((0, len(model.targets)))
        if len(rows):  # a stream at rest has no event
            lockstep.expect(rows)
        while done < len(rows) and not mismatch:
            outcome = lockstep.run(protocol.PREDICT, rows[done : done + lockstep.batch], count_row)
            if outcome.error:
                raise outcome.error
            parts.append(inference.as_predictions(model, outcome.answers))
            if outcome.mismatched:
                row, file = data.place(done)
                mismatch = Mismatch(done + 1, row, outcome.difference, file)
    return mismatch, np.concatenate([np.empty((0, len(model.targets))), *parts])

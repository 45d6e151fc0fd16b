"""The labels that files' names and folders could give: a list with one for each file, or ""."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from qceptron.data.cells import name_key, tidy
from qceptron.data.folders import folders_above
from qceptron.data.places import Files

_GAP = r"[\s._-]"
# Taken off a name in turn, to leave its label.
_NOT_LABEL = (
    # What a file manager adds to a copy: "wave (2)", "wave - Copy".
    re.compile(r"(?i)(?:\s*\(\d+\)|(?: -)? copy(?: \d+)?)+$"),
    # An id after a dot: "wave.3", "wave.3k9f2a".
    re.compile(r"(?<=[^\W\d])\..*\d.*"),
    # A count or a date in front: "03_wave".
    re.compile(rf"^(?:\d+{_GAP}+)+"),
    # One behind. Only if nothing parts it from the label may it touch it: "fault2_03", "wave3".
    re.compile(rf"(?:{_GAP}+\d+(?:T\d+)?Z?)+$|\d+$"),
)
# A date, or a number after a word that counts pieces of a log.
_PART = re.compile(
    rf"(?i)\d{{4}}{_GAP}?\d\d{_GAP}?\d\d|(?<![a-z])(?:day|week|month|year|part|chunk|batch|fold|run|take"
    rf"|trial|session|subject|user|(?:data)?log|data|file|rec|recording){_GAP}*\d"
)


def whole_names(files: Files) -> list[str]:
    return [tidy(re.sub(r"\.[^\W\d]\w*$", "", PurePosixPath(name).name)) for name in files.names]


def name_labels(files: Files) -> list[str]:
    labels = whole_names(files)
    for pattern in _NOT_LABEL:
        labels = [pattern.sub("", label) for label in labels]
    return labels


def folder_labels(files: Files) -> list[list[str]]:
    """A list for each level of subfolders that every file has, from the nearest outwards."""
    depth = max(1, min(name.count("/") for name in files.names))
    levels = zip(*map(folders_above, files.paths), strict=False)
    return [list(map(tidy, level)) for _, level in zip(range(depth), levels, strict=False)]


def differ(labels: Sequence[str]) -> bool:
    return len(set(map(name_key, labels))) > 1


def differ_in_words(labels: Sequence[str]) -> bool:
    """Unlike day1 and day2, or two dates."""
    return differ([re.sub(r"[\d\s._-]", "", label) for label in labels])


def number_parts(labels: Sequence[str]) -> bool:
    """As day1 and day2 do. Unlike those, class1 or 600rpm could name a class."""
    return all(map(_PART.search, labels))

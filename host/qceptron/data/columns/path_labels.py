"""The labels that files' names and folders could give."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import reduce
from itertools import islice
from pathlib import PurePosixPath

from qceptron.data.cells import name_key, tidy
from qceptron.data.folders import folders_above
from qceptron.data.places import Files

_GAP = r"[\s._-]"
_MONTH = "(?i:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)"
_DATE = rf"\d{{4}}{_GAP}?\d\d{_GAP}?\d\d|\d\d?{_GAP}{_MONTH}{_GAP}\d{{4}}"
# Taken off a name in turn, to leave its label.
_MARKS = (
    # What a file manager adds to a copy: "wave (2)", "wave - Copy".
    re.compile(r"(?i)(?:\s*\(\d+\)|(?: -)? copy(?: \d+)?)+$"),
    # An id after a dot: "wave.3", "wave.3k9f2a".
    re.compile(r"(?<=[^\W\d])\..*\d.*"),
    # A count or a date in front: "03_wave".
    re.compile(rf"^(?:\d+{_GAP}+)+"),
    # One behind. Only if nothing parts it from the label may it touch it: "fault2_03", "wave3".
    re.compile(rf"(?:{_GAP}+\d+(?:{_GAP}{_MONTH}{_GAP}\d+|T\d+)?Z?)+$|\d+$"),
)
# A date, or a number after a word that counts pieces of a log.
_PART = re.compile(
    rf"(?i){_DATE}|(?<![a-z])(?:day|week|month|year|part|chunk|batch|fold|run|take"
    rf"|trial|session|subject|user|(?:data)?log|data|file|rec|recording){_GAP}*\d"
)
_SPLIT = re.compile(r"(?i)train(?:ing)?|test(?:ing)?|val(?:id|idation)?")

# A value of --label-from, and the label that it gives each file, or "".
Choice = tuple[str, list[str]]


def choices_of(files: Files, wanted: str | None = None, for_model: bool = False) -> list[Choice]:
    """In order of preference. With class1.csv and class2.csv, "name" means the whole name."""
    names = [tidy(re.sub(r"\.[^\W\d]\w*$", "", PurePosixPath(name).name)) for name in files.names]
    choices = [("name", _without_takes(names)), ("whole-name", names)]
    # Each level of subfolders that every file has, from the nearest outwards.
    depth = max(1, min(name.count("/") for name in files.names))
    for level in islice(zip(*map(folders_above, files.paths), strict=False), depth):
        folders = list(map(tidy, level))
        labels = _without_takes(folders) if for_model else _folder_classes(folders)
        choices += [("folder", labels), ("whole-folder", folders)]
    return [choice for choice in choices if (wanted or "") in choice[0]]


def _folder_classes(folders: list[str]) -> list[str]:
    """Numbered folders are takes only if they are dated, or hold one file each and have fellows."""
    labels, are_dated = _without_takes(folders), all(re.search(_DATE, name) for name in folders)
    are_takes = len(set(folders)) == len(folders) and 1 not in Counter(labels).values()
    return labels if (are_dated or are_takes) and differ(labels) else folders


def _without_takes(names: list[str]) -> list[str]:
    labels = {name: reduce(lambda left, mark: mark.sub("", left), _MARKS, name) for name in names}
    dated = [name for name in labels if re.search(_DATE, name)]
    # A phone numbers and dates each take, as in Walk3-2024-03-03. A class's number comes again.
    if len({labels[name] for name in dated}) > 0.8 * len(dated):
        labels |= {name: _MARKS[-1].sub("", labels[name]) for name in dated}
    return [labels[name] for name in names]


def differ(labels: Sequence[str], in_words: bool = False) -> bool:
    """day1 and day2 do not differ `in_words`, nor do two dates."""
    return len({name_key(re.sub(r"[\d._-]", "", one) if in_words else one) for one in labels}) > 1


def are_splits(labels: Sequence[str]) -> bool:
    return all(map(_SPLIT.fullmatch, labels))


def number_parts(labels: Sequence[str]) -> bool:
    """As day1 and day2 do. Unlike those, class1 or 600rpm could name a class."""
    return all(map(_PART.search, labels))

"""Empties the few cells that line noise has damaged. A person's typo stops the run instead."""

import re
from collections import Counter
from dataclasses import replace
from difflib import get_close_matches

import numpy as np

from qceptron.data.phrases import counted, listed_rows
from qceptron.data.table import Column, Table
from qceptron.data.units import COMMON_UNIT, split_unit

# Noise damages at most one row in this many.
ROWS_APART = 25
# What nobody types into a cell. The reader shows a control character as a space.
_NOISE = re.compile(r"[\\~^`{}|\xa1-\xaf\xb6-\xbf\xfe\xff\ufffd\u2e2e]")


def without_garbled(table: Table, is_log: bool) -> Table:
    """In a log that a program printed, any odd cell is noise."""
    columns, rows = [], set()
    for column in table.columns:
        odd = [at for at in _odd(column) if is_log or _NOISE.search(column.words[at])]
        rows |= set(table.file_rows[column.word_rows[odd]].tolist())
        words, word_rows = np.delete(column.words, odd), np.delete(column.word_rows, odd)
        columns.append(replace(column, words=words, word_rows=word_rows) if odd else column)
    if not 0 < len(rows) * ROWS_APART <= len(table.file_rows):
        return table
    note = f"Took {counted(len(rows), 'line')} for garbled ({listed_rows(sorted(rows))})."
    return replace(table, columns=columns, notes=(*table.notes, note))


def _odd(column: Column) -> list[int]:
    """Words among numbers, but for those in another unit; or lone near misses of a usual label."""
    words = column.words.tolist()
    if column.is_numeric:
        odd = column.odd_words.tolist()
        return [at for at in odd if not COMMON_UNIT.fullmatch(split_unit(words[at])[1] or "0")]
    counts = Counter(words)
    usual = [word for word, count in counts.items() if count >= ROWS_APART]
    lone = [at for at, word in enumerate(words) if counts[word] == 1]
    is_rare = len(lone) * ROWS_APART <= len(words)
    return [at for at in lone if is_rare and get_close_matches(words[at], usual)]

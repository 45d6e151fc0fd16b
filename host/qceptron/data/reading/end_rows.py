"""First and last rows that have the right width but are not whole samples."""

import re
from collections.abc import Sequence

from qceptron.data.cells import Record, is_number, name_key
from qceptron.data.units import column_unit, split_unit

# Fewer rows than this do not show what a whole cell looks like.
MIN_PEERS = 5

_SUMMARY = re.compile(r"(?:(?:grand|sub)?totals?|sum|summe|average|mean|gesamt):?")


def is_cut(column: Sequence[str], at_start: bool) -> bool:
    """Whether the first of these cells is a fragment of one like the others."""
    cell, *peers = (cell.strip() for cell in column)
    if not cell or len(peers) < MIN_PEERS or cell in peers:
        return False
    if unit := column_unit(peers):
        cell, ending = split_unit(cell)
        if not at_start or ending != unit:
            return ending != unit and unit.startswith(ending)
        peers = [split_unit(peer)[0] for peer in peers]
    if not (is_number(cell) or cell == "-"):
        contains = str.endswith if at_start else str.startswith
        return any(contains(peer, cell) for peer in peers)
    # Boards print a fixed number of decimals, so a cell with fewer has lost some.
    shapes = [re.fullmatch(r"-?\d+\.(\d+)", peer) for peer in peers]
    decimals = {len(shape[1]) if shape else 0 for shape in shapes}
    if len(decimals) != 1 or (places := decimals.pop()) == 0:
        return False
    if at_start:
        return cell.startswith(".") or (cell.isdigit() and len(cell) <= places > 1)
    # Only a padded column shows that the writer would not have shortened 2.50 to 2.5 itself.
    padded = any(peer.endswith("0") for peer in peers)
    return padded and len(cell.partition(".")[2]) < places


def is_summary(batch: Sequence[Record]) -> bool:
    """Whether the last row opens with a word like "Total" that the rows above do not use."""
    *above, (_, cells) = batch
    index = next(index for index, cell in enumerate(cells) if cell.strip())
    key = name_key(cells[index])
    return bool(_SUMMARY.fullmatch(key)) and all(name_key(row[index]) != key for _, row in above)

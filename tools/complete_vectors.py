"""Adds the expected results to each new case in tests/core/vectors.jsonl.

A case that has any is left as it is: results that change are a fault to find.
"""

import json
import runpy
from pathlib import Path

_TESTS = Path(__file__).resolve().parents[1] / "tests"


def complete(line: str) -> str:
    case = json.loads(line)
    if "expected" in case:
        return line
    replay = runpy.run_path(str(_TESTS / "on_board/replay.py"))["replay"]
    return json.dumps(case | {"expected": replay(case, "portable")}, separators=(",", ":"))


if __name__ == "__main__":
    vectors = _TESTS / "core/vectors.jsonl"
    vectors.write_text("".join(complete(line) + "\n" for line in vectors.read_text().splitlines()))

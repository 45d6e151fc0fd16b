"""Lets any job end in a report."""

from typing import Any, TypeVar

import qceptron
from qceptron.output_files import PathLike

Result = TypeVar("Result", bound=Any)


def reported(result: Result, path: PathLike | None) -> Result:
    if path is not None:
        qceptron.write_report(result, path)  # by its public name, which loads on first use
    return result

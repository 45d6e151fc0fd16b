"""`compare`, `check` and `sweep` as the library offers them: with `report=`, a page to write."""

from collections.abc import Callable
from typing import Any, TypeVar

from qceptron.analysis import checking, sweeping
from qceptron.comparison import comparing
from qceptron.comparison.result import Comparison
from qceptron.data.folders import input_files
from qceptron.output_files import MODEL, REPORT, TRACE, PathLike, check_outputs

Result = TypeVar("Result", Comparison, checking.Check, sweeping.Sweep)


def _with_report(job: Callable[..., Result]) -> Callable[..., Result]:
    def run(data: Any, y: Any = None, *, report: PathLike | None = None, **options: Any) -> Result:
        outputs = [(report, REPORT), (options.get("trace"), TRACE), (options.get("output"), MODEL)]
        check_outputs(outputs, [*input_files(data, options.get("test")), options.get("model")])
        result = job(data, y, **options)
        if report is not None:
            from qceptron.report.page import write_report  # slow to import

            write_report(result, report)
        return result

    run.__name__, run.__qualname__, run.__doc__ = job.__name__, job.__name__, job.__doc__
    return run


compare = _with_report(comparing.compare)
check = _with_report(checking.check)
sweep = _with_report(sweeping.sweep)

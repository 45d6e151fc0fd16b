"""Train a fixed-point perceptron, and prove that a board runs it right.

The functions here load on first use, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from qceptron.errors import DeviceError, InputError, QceptronError
from qceptron_core import __version__

if TYPE_CHECKING:
    from qceptron.analysis.checking import Check as Check
    from qceptron.analysis.sweeping import Sweep as Sweep
    from qceptron.board.flashing import flash as flash
    from qceptron.board.pulling import pull as pull
    from qceptron.board.recording import record as record
    from qceptron.board.timing import bench as bench
    from qceptron.comparison.result import Comparison as Comparison
    from qceptron.demonstration.lessons import Demo as Demo
    from qceptron.demonstration.lessons import demo as demo
    from qceptron.exporting.header import export as export
    from qceptron.learning.estimators import PerceptronClassifier as PerceptronClassifier
    from qceptron.learning.estimators import PerceptronRegressor as PerceptronRegressor
    from qceptron.learning.importing import from_sklearn as from_sklearn
    from qceptron.learning.prediction import Prediction as Prediction
    from qceptron.learning.prediction import predict as predict
    from qceptron.learning.training import Training as Training
    from qceptron.learning.training import train as train
    from qceptron.model.description import describe as describe
    from qceptron.model.files import load_model as load_model
    from qceptron.model.files import save_model as save_model
    from qceptron.board_report import doctor as doctor
    from qceptron.jobs import check as check
    from qceptron.jobs import compare as compare
    from qceptron.jobs import sweep as sweep
    from qceptron.report.page import write_report as write_report

_NAMES = {
    "analysis.checking": ["Check"],
    "analysis.sweeping": ["Sweep"],
    "board.flashing": ["flash"],
    "board.pulling": ["pull"],
    "board.recording": ["record"],
    "board.timing": ["bench"],
    "comparison.result": ["Comparison"],
    "demonstration.lessons": ["Demo", "demo"],
    "exporting.header": ["export"],
    "learning.estimators": ["PerceptronClassifier", "PerceptronRegressor"],
    "learning.importing": ["from_sklearn"],
    "learning.prediction": ["Prediction", "predict"],
    "learning.training": ["Training", "train"],
    "model.description": ["describe"],
    "model.files": ["load_model", "save_model"],
    "board_report": ["doctor"],
    "jobs": ["check", "compare", "sweep"],
    "report.page": ["write_report"],
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = ["DeviceError", "InputError", "QceptronError", "__version__"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'qceptron' has no attribute {name!r}")
    return getattr(import_module(f"qceptron.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*__all__, *_HOMES])

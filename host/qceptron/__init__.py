"""Train a fixed-point perceptron, and prove that a board runs it right.

Start with `train`, `compare` and `Perceptron`. Each name is imported on first use, so that the
command line starts quickly.
"""

from importlib.util import find_spec

import lazy_loader

_load, _, __all__ = lazy_loader.attach_stub(__name__, __file__)
_LACKING = () if find_spec("sklearn") else ("PerceptronClassifier", "PerceptronRegressor")
__all__ = [name for name in __all__ if name not in _LACKING]  # so that `import *` and `help` work


def __getattr__(name: str) -> object:
    if name in _LACKING:
        raise ImportError(f"{name} needs scikit-learn: install qceptron with its [sklearn] extra")
    return _load(name)


def __dir__() -> list[str]:
    return __all__

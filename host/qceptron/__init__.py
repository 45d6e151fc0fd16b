"""Train a fixed-point perceptron, and prove that a board runs it right.

Start with `train`, `compare` and `Perceptron`. The public names are listed in __init__.pyi. Each is
imported on first use, so that the command line starts quickly.
"""

from importlib.util import find_spec

import lazy_loader

__getattr__, _, __all__ = lazy_loader.attach_stub(__name__, __file__)
if not find_spec("sklearn"):  # so that `import *` and `help` work without that extra
    __all__ = [
        name for name in __all__ if name not in ("PerceptronClassifier", "PerceptronRegressor")
    ]


def __dir__() -> list[str]:
    return __all__

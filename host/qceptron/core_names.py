"""What `qceptron` passes on from the core, since its stub can name only its own modules."""

from qceptron_core import UNSURE, Perceptron, __version__
from qceptron_core.delay_line import DelayLine
from qceptron_core.window import Window

__all__ = ["UNSURE", "DelayLine", "Perceptron", "Window", "__version__"]

"""A fixed-point perceptron: one source for CPython and MicroPython, with no I/O."""

from qceptron_core.answers.classes import UNSURE
from qceptron_core.perceptron import Perceptron

__all__ = ("UNSURE", "Perceptron")
__version__ = "0.3.0"

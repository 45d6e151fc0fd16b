"""The sizes beyond which a file is refused."""

from qceptron.errors import InputError

MAX_INPUTS = 1024
MAX_OUTPUTS = 64
MAX_LINE_CHARS = 65_536


class LimitError(InputError):
    """The data is too large in a way that reading further cannot mend."""

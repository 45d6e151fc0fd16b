"""Makes the layers that tell kernels and rules where to work. layout.py describes their words."""

from array import array

from qceptron_core.building.settings import ACTIVATIONS, FormatError, bits_to_count, hidden_bits
from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from qceptron_core.hints import Settings, Spans, Words

_WORD_LIMIT = const(536870911)
_SPAN = const(1)
_MULTIPLIER = const(3)
_SHIFT = const(4)
_SCALER_WORDS = const(5)

_COLUMNS = const(0)
_TABLE = const(1)
_SCALED = const(2)
_CLIPS = const(3)
_ROWS = const(4)
_WIDTH = const(5)
_INPUTS = const(6)
_WEIGHTS = const(7)
_TERM_STRIDE = const(8)
_ROW_STRIDE = const(9)
_WEIGHT_SHIFT = const(10)
_PRODUCT_SHIFT = const(11)
_NETS = const(12)
_ERRORS = const(13)
_MINUS = const(14)
_ERROR_SHIFT = const(15)
_GATE = const(16)
_FIXED_TERMS = const(17)
_GAIN_LIMIT = const(18)
_TICK = const(19)
_SOURCE = const(20)
_JOB = const(21)
_LAYER_WORDS = const(22)

_TARGETS = const(22)
_INDEPENDENT = const(23)
_SCORE_FRAC = const(24)
_ERROR_FRAC = const(25)
_GAIN_FRAC = const(26)
_ENERGY = const(27)
_ENERGY_FRAC = const(28)
_TARGET_TABLE = const(29)
_ACTIVATION = const(30)
_HEAD_WORDS = const(32)

_FORWARD = const(1)
_UPDATE = const(2)


class Layers:
    """Each is set to run forward. `first` scales the row; with no hidden layer it is `last` too."""

    def __init__(self, settings: "Settings", spans: "Spans") -> None:
        self.settings = settings
        at = self.at = {name: span[0] for name, span in spans.items()}
        units, outputs = settings["hidden"], settings["outputs"]
        weights, nets = ("hidden_weights", "hidden_nets") if units else ("weights", "nets")
        shape = units or outputs, settings["inputs"] + 1
        first = _dots(shape, at["inputs"], at[weights], at[nets], settings["input_bits"])
        _scale(first, spans["clips"][1] - at["clips"], at["row"], at["table"], at["clips"])
        first[_TICK] = 1
        self.first = self.last = first
        if units:
            self._add_output_layer()
        self.last[_ERRORS], self.last[_FIXED_TERMS] = at["errors"], 1 - settings["bias"]

    def _add_output_layer(self) -> None:
        """The kernels do all of a hidden layer's work.

        The rectifier is their scaler, clipping at zero, and backpropagation is their dot product,
        run down the columns of the output weights.
        """
        settings, at, first = self.settings, self.at, self.first
        units, outputs = settings["hidden"], settings["outputs"]
        bits, clips = hidden_bits(settings), at["rectifier"] + units * _SCALER_WORDS
        self.last = _dots((outputs, units + 1), at["hidden"], at["weights"], at["nets"], bits)
        _scale(self.last, units, at["hidden_nets"], at["rectifier"], clips)
        bits = 18 if settings["regress"] else 16
        back = self.back = _dots(
            (units, outputs), at["errors"], at["weights"] + 1, at["blame"], bits
        )
        back[_TERM_STRIDE], back[_ROW_STRIDE] = units + 1, 1
        if self._surplus(first) < 0 or not 0 <= self._surplus(back) <= 20:
            raise FormatError("this number format has the wrong weight_frac for a hidden layer")
        first[_ERRORS], first[_ERROR_SHIFT] = at["blame"], self._surplus(back)
        first[_GATE] = at["hidden"] + 1

    def _surplus(self, layer: "Words") -> int:
        """The fraction bits that its dot products have beyond its inputs."""
        return int(self.settings["word_frac"] - layer[_WEIGHT_SHIFT] - layer[_PRODUCT_SHIFT])

    def fill_rectifier(self, arena: "Words") -> None:
        surplus, limit = self._surplus(self.first), (1 << hidden_bits(self.settings) - 1) - 1
        for entry in range(self.last[_TABLE], self.last[_CLIPS], _SCALER_WORDS):
            arena[entry + _SPAN] = min(limit << surplus, _WORD_LIMIT)
            arena[entry + _MULTIPLIER], arena[entry + _SHIFT] = 2, surplus

    def energy(self) -> "array[int]":
        """|x|^2 over the inputs whose weights learn: their dot product with themselves."""
        settings = self.settings
        start, width = self.at["inputs"] + 1 - settings["bias"], settings["inputs"]
        layer = _dots((1, width + settings["bias"]), start, start, self.at["energy"], 1)
        layer[_PRODUCT_SHIFT] = 2 * settings["input_frac"] - settings["energy_frac"]
        return layer

    def reading(self) -> "array[int]":
        """`first` for a prediction: it scales no targets, and uses the weights that decide."""
        if not self.settings["regress"] and "means" not in self.at:
            return self.first
        layer = array("i", self.first)
        layer[_COLUMNS] = self.settings["inputs"]
        layer[_WEIGHTS] = self.at.get("means", layer[_WEIGHTS])
        return layer

    def whole_step(self) -> "array[int]":
        """`first`, with the kernel taking target - net input as the error."""
        layer, settings = with_job(self.first, _FORWARD | _UPDATE), self.settings
        layer[_ERRORS], layer[_MINUS] = self.head()[_TARGETS], layer[_NETS]
        layer[_ERROR_SHIFT] = settings["score_frac"] - settings["error_frac"]
        return layer

    def head(self) -> "array[int]":
        """`last`, set to update, and what a rule needs to know."""
        settings, at, inputs = self.settings, self.at, self.settings["inputs"]
        head = self.last + array("i", [0] * (_HEAD_WORDS - _LAYER_WORDS))
        head[_JOB] = _UPDATE
        head[_TARGETS] = (at["inputs"] + 1 if settings["regress"] else at["row"]) + inputs
        head[_INDEPENDENT] = settings["independent"]
        head[_SCORE_FRAC], head[_ERROR_FRAC] = settings["score_frac"], settings["error_frac"]
        head[_GAIN_FRAC] = settings["word_frac"] - settings["input_frac"]
        head[_ENERGY], head[_ENERGY_FRAC] = at.get("energy", 0), settings.get("energy_frac", 0)
        head[_TARGET_TABLE] = at["table"] + inputs * _SCALER_WORDS
        head[_ACTIVATION] = ACTIVATIONS.index(settings["activation"])
        return head


def with_job(layer: "array[int]", job: int) -> "array[int]":
    layer = array("i", layer)
    layer[_JOB] = job
    return layer


def _dots(
    shape: "tuple[int, int]", inputs: int, weights: int, nets: int, input_bits: int
) -> "array[int]":
    """A layer of dot products, shifted just enough that each stays within ±2^29."""
    layer = array("i", [0] * _LAYER_WORDS)
    layer[_ROWS], layer[_WIDTH] = shape
    layer[_INPUTS], layer[_WEIGHTS], layer[_NETS] = inputs, weights, nets
    layer[_TERM_STRIDE], layer[_ROW_STRIDE] = 1, shape[1]
    layer[_WEIGHT_SHIFT], layer[_PRODUCT_SHIFT] = input_bits - 1, bits_to_count(shape[1])
    layer[_GAIN_LIMIT], layer[_JOB] = 1 << (30 - input_bits), _FORWARD
    return layer


def _scale(layer: "array[int]", columns: int, source: int, table: int, clips: int) -> None:
    """Have the layer scale its own inputs. They follow the bias input, which is constant."""
    layer[_COLUMNS], layer[_SOURCE], layer[_TABLE], layer[_CLIPS] = columns, source, table, clips
    layer[_SCALED] = layer[_INPUTS] + 1

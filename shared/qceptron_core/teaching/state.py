"""The buffers and numbers that a lesson works on."""

from qceptron_core.hints import Callable, Words
from qceptron_core.integers import Record
from qceptron_core.network import Network


class Lesson(Record):
    network: Network
    table: Words  # the inputs' scaling
    row: Words  # the sample's readings, and then its class
    inputs: int
    classes: int  # 1 for a model with several targets
    input_bits: int
    input_frac: int
    word_frac: int

    # The rehearsal memory and the profile, which layout.py describes.
    turn: Words
    used: Words
    rows: Words
    capacity: int  # rows for each class
    status: Words
    floors: Words
    parts: Words
    part_words: int
    held: bytearray  # for each class: its run of far samples, and its tally of them

    probe: Words  # the sample or row that is being measured
    cost: Words  # the least that a search has found

    # What judging.py needs.
    alarm: Words
    persistence: int
    follow: int  # how many standard deviations a drift may reach
    drift: Words  # for each input, as a mean is
    clipped_probe: int  # an input that was clipped gives at least this
    logit: int

    # The output weights, and how many there are in a row.
    weights: Words
    row_words: int
    # The weights that the inputs meet, which must follow a change of scaling.
    first_weights: Words
    first_length: int
    forgotten_bias: int
    woken_bias: int
    # The shift of a new class's learning rate, which is then near 1 / (2 sqrt(terms)).
    young_shift: int
    # Whether class means can set the weights, and how often those are then halved.
    uses_means: int
    gentleness: int
    apart_gentleness: int

    # The network's functions. Thumb code finds them at the address `code`.
    learn: "Callable[[Network, int], bool]"
    predict: "Callable[[Network], int]"
    code: int
    # The functions that Python calls, or their native twins.
    teach: "Callable[[Lesson], bool]"
    novelty_of: "Callable[[Lesson, Words], int]"
    judge: "Callable[[Lesson, int], int]"
    survey: "Callable[[Lesson], None]"
    recall: "Callable[[Lesson], None]"

    is_whole: object  # true if all of a lesson is native code, which nothing can interrupt
    # The arrays that those views are of.
    made_from: "tuple[object, object]"

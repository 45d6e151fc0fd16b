"""Where each number lives.

A model keeps its numbers in one array('i'), the arena: the header below, then spans that
build.py lays out. A layer is a second, small array that tells a kernel which spans to work on.
Only layers hold offsets and counts, and only the core makes layers, so no value in the arena
can steer a kernel out of bounds.

A board never imports this file, since each name would cost it RAM. Its modules repeat the
constants that they need as `_NAME = const(...)`, which the compiler inlines for nothing.
A test keeps the copies equal to these. An exported C header takes its constants from here too.
"""

READING_LIMIT = 536870912
WORD_LIMIT = 536870911
ERROR_LIMIT = 131071
TARGET_LIMIT = 268435455
RATE_LIMIT = 4095
INTERVAL_LIMIT = 16777216
DITHER_STEP = 331804471
CHECKSUM_PRIME = 16777213

# The exponential, and other numbers with 14 fraction bits.
UNITY = 16384
LOG2_E = 23637
FAR = 11
# log2(1 + f) - f is near f (1 - f) (BEND_0 - f (BEND_1 - f BEND_2)).
BEND_0 = 7177
BEND_1 = 3878
BEND_2 = 1316

# The watch for a changed world, and the averaged perceptron's longest shift.
RESTART_INTERVAL = 1024
COUNTED_IN_A_RUN = 8
LONG_RUN = 31
MOST_EXCUSED = 1023
LABEL_PRIME = 16381
LONGEST_AVERAGE = 11

# The arena's header.
INTERVAL = 0  # steps in one period of the schedule
PHASE = 1  # steps since the period began
RATE = 2  # gain = error * RATE >> RATE_SHIFT
RATE_SHIFT = 3
DITHER = 4  # state of the generator that rounds gains
SATURATED = 5
HALVINGS = 6  # periods left that end by halving the rate
STEPS_LOW = 7  # steps in finished periods: the low 24 bits, then the rest
STEPS_HIGH = 8
MARGIN = 9  # a right answer with less lead than this still learns
REJECT = 10  # an answer with less lead than this is unsure
DAMPING = 11  # added to the sample's energy by nlms
RESTART = 12  # halvings to undo when the misses jump; 0 never restarts
RECENT_MISS = 13  # running means of a step's largest error, with 24 fraction bits
USUAL_MISS = 14
RUN = 15  # latest label << 15 | steps excused << 5 | the length of its run
HEADER_WORDS = 16

# A column's entry in a scaler table.
LOW = 0
SPAN = 1
MIDDLE = 2
MULTIPLIER = 3
SHIFT = 4
SCALER_WORDS = 5

# A layer's JOB is either or both of these.
FORWARD = 1
UPDATE = 2

# A layer. FORWARD scales COLUMNS values from SOURCE, then takes ROWS dot products of WIDTH terms.
COLUMNS = 0
TABLE = 1
SCALED = 2
CLIPS = 3
ROWS = 4
WIDTH = 5
INPUTS = 6
WEIGHTS = 7
TERM_STRIDE = 8
ROW_STRIDE = 9
WEIGHT_SHIFT = 10
PRODUCT_SHIFT = 11
NETS = 12
# UPDATE takes a row's error as (ERRORS - MINUS) >> ERROR_SHIFT, or as 0 where GATE is 0.
# An offset of 0 leaves MINUS or GATE out.
ERRORS = 13
MINUS = 14
ERROR_SHIFT = 15
GATE = 16
FIXED_TERMS = 17  # 1 keeps the bias as it is
GAIN_LIMIT = 18
TICK = 19  # 1 counts the update as a step
SOURCE = 20
JOB = 21
LAYER_WORDS = 22

# The head, which rules and answers are given, is the output layer followed by these.
TARGETS = 22  # where the labels are, or a regression's scaled targets
INDEPENDENT = 23  # 1 if each output has a target of its own; 0 if they compete for one
SCORE_FRAC = 24  # fraction bits
ERROR_FRAC = 25
GAIN_FRAC = 26
ENERGY = 27  # where |x|^2 is, for a rule that needs it
ENERGY_FRAC = 28
TARGET_TABLE = 29  # where a regression's targets start in the scaler table
ACTIVATION = 30  # its position in settings.ACTIVATIONS
OUTPUT = 31  # which of several independent outputs to answer for
HEAD_WORDS = 32

# The last word of a remembered row is (its weight - 1) << CLASS_BITS | its class.
CLASS_BITS = 8
HEAVIEST = 255
BLEND_WEIGHT = 4  # of a row that stands for training rows

# A classifier's profile: these words, a floor per input, and then a part for each class. It counts
# in the steps of a probe. Variances and their floors have 4 fraction bits, and means have 16.
OWN_SCALING = 0  # 1 while `teach` sets the scaling; APART if the classes also lie far apart
APART = 2
TAUGHT_STEPS = 1  # the low 24 bits of `steps`, but for those that `learn` has taken since
FLOORS = 2
# A class's part: these words, a mean per input, and then a variance per input.
COUNT = 0  # samples in the means and variances, up to MOST_COUNTED
AGE = 1  # lessons. From GROWN on, only the low three bits count.
USUAL = 2  # the mean of its samples' distances, and their mean deviation, with 16 fraction bits
SCATTER = 3
REACH = 4  # a distance that its limit is never below
MEANS = 5
MOST_COUNTED = 4096
STATE_WIDTH = 512  # a state's samples lie up to this much farther out than its mean
GROWN = 2048
LONGEST_GLITCH = 8  # in lessons
MEAN_LIMIT = 134217728
FARTHEST = 65536  # a distance has 8 fraction bits

# The work of a lesson or of `novelty`: two words, and then the probe.
INPUT_BITS = 0
LEAST_COST = 1
PROBE = 2

# A window's words: this header, an entry per axis, then a ring of LENGTH readings per axis.
AXES = 0
LENGTH = 1
HOP = 2
NEXT = 3  # the place in each ring of the oldest reading, which the next one replaces
WAIT = 4  # readings until a window ends
CLIPPED = 5
RING = 6  # where the first ring starts
BIAS = 7  # added to each reading in a ring, so that none is negative
PER_AXIS = 8  # features
TOTAL = 9  # the sum of the ring that was described last
WINDOW_WORDS = 10
AXIS_WORDS = 3  # the lowest reading, the span up to the highest, and a right shift

# The plan of a window's bands: this header, a quarter wave of sines with 15 fraction bits, and then
# for each reading its Hann weight << 12 | its place in the FFT's buffer.
SIZE_BITS = 0
BANDS = 1
LOG_OFFSET = 2
TAPER = 3  # where the readings' entries start
SINES = 4

"""The limits of the numbers, and the places of the words that a model file holds."""

# No intermediate value leaves ±2^30, beyond which a 32-bit board would allocate it.
READING_LIMIT = 1 << 29
WORD_LIMIT = (1 << 29) - 1
ERROR_LIMIT = (1 << 17) - 1
TARGET_LIMIT = (1 << 28) - 1
RATE_LIMIT = 4095
INTERVAL_LIMIT = 1 << 24
# 1.0 as a probability, as a curve's output, and as most rules' error.
UNITY = 1 << 14

# The words of a model's header.
INTERVAL = 0  # steps in one period of the schedule
PHASE = 1  # steps since the period began
RATE = 2  # gain = (error * RATE) >> RATE_SHIFT
RATE_SHIFT = 3
DITHER = 4  # the state of the generator that rounds at random
SATURATED = 5
HALVINGS = 6  # periods left that end by halving the learning rate
STEPS_LOW = 7  # steps in finished periods: the low 24 bits, then the rest
STEPS_HIGH = 8
MARGIN = 9  # a right answer with less lead than this still learns
REJECT = 10  # an answer with less lead than this is unsure
DAMPING = 11  # added to the sample's energy by nlms
RESTART = 12  # halvings to undo when the misses jump; 0 never restarts
RECENT_MISS = 13  # running means of a step's largest error, with 24 fraction bits
USUAL_MISS = 14
RUN = 15  # (latest label << 15) | (steps excused << 5) | the length of its run
HEADER_WORDS = 16
STEPS_MASK = (1 << 24) - 1

# The words of a column's entry in the scaling table.
LOW = 0
SPAN = 1
MIDDLE = 2  # the centre, less LOW
MULTIPLIER = 3
SHIFT = 4  # one less than the shift, as the last bit is rounded
SCALER_WORDS = 5

# The rehearsal memory is a word that says whose turn it is, a count of rows in use for each class,
# and then each class's rows. A row is readings and a tag: ((samples - 1) << CLASS_BITS) | class.
CLASS_BITS = 8
CLASS_MASK = (1 << CLASS_BITS) - 1
HEAVIEST = 255  # the most samples that a row counts
BLEND_WEIGHT = 4  # the samples that a made-up row counts

# The profile is two words of status, the least variance of each input, and a part for each class.
OWN_SCALING = 0  # one of the three phases below
TAUGHT_STEPS = 1  # the low 24 bits of `steps`, but for those that `learn` has taken since
FLOORS = 2

SCALING_GIVEN = 0  # lessons leave the scaling alone
SCALING_FOUND = 1  # lessons fit it to the profile
APART = 2  # they do, and the classes lie so far apart that their means set the weights

# The words of a class's part. A mean per input follows them, and then a variance per input. They
# describe probes, which are scaled inputs of 12 bits. Means have 16 fraction bits, and variances 4.
COUNT = 0  # samples in the means and variances, up to MOST_COUNTED
AGE = 1  # lessons. From GROWN on, only the low three bits count.
USUAL = 2  # the mean of its samples' distances, and their mean deviation, with 16 fraction bits
SCATTER = 3
REACH = 4  # a distance that its limit is never below
MEANS = 5

MOST_COUNTED = 4096
MEAN_LIMIT = 1 << 27
FARTHEST = 1 << 16  # 16 standard deviations, squared, as a distance has 8 fraction bits
STATE_WIDTH = 512  # a state's samples lie up to this much farther out than its mean
LONGEST_GLITCH = 8  # in lessons

# A class is new up to this age, then young, and then grown.
NEW = 8
GROWN = 2048
SURVEY_EVERY = 8  # lessons between two looks at all classes, once a class is no longer new

NOVEL = 100  # a sample with a higher novelty is unlike all that was learned
USUAL_PERSISTENCE = 5  # for a model that was given none
# The words of an alarm's state, which no file holds.
TALLY, RINGING = 0, 1
# What teaching/judging.py can be asked.
ALARM, BLAME, CONFIDENCE = 0, 1, 2

"""What frames mean. docs/reference/formats.md gives each payload."""

PROTOCOL = 2
# The agent keeps this many replies, so the host may be no further ahead than that.
KEPT_REPLIES = 4
ROWS_PER_FRAME = 6
# A row of PUSH carries several readings, in about this many words of the device's RAM.
PUSHED_WORDS = 32
# Bytes travel three to a number.
BYTES_PER_FRAME = 39
# In place of a row's checksum: its call raised. The answer is the size of a blob that says what.
RAISED = 16777216

# From the host
HELLO = 1
LEARN = 2
PREDICT = 3
PART = 4
BEGIN = 5
WRITE = 6
READ = 7
SET_MODEL = 8
SET_COLUMNS = 9
GET_MODEL = 10
GET_WORDS = 11
GET_STORED = 12
STORE = 13
BENCH = 14
QUIT = 15
TEACH = 16
CHECK_WRAPPER = 17
SELF_TESTS = 18
PUSH = 19
GET_FEATURES = 20
NOVELTY = 21
JUDGE = 22

# From the agent
GREETING = 64
DONE = 65
EARLY = 66
NO_SESSION = 67
REFUSED = 68
NO_MEMORY = 69

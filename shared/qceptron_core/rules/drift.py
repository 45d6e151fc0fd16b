"""Runs a finished schedule again, quickly, when the model starts to miss much more than usual.

A learning rate low enough for the best accuracy would take far too long to follow an abrupt change.
"""

from qceptron_core.layout import (
    HALVINGS,
    INTERVAL,
    RATE_SHIFT,
    RECENT_MISS,
    RESTART,
    RUN,
    USUAL_MISS,
)
from qceptron_core.network import Network
from qceptron_core.rules.schedule import end_period

RESTART_INTERVAL = 1024
# So few steps of one run cannot lift the recent miss by the 1/32 that a restart needs.
COUNTED_IN_A_RUN = 8
LONG_RUN = 31
MOST_EXCUSED = 1023
LABEL_PRIME = 16381  # several labels fold into 14 bits


def watch(network: Network) -> None:
    """Restart the learning rate if the recent miss has risen well above the usual one."""
    header, output = network.header, network.output
    if not header[RESTART]:
        return
    usual = header[USUAL_MISS]
    miss = usual
    if counts(network):
        miss = 0
        for row in range(output.rows):
            miss = max(miss, abs(output.errors[row]))
        miss <<= 10
    recent = header[RECENT_MISS]
    recent += (miss - recent) >> 8
    usual += (miss - usual) >> 12
    if header[HALVINGS]:
        usual = recent
    elif recent > usual + (usual >> 2) + (1 << 19):
        end_period(header)
        header[HALVINGS] = header[RESTART]
        header[RATE_SHIFT] -= header[RESTART]
        header[INTERVAL] = min(header[INTERVAL], RESTART_INTERVAL)
    header[RECENT_MISS] = recent
    header[USUAL_MISS] = usual


def counts(network: Network) -> bool:
    """Whether this step's miss can show a changed world. Any other counts as a usual one.

    A run of one label shows only that its class is hard, so just its first steps count. A long run
    also drags the model towards its class, so each of its steps excuses one of those that follow.
    """
    label = network.targets[0]
    for target in range(1, network.target_count):
        label = (label * 2 + network.targets[target]) % LABEL_PRIME
    word = network.header[RUN]
    excused = (word >> 5) & MOST_EXCUSED
    run = min((word & LONG_RUN) + 1, LONG_RUN) if (word >> 15) == label else 1
    excused = min(excused + 1, MOST_EXCUSED) if run == LONG_RUN else max(excused - 1, 0)
    network.header[RUN] = (label << 15) | (excused << 5) | run
    return run <= COUNTED_IN_A_RUN and excused == 0

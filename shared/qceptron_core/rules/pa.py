"""Passive-aggressive learning (PA-I): the least step that gains the margin, capped at the rate."""

from qceptron_core.layout import MARGIN, RATE, RATE_SHIFT, WORD_LIMIT
from qceptron_core.network import Network
from qceptron_core.rules.energy import find_energy, ratio
from qceptron_core.rules.rival import rival_of

WHOLE_RATE = 1 << 16


def find_errors(network: Network) -> None:
    nets, errors, rows = network.output.nets, network.output.errors, network.output.rows
    energy = find_energy(network)
    if network.independent:
        for row in range(rows):
            sign = 1 if network.targets[row] else -1
            errors[row] = sign * share_of_rate(network, sign * nets[row], energy)
        return
    for row in range(rows):
        errors[row] = 0
    right = network.targets[0]
    rival = rival_of(network.output, right)
    errors[right] = share_of_rate(network, nets[right] - nets[rival], energy)
    errors[rival] = -errors[right]


def share_of_rate(network: Network, lead: int, energy: int) -> int:
    """min(1, loss / (energy * rate)), with 16 fraction bits."""
    header = network.header
    loss = header[MARGIN] - max(lead, -WORD_LIMIT)
    if loss <= 0:
        return 0
    shift = network.gain_frac + network.energy_frac - network.score_frac + header[RATE_SHIFT]
    # Among several classes two rows share the step, so each takes half.
    share = ratio(loss, max(energy, 1), shift - 1 + network.independent)
    return min((share + (header[RATE] >> 1)) // header[RATE], WHOLE_RATE)

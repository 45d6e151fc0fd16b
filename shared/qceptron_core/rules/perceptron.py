"""The perceptron rule, and the margin perceptron, which also learns from narrow wins."""

from qceptron_core.layout import MARGIN, UNITY
from qceptron_core.network import Network
from qceptron_core.rules.rival import rival_of


def find_errors(network: Network) -> None:
    """Each error is -1, 0 or 1, with 14 fraction bits."""
    nets, errors, rows = network.output.nets, network.output.errors, network.output.rows
    margin = network.header[MARGIN]
    if network.independent:
        for row in range(rows):
            if network.targets[row]:
                errors[row] = UNITY if nets[row] < margin else 0
            else:
                # A net input of 0 gives 1, so it is a mistake here even with no margin.
                errors[row] = -UNITY if nets[row] == 0 or -nets[row] < margin else 0
        return
    for row in range(rows):
        errors[row] = 0
    right = network.targets[0]
    rival = rival_of(network.output, right)
    lead = nets[right] - nets[rival]
    if lead < margin or (lead == 0 and rival < right):
        errors[right] = UNITY
        errors[rival] = -UNITY

"""What the rules that play the right class against one other have in common."""

from qceptron_core.network import Layer


def rival_of(layer: Layer, right: int) -> int:
    """The row with the highest net input, but for `right`. A tie goes to the first."""
    best = 0 if right else 1
    for row in range(1, layer.rows):
        if layer.nets[row] > layer.nets[best] and row != right:
            best = row
    return best

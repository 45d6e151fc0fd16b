"""What only a board needs: the agent that talks to the host, and storage for the model."""

from qceptron_core.runtime import make_room

# Garbage from the core's import would scatter this package's modules all over a small heap.
make_room()

"""What only a board needs: the agent that talks to the host, and storage for the model."""

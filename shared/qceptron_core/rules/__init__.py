"""Learning rules. Each turns a step's net inputs and target into an error per output."""

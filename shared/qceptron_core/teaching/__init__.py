"""Learning in the field: lessons, novelty, new classes and trims."""

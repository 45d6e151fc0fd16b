"""Jobs on a real board: finding it, installing on it, and timing it."""

"""Far values: real events, glitches, and numbers that mean "no reading"."""

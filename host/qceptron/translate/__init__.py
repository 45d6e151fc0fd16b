"""Builds a board's copy of the core, and its C, from the one source."""

"""Answers before flashing: whether the rows can be learned, and in how few bits."""

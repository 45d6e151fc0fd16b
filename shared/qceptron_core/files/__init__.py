"""Bytes in and out: the model file, and the frames of the link."""

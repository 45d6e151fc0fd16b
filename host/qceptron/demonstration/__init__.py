"""Textbook examples, worked by hand and repeated on a device."""

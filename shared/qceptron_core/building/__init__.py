"""Puts a model together."""

"""Reads, runs, scores and describes a model."""

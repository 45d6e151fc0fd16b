"""Chooses native code and tests it. The host's translator writes all of that but thumb.py."""

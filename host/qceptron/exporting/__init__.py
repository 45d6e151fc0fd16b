"""A model as a C header, or as one Python file."""

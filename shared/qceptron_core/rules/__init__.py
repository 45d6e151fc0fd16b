"""Learning rules, each a `find_errors` that table.py lists, and what follows an update."""

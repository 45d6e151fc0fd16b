"""Learning rules. Each module's `find_errors` turns net inputs and targets into errors."""

"""From net inputs to classes, values and names."""

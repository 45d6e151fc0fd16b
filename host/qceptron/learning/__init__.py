"""Plans, trains and predicts."""

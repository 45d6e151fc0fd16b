"""`compare`: a device, the host and the float reference, step by step."""

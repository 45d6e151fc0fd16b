"""The float64 reference. It is written from the equations and shares no code with the core."""

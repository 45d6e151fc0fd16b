"""The byte pipe to a device, and the reliable exchange of frames over it."""

"""From raw readings to samples."""

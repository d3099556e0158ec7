"""Models that answer what a notice is."""

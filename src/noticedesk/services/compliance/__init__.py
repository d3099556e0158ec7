"""The audit, the guard's hits, spot checks and denylists."""

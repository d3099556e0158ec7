"""Keeping a desk running."""

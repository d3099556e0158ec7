"""Turning a real notice into one with the same layout and none of its names or numbers. Pure, given a seed."""

"""Whether a notice may lead to a letter at all: its sender and its scope."""

"""The outside world: files and folders."""

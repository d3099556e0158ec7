"""What a desk does. The commands and the pages are thin shells around these functions."""

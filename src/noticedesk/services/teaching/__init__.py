"""A desk's fixtures: making them, checking them, and learning from them."""

"""The values in an item, the model's answer about them, and the check of one against the other."""

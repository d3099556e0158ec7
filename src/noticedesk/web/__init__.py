"""The review pages. They are thin: every rule is in the services."""

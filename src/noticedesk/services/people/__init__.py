"""Accounts, and their roles at each desk."""

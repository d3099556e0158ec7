"""The registry of templates, and filling their blanks."""

"""The default model: it points at values that code has found, and never writes."""

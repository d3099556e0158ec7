"""What a desk does, joined from the core and the adapters."""

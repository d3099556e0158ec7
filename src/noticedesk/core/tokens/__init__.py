"""How values are written. Only whole tokens count, and only ASCII digits."""

"""How values are written. Only whole tokens count, and only ASCII digits; which token is the payment's is settled later."""

"""Whose a mail domain is."""

# Under a country's code, as in co.uk, these are no organisation's own.
_SHARED_NAMES = frozenset({"ac", "co", "com", "edu", "go", "gob", "gov", "ltd", "ne", "net", "or", "org", "plc"})


def organisation_of(domain: str) -> str:
    """pay.example for notify.pay.example, and pay.co.uk for notify.pay.co.uk."""
    labels = domain.split(".")
    kept = 3 if len(labels) > 2 and len(labels[-1]) == 2 and labels[-2] in _SHARED_NAMES else 2
    return ".".join(labels[-kept:])

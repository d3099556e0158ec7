"""From the bytes of a message to labelled cells, one item a payment."""

"""Turns a payment processor's notices into guarded letters to merchants."""

"""Events: JSON in the neutral format or in Stripe's. Only a file on its own is one, and never a part of a mail."""

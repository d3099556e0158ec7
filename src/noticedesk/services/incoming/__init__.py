"""From a message in the inbox to its cases."""

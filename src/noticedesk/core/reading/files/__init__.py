"""Files, attached or given alone. Each is known by its bytes, as names and declared types are often wrong.

The libraries are imported where they are used, so that plain mail does not wait for them.
"""

"""The API for programs. No route here approves, releases, sends or takes a recipient."""

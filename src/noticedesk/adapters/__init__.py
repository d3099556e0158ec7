"""The outside world: files, mail servers and Slack."""

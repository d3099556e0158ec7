"""What leaves the desk: letters, alerts and alarms."""

"""The rules of the job, pure: no files, network, clock or logging."""

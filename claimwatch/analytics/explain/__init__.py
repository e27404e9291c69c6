"""What happened in a stretch of time, against the weeks before it."""

"""Numbers from stored posts."""

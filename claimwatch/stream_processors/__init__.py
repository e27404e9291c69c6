"""The batch function, and the thin loops that feed it."""

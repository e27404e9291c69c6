"""Stance, claims and hate along a video. Needs the `video` extra."""

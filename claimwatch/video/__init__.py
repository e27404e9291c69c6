"""Stance, claims and hate along a video. Needs the `video` extra."""

import os

# Read as torch loads. Its threads otherwise spin while they wait for each other, which stalls the
# encoders as soon as another program wants a core.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

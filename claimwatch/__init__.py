"""A self-hosted monitor of climate misinformation on social media."""

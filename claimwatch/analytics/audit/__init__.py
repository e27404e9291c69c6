"""Blind reviews of a random sample, which correct the model's share."""

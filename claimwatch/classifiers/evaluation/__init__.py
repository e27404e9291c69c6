"""Scores on held-out rows: of claimwatch's models, and of baselines to set beside them."""

from claimwatch.classifiers.evaluation.run import evaluate

__all__ = ["evaluate"]

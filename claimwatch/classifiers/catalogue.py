"""The models that come with claimwatch, and what was measured of them."""

from claimwatch.classifiers.evaluation import Score


def published_scores(version: str) -> list[Score]:
    """The test scores of a model that comes with claimwatch. For any other, none."""
    return []

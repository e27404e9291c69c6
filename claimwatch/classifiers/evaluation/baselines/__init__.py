"""Simpler models to set beside claimwatch's. Only running them needs the baselines extra."""

from pathlib import Path

from claimwatch.classifiers.catalogue import Scorecard

TFIDF = "tfidf"
MEASURED = Path(__file__).with_name("measured")  # a baseline has no folder for its scores


def save(scorecard: Scorecard) -> None:
    scorecard.save(MEASURED / f"{scorecard.version}.json")


def saved() -> dict[str, Scorecard]:
    cards = (Scorecard.model_validate_json(path.read_bytes()) for path in MEASURED.glob("*.json"))
    return {card.version: card for card in cards}

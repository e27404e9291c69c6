"""Labels for any text. Nothing is stored."""

import asyncio
from functools import cache
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel, Field

from claimwatch.classifiers.classifier import Classifier, Labels

router = APIRouter(tags=["Classification"])

MOST_TEXTS, LONGEST_TEXT = 1000, 20_000
BATCHES_AT_ONCE = 4

_classifier = cache(Classifier)


class Batch(BaseModel):
    texts: list[Annotated[str, Field(max_length=LONGEST_TEXT)]] = Field(max_length=MOST_TEXTS)


class Turns:
    """One batch runs and a few wait, so that classifying never takes every thread of the page."""

    def __init__(self) -> None:
        self.places = asyncio.Semaphore(BATCHES_AT_ONCE)
        self.model = asyncio.Lock()


@router.post("/classify")
async def classify_texts(batch: Batch, request: Request) -> list[Labels]:
    """The labels of up to 1,000 texts, in order. The first call loads the model."""
    turns: Turns = request.app.state.turns
    if turns.places.locked():
        detail = f"{BATCHES_AT_ONCE} batches are already in hand. Try again shortly."
        raise HTTPException(HTTPStatus.TOO_MANY_REQUESTS, detail, {"Retry-After": "5"})
    async with turns.places, turns.model:
        model = request.app.state.model
        return await asyncio.to_thread(lambda: _classifier(model).classify(batch.texts))

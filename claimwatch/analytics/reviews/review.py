"""One reviewer's labels for one post: checked, saved, read back and withdrawn."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from typing import Any

from claimwatch.classifiers.taxonomy import CLAIMS, HATE_TARGETS, NO_CLAIM, STANCES
from claimwatch.errors import UserError
from claimwatch.store import reviews as stored
from claimwatch.store.connection import Store
from claimwatch.store.posts import Identity, short_lists

_CHOICES = {"claim": (NO_CLAIM, *CLAIMS), "stance": STANCES, "hate_target": HATE_TARGETS}


@dataclass(frozen=True, kw_only=True)
class Review:
    """None is "cannot tell" or "not asked". A claim implies `contrarian`, and a target `hate`."""

    contrarian: bool | None = None
    claim: str | None = None
    stance: str | None = None
    hate: bool | None = None
    hate_target: str | None = None

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in (None, *choices):
                raise UserError(f"A review's {name} must be one of: {', '.join(choices)}.")
        if self.claim:
            self._imply("contrarian", self.claim != NO_CLAIM, f"the claim {self.claim}")
        if self.hate_target:
            self._imply("hate", True, "a hate target")

    def _imply(self, name: str, value: bool, cause: str) -> None:
        if getattr(self, name) not in (None, value):
            raise UserError(f"A review with {cause} cannot have {name} {str(not value).lower()}.")
        object.__setattr__(self, name, value)

    @classmethod
    def of_row(cls, row: Mapping[str, Any]) -> "Review":
        return cls(**{name: None if row[name] == "" else row[name] for name in LABELS})

    def row(self) -> dict[str, Any]:
        return vars(self) | {name: getattr(self, name) or "" for name in _CHOICES}


LABELS = [field.name for field in fields(Review)]

_OF_POSTS = f"""
WITH %(keys)s AS wanted
SELECT platform, key, {", ".join(LABELS)} {stored.STANDING} AND audit = '' AND key IN wanted
    AND ({stored.VERSION}) IN (
        SELECT {stored.VERSION} FROM current_posts WHERE dataset = %(dataset)s AND key IN wanted
    )
"""


def save(store: Store, dataset: str, post: Identity, review: Review, reviewer: str = "") -> None:
    """Confirm or correct a post's labels. `post` is its platform ("" if unknown) and key."""
    _write(store, dataset, post, review.row(), reviewer)


def withdraw(store: Store, dataset: str, post: Identity, reviewer: str = "") -> None:
    """Take a review back, which returns its post to the queue."""
    _write(store, dataset, post, {"withdrawn": True}, reviewer)


def reviews_of(store: Store, dataset: str, posts: Collection[Identity]) -> dict[Identity, Review]:
    """The reviews that these posts have, outside audits."""
    found = {
        (row["platform"], row["key"]): Review.of_row(row)
        for keys in short_lists({key for _, key in posts})
        for row in store.rows(_OF_POSTS, dataset=dataset, keys=keys)
    }
    return {post: found[post] for post in posts if post in found}


def _write(store: Store, dataset: str, post: Identity, row: dict[str, Any], reviewer: str) -> None:
    if not (version := stored.current(store, dataset, post)):
        raise UserError(f"The dataset '{dataset}' has no such post. It may have been deleted.")
    stored.write(store, dataset, [row | version], reviewer)

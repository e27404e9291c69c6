"""The batch function, which every way of running claimwatch calls."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

from claimwatch.classifiers.classifier import Classifier, Labels
from claimwatch.classifiers.text import prepare
from claimwatch.records import Coverage, Event, Post, Removal
from claimwatch.store import coverage, posts, removals
from claimwatch.store.connection import Store
from claimwatch.stream_processors.terms import terms

_STORED = [field.name for field in fields(Labels) if field.name not in ("p_claim", "runners_up")]


@dataclass(frozen=True)
class Outcome:
    """What became of a batch's posts. Each is counted once."""

    stored: int  # new to the dataset
    duplicates: int  # already there, as this version or as another edit
    removed: int  # deleted before it came, or in the same batch


def process(events: Sequence[Event], dataset: str, store: Store, classifier: Classifier) -> Outcome:
    """Label and store what is new. All is on disk on return, and a repeat changes nothing."""
    removals.write(store, [event for event in events if isinstance(event, Removal)])
    arrived = [event for event in events if isinstance(event, Post)]
    removed = removals.removed_among(store, arrived)
    kept = [post for post in arrived if post not in removed]
    fresh, replaced = _unseen(kept, dataset, store)
    posts.write(store, dataset, label(fresh, classifier), replaced)
    # Last, so that no time is called covered before its posts are there.
    coverage.write(store, dataset, [event for event in events if isinstance(event, Coverage)])
    new = len(fresh) - len(replaced)
    return Outcome(new, len(kept) - new, len(arrived) - len(kept))


def unseen_texts(events: Sequence[Event], dataset: str, store: Store) -> list[str]:
    """Those that `process` may have to label."""
    arrived = [event for event in events if isinstance(event, Post)]
    return [post.text for post in _unseen(arrived, dataset, store)[0]]


def _unseen(
    arrived: Sequence[Post], dataset: str, store: Store
) -> tuple[list[Post], list[posts.StoredPost]]:
    """Each post that is new or a later edit, and the stored versions that those edits replace."""
    latest: dict[posts.Identity, Post] = {}
    for post in arrived:
        if post.revision > latest.setdefault((post.platform, post.key), post).revision:
            latest[post.platform, post.key] = post
    held = posts.find(store, dataset, latest)
    edited = {key: old for key, old in held.items() if latest[key].revision > old.revision}
    fresh = [post for key, post in latest.items() if key in edited or key not in held]
    return fresh, list(edited.values())


def label(fresh: Sequence[Post], classifier: Classifier) -> list[tuple[Post, dict[str, Any]]]:
    """Each post with the columns that are worked out from its text."""
    said = classifier.classify([post.text for post in fresh])
    return [
        (
            post,
            {name: vars(labels)[name] for name in _STORED} | {"terms": terms(prepare(post.text))},
        )
        for post, labels in zip(fresh, said, strict=True)
    ]

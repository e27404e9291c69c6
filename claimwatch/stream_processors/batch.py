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

    latest: dict[posts.Identity, Post] = {}
    for post in kept:
        if post.revision > latest.setdefault((post.platform, post.key), post).revision:
            latest[post.platform, post.key] = post
    held = posts.find(store, dataset, latest)
    edits = [key for key, old in held.items() if latest[key].revision > old.revision]
    new = [key for key in latest if key not in held]

    labelled = label([latest[key] for key in new + edits], classifier)
    posts.write(store, dataset, labelled, replaced=[held[key] for key in edits])
    # Last, so that no time is called covered before its posts are there.
    coverage.write(store, dataset, [event for event in events if isinstance(event, Coverage)])
    return Outcome(len(new), len(kept) - len(new), len(arrived) - len(kept))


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

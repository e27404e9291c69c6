"""Reviews and audits. They sit beside the posts, so new labels from a model leave them alone."""

from collections.abc import Collection, Mapping
from typing import Any

from claimwatch.store.connection import Store
from claimwatch.store.posts import Identity

# What ties a review to its post. An edit is a new text, which nobody has reviewed.
VERSION = "platform, key, revision"
STANDING = "FROM reviews FINAL WHERE dataset = %(dataset)s AND NOT withdrawn"

# The hash is read as text, since Arrow infers no integer of over 63 bits.
_CURRENT = f"""
SELECT {VERSION}, toString(wording_hash) AS wording_hash FROM current_posts
WHERE dataset = %(dataset)s AND platform = %(platform)s AND key = %(key)s
"""


def current(store: Store, dataset: str, post: Identity) -> dict[str, Any] | None:
    """What a review keeps of its post, unless that is unknown or has been removed."""
    return next(iter(store.rows(_CURRENT, dataset=dataset, platform=post[0], key=post[1])), None)


def write(
    store: Store, dataset: str, rows: Collection[Mapping[str, Any]], reviewer: str, audit: str = ""
) -> None:
    """Each row replaces any earlier review of its post, in the same audit or outside one."""
    shared = {"dataset": dataset, "audit": audit, "reviewer": reviewer}
    store.insert("reviews", [{**row, **shared} for row in rows])

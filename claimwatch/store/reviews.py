"""Reviews and audits. They sit beside the posts, so new labels from a model leave them alone."""

from collections.abc import Collection, Mapping
from typing import Any

from claimwatch.store.connection import Store
from claimwatch.store.posts import Identity, short_lists

# What ties a review to its post. An edit is a new text, which nobody has reviewed.
VERSION = "platform, key, revision"

_REVISIONS = """
SELECT key, revision FROM current_posts
WHERE dataset = %(dataset)s AND platform = %(platform)s AND key IN %(keys)s
"""


def revisions(store: Store, dataset: str, posts: Collection[Identity]) -> dict[Identity, int]:
    """The current version of each of these posts, unless it is unknown or has been removed."""
    return {
        (platform, row["key"]): row["revision"]
        for platform in {platform for platform, _ in posts}
        for keys in short_lists([key for on, key in posts if on == platform])
        for row in store.rows(_REVISIONS, dataset=dataset, platform=platform, keys=keys)
    }


def write(
    store: Store, dataset: str, rows: Collection[Mapping[str, Any]], reviewer: str, audit: str = ""
) -> None:
    """Each row replaces any earlier review of its post, in the same audit or outside one."""
    shared = {"dataset": dataset, "audit": audit, "reviewer": reviewer}
    store.insert("reviews", [{**row, **shared} for row in rows])

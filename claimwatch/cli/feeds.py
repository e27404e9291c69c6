"""The options of a live feed, and the loop that `watch` and `ingest` share."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, get_args

import typer

from claimwatch.cli import output
from claimwatch.cli.background import stop_on_signal
from claimwatch.records import Event

if TYPE_CHECKING:
    from claimwatch.ingest.feeds.feed import Feed

Network = Literal["bluesky", "mastodon", "x"]
NETWORKS: tuple[Network, ...] = get_args(Network)

Server = Annotated[
    str | None,
    typer.Option(
        metavar="HOST",
        help="A feed's server, such as mastodon.social. Bluesky and X have a default. Tokens go "
        "in CLAIMWATCH_MASTODON_TOKEN and CLAIMWATCH_X_TOKEN.",
    ),
]
Terms = Annotated[
    Path | None,
    typer.Option(
        envvar="CLAIMWATCH_TERMS",
        exists=True,
        dir_okay=False,
        metavar="FILE",
        help="A feed's search terms, one a line. The default is terms.txt in the data folder.",
    ),
]


def open_feed(network: Network, server: str | None = None, terms: Path | None = None) -> "Feed":
    """Check the settings and read the terms. Nothing connects yet."""
    from claimwatch.ingest.feeds import search_terms
    from claimwatch.ingest.feeds.settings import FeedSettings
    from claimwatch.settings import Settings

    path = terms or search_terms.editable_copy(Settings().home)
    wanted = search_terms.read(path)
    feed: Feed
    match network:  # each imports a client of its own
        case "bluesky":
            from claimwatch.ingest.feeds.bluesky import Bluesky

            feed = Bluesky(FeedSettings(), wanted, server)
        case "mastodon":
            from claimwatch.ingest.feeds.mastodon import Mastodon

            feed = Mastodon(FeedSettings(), wanted, server)
        case "x":
            from claimwatch.ingest.feeds.x import X

            feed = X(FeedSettings(), wanted, server)
    output.note(f"{network}: {len(wanted.terms)} search terms from {path}")
    return feed


def follow(feed: "Feed", dataset: str, deliver: Callable[[list[Event]], object]) -> None:
    """Hand batches to `deliver` until SIGINT or SIGTERM. Call it in the main thread.

    The cursor is saved after `deliver` returns, so it must return only once the events are safe.
    A batch that raises `StoreError` is offered again, and any other exception ends the run.
    """
    from claimwatch.ingest.feeds import cursors
    from claimwatch.ingest.feeds.following import Follower
    from claimwatch.ingest.feeds.settings import FeedSettings
    from claimwatch.settings import Settings

    seconds, stop = FeedSettings().feed_batch_seconds, threading.Event()
    with cursors.held(Settings().home, dataset, feed) as cursor_file, stop_on_signal(stop):
        Follower(feed, cursor_file, deliver, stop, output.note, seconds).run()

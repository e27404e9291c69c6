"""Where each feed is, and how it is read."""

import re
from urllib.parse import urlsplit

from pydantic import Field, SecretStr

from claimwatch.errors import UserError
from claimwatch.settings import Token, Variables


class FeedSettings(Variables):
    bluesky_url: str = "wss://jetstream.us-east.bsky.network"
    mastodon_url: str | None = None
    mastodon_token: Token | None = None
    mastodon_poll_seconds: float = Field(60, gt=0, le=3600)
    x_url: str = "https://api.x.com"
    x_token: Token | None = None
    x_operators: str = Field("-is:retweet", max_length=200)
    x_catch_up_hours: float = Field(1, ge=0, le=160)  # X's search reaches back seven days
    feed_silence_seconds: float = Field(30, gt=0, le=3600)
    feed_batch_seconds: float = Field(2, gt=0, le=3600)


def server_url(address: str, scheme: str, token: SecretStr | None = None) -> str:
    """A host or URL as a URL with no final slash. `scheme` is "http" or "ws"."""
    url = address if "://" in address else f"{scheme}s://{address}"
    try:
        parts = urlsplit(url)
        sound = parts.port != 0 and (parts.hostname or "").encode("idna")
    except ValueError:
        sound = False
    if not sound or parts.scheme not in (scheme, f"{scheme}s") or re.search(r"[@?#\s]", url):
        raise UserError(
            f"The server must be a host name or a {scheme}s:// URL, with no password or query."
        )
    if token and parts.scheme == scheme and parts.hostname not in ("localhost", "127.0.0.1", "::1"):
        raise UserError(f"A token is only sent to another machine over {scheme}s://.")
    return parts._replace(netloc=parts.netloc.lower()).geturl().rstrip("/")

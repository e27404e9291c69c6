"""Which rows are the same post: keys from platforms' ids, and digests where there are none."""

import hashlib
import math
import re
import unicodedata
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from decimal import Decimal

MAX_ID_LENGTH = 256

_MAX_REVISION = 2**16 - 1
_X_EPOCH = datetime(2010, 11, 4, 1, 42, 54, 657_000, UTC)
_LONG_NUMBER = re.compile(r"[0-9]{15,20}")
_SCIENTIFIC = re.compile(r"[0-9](?:[.,]([0-9]{1,20}))?[eE]\+?[0-9]{2}")
_DERIVED_KEY = re.compile(r"[0-9]{8}T[0-9]{6}-[0-9a-f]{24}")
_POST_URLS = {
    "x": re.compile(
        r"https?://(?:\w+\.)?(?:twitter|x)\.com/(\w+)/(?:web/)?status(?:es)?/([0-9]{1,20})"
    ),
    "bluesky": re.compile(r"https?://bsky\.app/profile/[^/]+/post/"),
    "mastodon": re.compile(r"https?://[^/]+/(?:@[^/]+|users/[^/]+/statuses)/[0-9]+$"),
}


def snowflake_time(post_id: str) -> datetime | None:
    """The time that an X id holds. Ids from before November 2010 hold none."""
    if not _LONG_NUMBER.fullmatch(post_id):
        return None
    return _X_EPOCH + timedelta(milliseconds=int(post_id) >> 22)


def version(post_id: str, history: Sequence[str]) -> tuple[str, int]:
    """The key and revision of one version of an X post, from the ids of its versions."""
    # Some replies list only the earlier versions, so the place is counted and not looked up.
    earlier = [other for other in history if other.zfill(20) < post_id.zfill(20)]
    return earlier[0] if earlier else post_id, min(len(earlier), _MAX_REVISION)


def revision_after(delay: timedelta) -> int:
    """Where edits are not numbered, their delay orders them. Its root fits a year in 16 bits."""
    return min(math.isqrt(100 * max(math.ceil(delay.total_seconds()), 0)), _MAX_REVISION)


def platform_named(name: str) -> str:
    return "x" if "twitter" in name.lower() else name.lower()[:40]


def x_id_in(url: str) -> str:
    """The id in the address of an X post, or "" for anything else."""
    return _authors_post(url, "")


def platform_of(post_id: str, url: str, created_at: datetime) -> str:
    """The platform of a row that does not name one, or "" if nothing shows it."""
    if not (post_id or url):
        return ""
    if post_id.startswith("at://"):
        return "bluesky"
    for platform, pattern in _POST_URLS.items():
        if url and pattern.match(url):
            return platform
    minted = snowflake_time(post_id)
    return "x" if minted and close_in_time(minted, created_at) else ""


def close_in_time(minted: datetime, written: datetime) -> bool:
    """Whether an id's time fits a row's, which may lack a clock or be in an unknown zone."""
    return abs(minted - written) <= timedelta(days=2)


def is_scientific(post_id: str) -> bool:
    """Whether a spreadsheet has turned the id into the likes of 1.25018E+18."""
    return bool(_SCIENTIFIC.fullmatch(post_id))


def looks_rounded(post_id: str) -> bool:
    """Whether a long id could have been through a float. A few sound ids look so by chance."""
    if len(post_id) < 17 or not _LONG_NUMBER.fullmatch(post_id):
        return False
    # A float keeps 17 digits at most. This spares most ids the slow test.
    return post_id[17:] in ("", "0", "00", "000") and Decimal(repr(float(post_id))) == int(post_id)


def recover(damaged_id: str, url: str, author: str) -> str:
    """The id in a post's own URL, or "" if the URL could be a link to some other post."""
    if not (found := _authors_post(url, author)):
        return ""
    rounded = Decimal(damaged_id.replace(",", "."))
    digits = min(max(len(rounded.normalize().as_tuple().digits), 3), 15)
    return found if abs(int(found) - rounded) <= rounded.scaleb(1 - digits) else ""


def id_in_url(url: str, author: str, created_at: datetime) -> str:
    """For a row with no id, its URL's, if that is the author's post of the same second."""
    found = _authors_post(url, author)
    minted = snowflake_time(found)
    if not minted or not close_in_time(minted, created_at):
        return ""
    # The row's zone may be unknown, but zones differ by quarters of an hour.
    return found if ((minted - created_at).total_seconds() + 1) % 900 <= 2 else ""


def _authors_post(url: str, author: str) -> str:
    found = _POST_URLS["x"].match(url)
    return found[2] if found and (not author or found[1].lower() in (author.lower(), "i")) else ""


def row_key(post_id: str, url: str, created_at: datetime, author: str, text: str) -> str:
    """The key of a row whose id, if it has one, may be a platform's or only a row number."""
    if post_id and (_LONG_NUMBER.fullmatch(post_id) or post_id.startswith("at://")):
        return post_id
    if post_id and x_id_in(url) == post_id:
        return post_id
    if _DERIVED_KEY.fullmatch(post_id):  # an export shows it as the id of a post that had none
        return post_id
    text = unicodedata.normalize("NFC", text)
    if post_id and not post_id.isdigit():
        return digest(post_id, author.lower(), text)
    second = created_at.isoformat()[:19].replace("-", "").replace(":", "")
    return f"{second}-{digest(post_id.lstrip('0'), second, author.lower(), text)}"


def digest(*parts: str) -> str:
    return hashlib.blake2b("\0".join(parts).encode(), digest_size=12).hexdigest()

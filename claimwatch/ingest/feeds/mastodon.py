"""Mastodon, by polling hashtag timelines: unlike its stream, they need no token and can resume."""

import time
from collections.abc import Generator, Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from http import HTTPStatus
from typing import Any

import mastodon as api

from claimwatch.errors import UserError
from claimwatch.ingest.feeds import feed
from claimwatch.ingest.feeds.feed import Backoff, Cursor, Dropped, Step, clock
from claimwatch.ingest.feeds.search_terms import SearchTerms
from claimwatch.ingest.feeds.settings import FeedSettings, server_url
from claimwatch.ingest.formats import mastodon
from claimwatch.records import Coverage, Post, Record, Removal, Skipped

_PAGE = 40
_IDS_A_LOOKUP = 20
_RECHECKS_A_POLL = 100
_MOST_RECHECKED = 20_000
_TAGS_A_MINUTE = 30  # with paging and rechecks, this stays under 300 requests in five minutes
_BACKOFF = Backoff(2, 300)
_EPOCH = datetime.fromtimestamp(0, UTC)
_BEFORE_ALL = "0"


class Mastodon:
    network = "mastodon"

    def __init__(self, settings: FeedSettings, terms: SearchTerms, server: str | None) -> None:
        if not (server := server or settings.mastodon_url):
            raise UserError("Name a Mastodon server, as in --server mastodon.social.")
        self.token = settings.mastodon_token
        self.url = server_url(server, "http", self.token)
        self._tags = terms.hashtags
        self._source = f"{self.network}:{terms.digest(self.url)}"
        self._pause = settings.mastodon_poll_seconds * max(1, len(self._tags) / _TAGS_A_MINUTE)
        self._can_recheck = True
        self._edits_seen: set[tuple[str, object]] = set()
        self._client = api.Mastodon(
            api_base_url=self.url,
            access_token=self.token.get_secret_value() if self.token else None,
            ratelimit_method="throw",  # "wait" would sleep without telling anyone
            request_timeout=settings.feed_silence_seconds,
            user_agent="claimwatch",
        )

    def read(self, cursor: Cursor | None) -> Iterator[Step]:
        try:
            yield from self._poll_forever(cursor)
        except api.MastodonRatelimitError:
            wait = (self._client.ratelimit_reset or 0) - time.time()
            raise Dropped("HTTP 429, the rate limit", _BACKOFF, asked_wait=wait) from None
        except api.MastodonError as error:
            status = _status(error)
            if status is None:
                raise Dropped(str(error.args[0]), _BACKOFF) from None
            if status >= 500 or status == HTTPStatus.REQUEST_TIMEOUT:
                raise Dropped(f"HTTP {status}", _BACKOFF) from None
            raise self._refusal(status, f"HTTP {status} {error.args[3] or ''}".strip()) from None

    def _refusal(self, status: int, reason: str) -> UserError:
        if status not in (401, 403, 422):
            cure = "Is it a Mastodon server?"
        elif self.token:
            cure = "Check that CLAIMWATCH_MASTODON_TOKEN is its token, with scope read:statuses."
        else:
            cure = "Set CLAIMWATCH_MASTODON_TOKEN, or choose a server with open timelines."
        return UserError(f"{self.url} refused to show a hashtag. {cure} It said: {reason}")

    def _poll_forever(self, saved: Cursor | None) -> Iterator[Step]:
        # A closed timeline can answer with an empty list, which would pass for a quiet day.
        if not self._client.timeline_is_available("hashtag", with_auth=bool(self.token)):
            raise self._refusal(HTTPStatus.FORBIDDEN, "hashtag timelines are closed")
        cursor = saved or Cursor(time=datetime.now(UTC))
        start = cursor.time
        newest = {tag: found for tag, found in cursor.newest.items() if tag in self._tags}
        cursor = replace(cursor, newest=newest)
        note = f"connected to {self.url}{f', resuming from {clock(start)}' if saved else ''}."
        while True:
            began = max(datetime.now(UTC), start)
            for tag in self._tags:
                cursor = yield from self._new_under(tag, cursor)
            cursor = replace(cursor, time=began)
            covered = Coverage(source=self._source, start=start, end=began, complete=True)
            yield Step([covered], cursor, note)
            note = ""
            if self._can_recheck:
                cursor = yield from self._recheck(cursor)
            time.sleep(self._pause)

    def _new_under(self, tag: str, cursor: Cursor) -> Generator[Step, None, Cursor]:
        """Page forward from the tag's last status. A tag with none starts at its latest page."""
        while True:
            after = cursor.newest.get(tag)
            page = _statuses(self._client.timeline_hashtag(tag, min_id=after, limit=_PAGE))
            last = max([*page, after or _BEFORE_ALL], key=_order)
            if last == after:
                return cursor
            held = set(cursor.to_recheck)
            records = [_observed(page[found], cursor.time) for found in page if found not in held]
            posts = [record for record in records if isinstance(record, Post)]
            if after is None and page:  # one page is not all that was posted in its time
                since = min([cursor.time, *(post.counted_at for post in posts)])
                now = max(datetime.now(UTC), since)
                records.append(Coverage(source=self._source, start=since, end=now, complete=False))
            ids = [*cursor.to_recheck, *(post.id for post in posts)]
            kept = set(sorted(ids, key=_order)[-_MOST_RECHECKED:])
            cursor = replace(
                cursor,
                newest=cursor.newest | {tag: last},
                to_recheck=[found for found in ids if found in kept],
            )
            yield Step(records, cursor)
            if after is None:
                return cursor

    def _recheck(self, cursor: Cursor) -> Generator[Step, None, Cursor]:
        """Timelines show neither deletions nor edits, so ask for stored statuses again, in turn."""
        due = cursor.to_recheck[:_RECHECKS_A_POLL]
        for first in range(0, len(due), _IDS_A_LOOKUP):
            ids = due[first : first + _IDS_A_LOOKUP]
            try:
                found = _statuses(self._client.statuses(list(ids)))
                gone = [each for each in ids if each not in found and self._is_gone(each)]
            except api.MastodonAPIError as error:
                if not 400 <= (_status(error) or 0) < 500:
                    raise
                self._can_recheck = False
                yield Step(note="this server cannot look up statuses, so deletions will be missed.")
                break
            edits = {(each, found[each].get("edited_at")) for each in found} - self._edits_seen
            edits = {(each, edited_at) for each, edited_at in edits if edited_at}
            self._edits_seen |= edits
            records = [_observed(found[each], _EPOCH) for each, _ in edits]
            records += [Removal(platform=self.network, kind="post", target=each) for each in gone]
            waiting = cursor.to_recheck[len(ids) :] + [each for each in ids if each not in gone]
            cursor = replace(cursor, to_recheck=waiting)
            yield Step(records, cursor)
        return cursor

    def _is_gone(self, status_id: str) -> bool:
        """A removal is for good, so it takes more than absence from a list."""
        try:
            self._client.status(status_id)
        except api.MastodonAPIError as error:
            if _status(error) in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
                return True
            raise
        return False


def _statuses(reply: object) -> dict[str, Any]:
    items = reply if isinstance(reply, list) else [None]
    found = {str(each["id"]): each for each in items if isinstance(each, dict) and each.get("id")}
    if items and not found:  # the client makes a list of anything, even of an object's keys
        raise Dropped("the reply is not a list of statuses", _BACKOFF)
    return found


def _observed(status: Any, reading_from: datetime) -> Record:
    """An id holds the millisecond at which the server received its status."""
    (post,) = mastodon.records(status)
    if not isinstance(post, Post):
        return post
    if status.get("visibility") in ("private", "direct"):
        return Skipped("not public")
    now = datetime.now(UTC)
    milliseconds = int(post.id) >> 16 if post.id.isdecimal() else 0
    seen = min(post.created_at, now)
    if seen.timestamp() * 1000 < milliseconds <= now.timestamp() * 1000:
        seen = _EPOCH + timedelta(milliseconds=milliseconds)
    if max(seen, reading_from) - post.created_at > feed.BACKDATED_AFTER:
        return feed.BACKDATED
    return replace(post, observed_at=seen)


def _order(status_id: str) -> tuple[int, str]:
    return len(status_id), status_id


def _status(error: api.MastodonError) -> int | None:
    return error.args[1] if len(error.args) > 3 and isinstance(error.args[1], int) else None

"""X, through its filtered stream. The stream has no cursor, so a search fills short holes."""

import json
from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from pydantic import SecretStr

from claimwatch.errors import UserError
from claimwatch.ingest.feeds import x_rules
from claimwatch.ingest.feeds.feed import Cursor, Dropped, Step, clock
from claimwatch.ingest.feeds.search_terms import SearchTerms
from claimwatch.ingest.feeds.settings import FeedSettings, server_url
from claimwatch.ingest.feeds.x_api import HTTP_BACKOFF, LIMIT_BACKOFF, NETWORK_BACKOFF, XApi
from claimwatch.ingest.formats import values, x_v2
from claimwatch.records import Coverage, Post, Record, Skipped

# X's specification names the same fields differently for these two.
_STREAM_FIELDS = {
    "tweet.fields": "author_id,created_at,edit_history_tweet_ids,entities,note_tweet,"
    "public_metrics,referenced_tweets",
    "expansions": "author_id",
    "user.fields": "username",
}
_SEARCH_FIELDS = {
    "post.fields": "created_at,entities,note_post,public_metrics",
    "expansions": "author_id,edit_history_post_ids,referenced_posts",
    "user.fields": "username",
    "max_results": 100,
}
# A search must end over ten seconds ago, and the stream runs some seconds behind the clock.
SEARCH_DELAY = timedelta(seconds=15)


class X:
    network = "x"

    def __init__(self, settings: FeedSettings, terms: SearchTerms, server: str | None) -> None:
        if settings.x_token is None:
            raise UserError("Set CLAIMWATCH_X_TOKEN to the bearer token of an X developer app.")
        self.token: SecretStr | None = settings.x_token
        self.url = server_url(server or settings.x_url, "http", self.token)
        self._api = XApi(self.url, settings.x_token, settings.feed_silence_seconds)
        self._queries = x_rules.queries(terms, settings.x_operators)
        self._source = f"{self.network}:{terms.digest(settings.x_operators.strip())}"
        self._silence = timedelta(seconds=settings.feed_silence_seconds)
        self._longest_hole = timedelta(hours=settings.x_catch_up_hours)
        self._rules: x_rules.Rules | None = None

    def read(self, cursor: Cursor | None) -> Iterator[Step]:
        if self._rules is None:
            try:
                self._rules = x_rules.reconcile(self._api, self._queries)
            except values.MISSHAPEN:
                raise Dropped("the list of rules is unreadable", HTTP_BACKOFF) from None
            if self._rules.others:
                yield Step(
                    note=f"the app has {self._rules.others} other stream rules. Their posts are "
                    "not stored, but X sends them and charges for them."
                )
        missed_from = cursor.time if cursor else None
        start = last = None
        for line in self._api.lines("/2/tweets/search/stream", _STREAM_FIELDS):
            now = datetime.now(UTC)
            if start is None or last is None:
                start = now
                yield Step(note=f"connected to {self.url}.")
            elif now - last > 2 * self._silence:  # the machine slept, or the store held reading up
                start, missed_from = now, missed_from or last
            records = self._records(line, self._rules) if line else []
            records.append(Coverage(source=self._source, start=start, end=now, complete=True))
            # The cursor stays before a hole until it is filled, so that a restart tries again.
            yield Step(records, None if missed_from else Cursor(time=now))
            last = now
            if missed_from and now - start >= SEARCH_DELAY:
                note = yield from self._fill(missed_from, start)
                yield Step(cursor=Cursor(time=now), note=note)
                missed_from, last = None, datetime.now(UTC)

    def _records(self, line: bytes, rules: x_rules.Rules) -> list[Record]:
        try:
            message = json.loads(line)
            if "data" not in message and message.keys() & {"errors", "title"}:
                backoff = LIMIT_BACKOFF if b"TooManyConnections" in line else NETWORK_BACKOFF
                raise Dropped(f"the server sent {line.decode(errors='replace')}", backoff)
            matched = message.get("matching_rules") or ()
            if matched and not any(
                rule["id"] in rules.ids or rule.get("tag") == x_rules.TAG for rule in matched
            ):
                return [Skipped("for the app's other rules")]
            return _observed(x_v2.records(message))
        except (*values.MISSHAPEN, RecursionError) as error:
            return [values.rejection(error, "")]

    def _fill(self, start: datetime, end: datetime) -> Generator[Step, None, str]:
        """Search for what was posted while the stream was down, and say how that went."""
        hole = f"the time from {clock(start)} to {clock(end)}"
        if not timedelta(0) < end - start <= self._longest_hole:
            return f"{hole} is a gap, being longer than CLAIMWATCH_X_CATCH_UP_HOURS."
        times = {
            "start_time": f"{start - SEARCH_DELAY:%Y-%m-%dT%H:%M:%SZ}",
            "end_time": f"{end + timedelta(seconds=1):%Y-%m-%dT%H:%M:%SZ}",
        }
        try:
            for query in self._queries:
                asked = {"query": query, **times, **_SEARCH_FIELDS}
                for page in self._api.pages("/2/tweets/search/recent", asked):
                    if page.get("data"):
                        yield Step(_observed(x_v2.records(page)))
                    elif page.get("errors"):
                        return f"{hole} is a gap, as the search for it failed: {page['errors']}"
        except (UserError, Dropped, *values.MISSHAPEN) as error:
            return f"{hole} is a gap, as the search for it failed: {error}"
        yield Step([Coverage(source=self._source, start=start, end=end, complete=True)])
        return f"filled in {hole} by search."


def _observed(records: Iterable[Record]) -> list[Record]:
    """X itself dates each post, so none can be backdated."""
    return [
        replace(record, observed_at=record.created_at) if isinstance(record, Post) else record
        for record in records
    ]

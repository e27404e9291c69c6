"""Requests to X's API, with its documented back-off.

Neither maintained client does the job. Tweepy has a fixed host and retries a bad token without
end. X's own xdk hides the keep-alives, which are the only evidence of coverage in a quiet hour,
and has one back-off for every kind of failure.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

import requests
import urllib3
from pydantic import SecretStr

from claimwatch.errors import UserError
from claimwatch.ingest.feeds import feed
from claimwatch.ingest.feeds.feed import Backoff, Dropped

NETWORK_BACKOFF = Backoff(0.25, 16, doubles=False)
HTTP_BACKOFF = Backoff(5, 320)
LIMIT_BACKOFF = Backoff(60, 960)

_CURES = {
    401: "Check CLAIMWATCH_X_TOKEN, which is an app's bearer token.",
    402: "The account has run out of credits.",
    403: "Check that the app of CLAIMWATCH_X_TOKEN has access to the filtered stream.",
}
_CHUNK = 65_536


class XApi:
    def __init__(self, url: str, token: SecretStr, silence: float) -> None:
        self._url, self._token, self._silence = url, token, silence

    def json(self, path: str, query: dict[str, Any], body: object = None) -> dict[str, Any]:
        with self._reply(path, query, body) as reply:
            found = reply.json()
        if not isinstance(found, dict):
            raise Dropped("the reply is not a JSON object", HTTP_BACKOFF)
        return found

    def pages(self, path: str, query: dict[str, Any]) -> Iterator[dict[str, Any]]:
        while True:
            yield (page := self.json(path, query))
            if not (token := page.get("meta", {}).get("next_token")):
                return
            query = query | {"pagination_token": token}

    def lines(self, path: str, query: dict[str, Any]) -> Iterator[bytes]:
        """An empty line on connecting, then each whole line as it comes. Ends only by raising."""
        with self._reply(path, query) as reply:
            yield b""
            rest = b""
            # iter_lines would wait for a full buffer, and hand over half a line at a drop.
            while chunk := reply.raw.read1(_CHUNK, decode_content=True):
                *lines, rest = (rest + chunk).split(b"\n")
                yield from map(bytes.strip, lines)
                if len(rest) > feed.LARGEST_MESSAGE:
                    raise Dropped(f"a message is over {feed.LARGEST_MESSAGE:,} bytes", HTTP_BACKOFF)
        raise Dropped("the server closed the stream", NETWORK_BACKOFF)

    @contextmanager
    def _reply(
        self, path: str, query: dict[str, Any], body: object = None
    ) -> Iterator[requests.Response]:
        try:
            with requests.request(
                "GET" if body is None else "POST",
                self._url + path,
                params=query,
                json=body,
                auth=self._sign,  # a plain header would lose to an entry in ~/.netrc
                headers={"User-Agent": "claimwatch"},
                timeout=self._silence,
                allow_redirects=False,
                stream=True,
            ) as reply:
                if reply.status_code >= 300:
                    raise _failure(reply)
                yield reply
        except (requests.Timeout, urllib3.exceptions.TimeoutError):
            raise Dropped(f"silent for {self._silence:g} s", NETWORK_BACKOFF) from None
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            raise Dropped(str(error), NETWORK_BACKOFF) from None

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._token.get_secret_value()}"
        return request


def _failure(reply: requests.Response) -> Exception:
    status = reply.status_code
    said = reply.raw.read(_CHUNK, decode_content=True).decode(errors="replace")
    reason = f"HTTP {status} {said}".strip()
    if "UsageCapExceeded" in said:
        return UserError(f"X's usage cap has been reached. It said: {reason}")
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        reset = reply.headers.get("x-rate-limit-reset", "")
        spent = reset.isdecimal() and reply.headers.get("x-rate-limit-remaining", "0") == "0"
        return Dropped(reason, LIMIT_BACKOFF, asked_wait=int(reset) - time.time() if spent else 0)
    if status >= 500 or status == HTTPStatus.REQUEST_TIMEOUT:
        return Dropped(reason, HTTP_BACKOFF)
    cure = _CURES.get(status, "Check CLAIMWATCH_X_URL and CLAIMWATCH_X_OPERATORS.")
    return UserError(f"X refused the request. {cure} It said: {reason}")

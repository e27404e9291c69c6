"""What every request must pass, and the headers on every reply."""

import ipaddress
from collections.abc import Collection
from http import HTTPStatus
from urllib.parse import urlsplit

from fastapi import Request
from fastapi.responses import JSONResponse
from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LONGEST_BODY = 2**21
LONGEST_QUERY = 2**13

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "font-src 'self'; connect-src 'self'; frame-src 'self'; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Guards:
    """`public` is the URL under which a proxy serves the page, if there is a login."""

    def __init__(self, app: ASGIApp, names: Collection[str], public: str | None) -> None:
        self._app = RequestBodyLimitMiddleware(app, LONGEST_BODY)  # for one of no stated length
        self._public = urlsplit(public.lower()) if public else None
        self._names = {*names, self._public.hostname} if self._public else set(names)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        is_api = scope["path"].startswith("/api/")

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                # No post is left in a cache, and no upgrade meets the last version's scripts.
                headers["Cache-Control"] = "no-store" if is_api else "no-cache"
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(Request(scope), is_api)
        app = JSONResponse({"detail": refusal[1]}, refusal[0]) if refusal else self._app
        return await app(scope, receive, with_headers)

    def _refusal(self, request: Request, is_api: bool) -> tuple[HTTPStatus, str] | None:
        host = request.headers.get("host", "").lower()
        # Or any site could point its own name at this address, and read the API.
        if not self._is_ours(host):
            return HTTPStatus.BAD_REQUEST, (
                "The page is not served under this name. To allow it, set CLAIMWATCH_BASE_URL, "
                "and a login with CLAIMWATCH_ANALYSTS."
            )
        ours = {f"http://{host}", f"https://{host}", None}
        if self._public:
            ours.add(f"{self._public.scheme}://{self._public.netloc}")
        # A link from elsewhere may open the page, but may not start an export.
        elsewhere = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if request.headers.get("origin") not in ours or (is_api and elsewhere):
            return HTTPStatus.FORBIDDEN, "Requests from other sites are refused."
        if len(request.scope["query_string"]) > LONGEST_QUERY:
            return HTTPStatus.REQUEST_URI_TOO_LONG, f"The query is over {LONGEST_QUERY:,} bytes."
        length = request.headers.get("content-length", "")
        if length.isdecimal() and float(length) > LONGEST_BODY:
            return HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"The body is over {LONGEST_BODY:,} bytes."
        return None

    def _is_ours(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
            # No site can rebind a bare address, but only a login makes every address safe.
            return name in self._names or bool(self._public and ipaddress.ip_address(name))
        except ValueError:
            return False

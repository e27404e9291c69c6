"""Loopback servers that speak each network's protocol, and invented messages for them to send."""

import json
import socket
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

DID = "did:plc:invented"


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return result


def event(kind, seq, at, did=DID, **fields):
    payload = {"$type": f"network.bsky.jetstream.subscribeEvents#{kind}", "seq": seq, "did": did}
    return json.dumps({"$type": "message", "payload": payload | {"time": at.isoformat()} | fields})


def commit(seq, at, text="Climate change is real.", rkey=None, created=None, **fields):
    record = {"$type": "app.bsky.feed.post", "text": text, "createdAt": (created or at).isoformat()}
    fields = {"operation": "create", "collection": "app.bsky.feed.post", "record": record} | fields
    return event("commit", seq, at, rkey=rkey or f"r{seq}", rev="3a", **fields)


def drop_mid_frame(connection):
    connection.socket.sendall(b'\x81\x7e\x01\x00{"$type":"mess')
    connection.socket.shutdown(socket.SHUT_RDWR)


@contextmanager
def jetstream(*connections):
    """Each connection is a refusal, (status, body, headers), or frames followed by silence."""
    scripts, queries = list(connections), []

    def handshake(connection, request):
        address = urlsplit(request.path)
        if address.path != "/xrpc/network.bsky.jetstream.subscribeEvents":
            return connection.respond(404, "not found")
        queries.append(parse_qs(address.query))
        connection.script = script = scripts.pop(0) if scripts else []
        if not isinstance(script, tuple):
            return None
        reply = connection.respond(*script[:2])
        reply.headers.update(script[2])
        return reply

    def send(connection):
        with suppress(ConnectionClosed):
            for frame in connection.script:
                frame(connection) if callable(frame) else connection.send(frame)
            connection.recv()

    options = {"process_request": handshake, "subprotocols": ["xrpc.v1.json"]}
    with serve(send, "127.0.0.1", 0, **options) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}", queries


@dataclass
class Reply:
    body: object = None
    status: int = 200
    headers: dict = field(default_factory=dict)
    chunks: object = None  # a stream, which ends as a broken connection does


@contextmanager
def http(service):
    """`service.answer(path, query, body)` gives each Reply."""
    service.requests = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            address = urlsplit(self.path)
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            query = parse_qs(address.query)
            service.requests.append((address.path, query, self.headers.get("Authorization")))
            reply = service.answer(address.path, query, json.loads(sent or "null"))
            self.close_connection = True
            with suppress(OSError):
                self.send_response(reply.status)
                for header in (reply.headers | {"Connection": "close"}).items():
                    self.send_header(*header)
                if reply.chunks is None:
                    body = reply.body
                    body = body if isinstance(body, bytes) else json.dumps(body).encode()
                    self.send_header("Content-Length", str(len(body)))
                    self.end_headers()
                    self.wfile.write(body)
                    return
                self.send_header("Transfer-Encoding", "chunked")
                self.end_headers()
                for chunk in reply.chunks:
                    self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        service.url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield service
        finally:
            server.shutdown()


class Instance:
    """A Mastodon server."""

    def __init__(self):
        self.statuses, self.faults, self.unlisted = {}, [], set()
        self.access, self.looks_up = "public", True

    def publish(self, tags=("climatechange",), at=None, created=None):
        at = at or datetime.now(UTC)
        number = str((int(at.timestamp() * 1000) << 16) + len(self.statuses))
        status = {
            "id": number,
            "uri": f"https://town.example/users/ada/statuses/{number}",
            "created_at": (created or at).isoformat(),
            "content": "<p>The seas are rising.</p>",
            "visibility": "public",
            "account": {"id": "7", "acct": "ada@town.example"},
            "tags": [{"name": tag} for tag in tags],
        }
        self.statuses = self.statuses | {number: status}
        return number

    def answer(self, path, query, body):
        name, statuses = path.rpartition("/")[2], self.statuses
        if path.startswith("/api/v2/instance"):
            feeds = {"hashtag_feeds": {"local": self.access, "remote": self.access}}
            return Reply({"configuration": {"timelines_access": feeds}})
        if path == "/api/v1/statuses" and self.looks_up:
            if len(query["id[]"]) > 20:
                return Reply({"error": "Validation failed"}, 422)
            return Reply(
                [statuses[n] for n in query["id[]"] if n in statuses.keys() - self.unlisted]
            )
        if path.startswith("/api/v1/statuses"):
            return Reply(statuses[name]) if name in statuses else Reply({"error": "None"}, 404)
        if self.faults:
            return self.faults.pop(0)
        tagged = [statuses[n] for n in sorted(statuses) if {"name": name} in statuses[n]["tags"]]
        limit = min(int(query["limit"][0]), 40)
        if "min_id" not in query:
            return Reply(tagged[-limit:][::-1])
        return Reply([s for s in tagged if int(s["id"]) > int(query["min_id"][0])][:limit][::-1])


def tweet(number, tag="claimwatch", rule="0"):
    post = {
        "id": str(number),
        "text": "Global warming is here.",
        "author_id": "9",
        "created_at": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}.000Z",
        "edit_history_tweet_ids": [str(number)],
    }
    users = {"users": [{"id": "9", "username": "ada"}]}
    return {"data": post, "includes": users, "matching_rules": [{"id": rule, "tag": tag}]}


def line(message):
    return json.dumps(message).encode() + b"\r\n"


def alive(*chunks):
    yield from chunks
    while True:
        time.sleep(0.05)
        yield b"\r\n"


class XService:
    """X's API. Each of `streams` and `searches` is the Reply to one request."""

    def __init__(self):
        self.rules, self.streams, self.searches, self.most_rules = [], [], [], 25

    def answer(self, path, query, body):
        if path == "/2/tweets/search/stream":
            return self.streams.pop(0) if self.streams else Reply(chunks=alive())
        if path == "/2/tweets/search/recent":
            return self.searches.pop(0) if self.searches else Reply({"meta": {"result_count": 0}})
        if body is None:  # one rule a page
            n = int(query.get("pagination_token", [0])[0])
            meta = {"next_token": f"{n + 1:016}"} if n + 1 < len(self.rules) else {}
            return Reply({"meta": meta} | ({"data": [self.rules[n]]} if self.rules else {}))
        if "delete" in body:
            self.rules = [rule for rule in self.rules if rule["id"] not in body["delete"]["ids"]]
            return Reply({"meta": {}})
        if len(self.rules) + len(body["add"]) > self.most_rules:
            return Reply({"errors": [{"title": "RulesCapExceeded"}]})
        added = [rule | {"id": str(1000 + n)} for n, rule in enumerate(body["add"])]
        self.rules += added
        return Reply({"data": added}, 201)

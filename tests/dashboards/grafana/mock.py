"""The part of Grafana's HTTP API that a push uses, with the defaults that Grafana adds."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

TOKEN = "glsa_invented"


class Grafana(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/grafana"
        self.plugins = [{"id": "prometheus"}, {"id": "grafana-clickhouse-datasource"}]
        self.clickhouse_password = "reader-secret"
        self.folders, self.sources, self.boards, self.rules = {}, {}, {}, {}
        self.saved_password = self.cached_password = None
        self.writes = []
        self.faults = {}  # a pattern of "METHOD /path", and the status and body to give instead
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def answer(self, method, path, body, headers):
        for pattern, reply in self.faults.items():
            if re.match(pattern, f"{method} {path}"):
                return reply
        if headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {"message": "Invalid API key"}
        if method != "GET":
            self.writes.append(f"{method} {path}")
        match method, path.split("/")[1:]:
            case "GET", ["plugins"]:
                return 200, self.plugins
            case "GET", ["folders", uid]:
                return _get(self.folders, uid)
            case "POST", ["folders"] if body["uid"] not in self.folders:
                self.folders[body["uid"]] = body
                return 200, body
            case "GET", ["datasources", "uid", uid]:
                return _get(self.sources, uid)
            case "GET", ["datasources", "uid", uid, "health"]:
                if not self.cached_password or headers["X-Grafana-NoCache"] == "true":
                    self.cached_password = self.saved_password
                if self.cached_password == self.clickhouse_password:
                    return 200, {"status": "OK", "message": "Data source is working"}
                return 400, {"status": "ERROR", "message": "code: 516, Authentication failed"}
            case "POST", ["datasources"] if body["uid"] not in self.sources:
                return self._save_source(body, 0)
            case "PUT", ["datasources", "uid", uid] if uid in self.sources:
                return self._save_source(body, self.sources[uid]["version"])
            case "GET", ["dashboards", "uid", uid]:
                return _get(self.boards, uid)
            case "POST", ["dashboards", "db"] if body["folderUid"] in self.folders:
                return self._save_board(body)
            case "GET", ["v1", "provisioning", "alert-rules", uid]:
                return (200, self.rules[uid]) if uid in self.rules else (404, "")
            case "POST", ["v1", "provisioning", "alert-rules"] if body["uid"] not in self.rules:
                return self._save_rule(body, headers, 201)
            case "PUT", ["v1", "provisioning", "alert-rules", uid] if uid in self.rules:
                return self._save_rule(body, headers, 200)
        return 400, {"message": "bad request data"}

    def _save_source(self, source, version):
        if source.get("version", version) < version:
            return 409, {"message": "Datasource has already been updated by someone else"}
        self.saved_password = source.pop("secureJsonData")["password"]
        added = {"id": 1, "orgId": 1, "url": "", "secureJsonFields": {"password": True}}
        self.sources[source["uid"]] = source | added | {"version": version + 1}
        return 200, {"message": "Datasource saved"}

    def _save_board(self, body):
        uid = body["dashboard"]["uid"]
        if uid in self.boards and not body.get("overwrite"):
            return 412, {"status": "version-mismatch"}
        board = body["dashboard"] | {"id": len(self.writes), "version": len(self.writes)}
        self.boards[uid] = {"dashboard": board, "meta": {"folderUid": body["folderUid"]}}
        return 200, {"status": "success", "uid": uid}

    def _save_rule(self, rule, headers, status):
        if rule["folderUID"] not in self.folders or not rule["ruleGroup"]:
            return 400, {"message": "invalid alert rule"}
        for query in rule["data"]:
            query["model"] |= {"intervalMs": 1000, "maxDataPoints": 43200}
            query["queryType"] = query["model"].get("queryType", "")
            query.setdefault("relativeTimeRange", {"from": 0, "to": 0})
        provenance = "" if headers["X-Disable-Provenance"] else "api"
        self.rules[rule["uid"]] = {"isPaused": False} | rule | {"id": 1, "provenance": provenance}
        return status, rule


def _get(held, uid):
    return (200, held[uid]) if uid in held else (404, {"message": "Not found"})


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null")
        _, found, path = self.path.partition("?")[0].partition("/grafana/api")
        status, reply = (
            self.server.answer(self.command, path, body, self.headers) if found else (404, "")
        )
        is_page = isinstance(reply, str)
        data = (reply if is_page else json.dumps(reply)).encode()
        self.send_response(status)
        if status == 302:
            self.send_header("Location", "/grafana/api/plugins")
        if data:
            self.send_header("Content-Type", "text/html" if is_page else "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_PUT = do_GET

    def log_message(self, *_):
        pass

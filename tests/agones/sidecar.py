"""A stand-in for Agones's sidecar, written from the documents of its REST API."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

STATES = {"/ready": "Ready", "/allocate": "Allocated", "/shutdown": "Shutdown"}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def serve(self):
        size = int(self.headers.get("Content-Length", 0))
        body = json.loads(self.rfile.read(size)) if size else None
        status, answer = self.server.answer(self.command, self.path, body)
        text = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text)

    do_GET = do_POST = do_PATCH = serve

    def log_message(self, *_):
        pass


class Sidecar(ThreadingHTTPServer):
    def __init__(self, counters=("players", "sessions"), game_port=7777):
        super().__init__(("127.0.0.1", 0), Handler)
        self.states = ["Scheduled"]
        self.game_port = game_port
        self.labels = {}
        self.counters = {name: (0, 1000) for name in counters}
        self.health = self.polls = 0
        self.is_down = False
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def answer(self, method, path, body):
        counter = path.removeprefix("/v1beta1/counters/")
        if self.is_down:
            return 503, {"code": 14, "message": "connection refused"}
        if (method, path) == ("GET", "/gameserver"):
            self.polls += 1
            ports = [{"name": "default", "port": self.game_port}]
            return 200, {"object_meta": {"name": "tickwire-abcde", "labels": self.labels},
                         "status": {"state": self.states[-1], "address": "127.0.0.1",
                                    "ports": ports}}
        if (method, path, body) == ("POST", "/health", {}):
            self.health += 1
            return 200, {}
        if (method, body) == ("POST", {}) and path in STATES:
            self.states.append(STATES[path])
            return 200, {}
        if method == "PATCH" and counter in self.counters:
            self.counters[counter] = int(body["count"]), int(body["capacity"])
            return 200, {"name": counter, **body}
        return 404, {"code": 5, "message": f"{counter} not found"}

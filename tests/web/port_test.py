"""The web port as HTTP clients and nginx see it: port_test.py BUILD_FOLDER"""

import http.client
import json
import os
import socket
import ssl
import struct
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

from manual import code_blocks
from nginx import Nginx
from programs import Daemon, Program, make_certificate, until

BUILD = os.path.abspath(sys.argv.pop(1))
# The example in RFC 6455, section 1.3.
UPGRADE = {"Upgrade": "websocket", "Connection": "keep-alive, Upgrade",
           "Sec-WebSocket-Version": "13", "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ=="}
ACCEPT = "s3pPLMBiTxaQ9kYGzzhZRbK+xOo="
TLS = ("--web-cert-file", "cert.pem", "--web-key-file", "key.pem")


def frame(payload, first_byte=0x82):
    size = len(payload)
    length = bytes([0x80 | size]) if size < 126 else struct.pack("!BH", 0xfe, size)
    return bytes([first_byte]) + length + b"\1\2\3\4" + bytes(
        byte ^ (i % 4 + 1) for i, byte in enumerate(payload))


def read_all(connection):
    received = bytearray()
    try:
        while part := connection.recv(65536):
            received += part
    except ConnectionResetError:
        pass
    return bytes(received)


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.tls = None
        self.write("web/index.html", "the page")

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    def use_tls(self):
        make_certificate(self.folder)
        self.tls = ssl.create_default_context(cafile=self.folder / "cert.pem")

    def start(self, *options, root=("--web-root", "web")):
        self.daemon = Daemon(BUILD, "--web", "127.0.0.1:0", *root, *options, cwd=self.folder)
        self.addCleanup(self.daemon.stop)
        self.port = int(self.daemon.expect(r"play in a browser at \S+:(\d+)/")[1])

    def stop(self, daemon):
        daemon.process.terminate()
        self.assertEqual(daemon.process.wait(), 0, daemon.output())
        daemon.stop()

    def connect(self, source="127.0.0.1"):
        opened = socket.create_connection(("127.0.0.1", self.port), 30, (source, 0))
        if self.tls:
            opened = self.tls.wrap_socket(opened, server_hostname="127.0.0.1")
        return self.enterContext(opened)

    def get(self, path, headers={}, method="GET", over=None):
        client = http.client.HTTPConnection("127.0.0.1")
        client.sock = over or self.connect()
        client.request(method, path, headers=headers)
        response = client.getresponse()
        response.body = response.read()
        return response

    def upgrade(self, source="127.0.0.1", **headers):
        """Returns the socket and the response's head, and reads nothing after that."""
        opened = self.connect(source)
        lines = {"Host": "test", **UPGRADE, **{k.replace("_", "-"): v for k, v in headers.items()}}
        opened.sendall("".join(["GET /tickwire/play HTTP/1.1\r\n",
                                *(f"{k}: {v}\r\n" for k, v in lines.items()), "\r\n"]).encode())
        head = b""
        while not head.endswith(b"\r\n\r\n"):
            byte = opened.recv(1)
            self.assertTrue(byte, head)
            head += byte
        return opened, head.decode()

    def bot(self, *options):
        scheme, trust = ("wss", ("--ca-file", "cert.pem")) if self.tls else ("ws", ())
        return subprocess.run([f"{BUILD}/bin/tickwire-bot", f"{scheme}://127.0.0.1:{self.port}",
                               *trust, "--clients=2", "--duration=0.3", "--timeout=30", *options],
                              cwd=self.folder, capture_output=True, text=True)


class Files(Case):
    def test_each_has_its_type_and_an_edit_shows_at_once(self):
        types = {"a.js": "text/javascript; charset=utf-8", "a b/é.PNG": "image/png",
                 "a.wasm": "application/wasm", "a.xyz": "application/octet-stream"}
        for name in types:
            self.write(f"web/{name}", name)
        self.start()
        kept = self.connect()
        for name, media_type in types.items():
            response = self.get("/" + name.replace(" ", "%20").replace("é", "%C3%A9"), over=kept)
            self.assertEqual((response.body.decode(), response.getheader("Content-Type")),
                             (name, media_type))

        first = self.get("/?transport=websocket")
        self.assertEqual((first.body, first.getheader("Cache-Control")), (b"the page", "no-cache"))
        cached = {"If-None-Match": first.getheader("ETag")}
        self.assertEqual(self.get("/", cached, over=kept).status, 304)
        self.write("web/index.html", "the new page")
        self.assertEqual(self.get("/", cached, over=kept).body, b"the new page")
        self.assertEqual(self.get("/", method="HEAD").getheader("Content-Length"), "12")
        self.assertEqual(self.get("/a%20b?x=1").getheader("Location"), "./a%20b/?x=1")

    def test_nothing_else_is_served(self):
        for name in "secret", "web-private/secret", "web/.env", "web/.git/config", "web/a/secret":
            self.write(name, "hidden")
        os.symlink("../secret", self.folder / "web/out")
        os.symlink("../web-private", self.folder / "web/beside")
        os.symlink(".env", self.folder / "web/env")
        os.symlink("index.html", self.folder / "web/inside")
        os.mkfifo(self.folder / "web/pipe")
        self.start()
        for path in ("/../secret", "/%2e%2e/secret", "/a/..%2f..%2fsecret", "/.env", "/%2eenv",
                     "/.git/config", "/out", "/beside/secret", "/env", "/pipe", "/a/",
                     f"/{self.folder}/secret", "/tickwire/../../../secret", "/" + "a" * 5000,
                     "/v1/sessions", "/metrics", "/healthz"):
            self.assertEqual(self.get(path).status, 404, path)
        self.assertEqual(self.get("/index.html%00.png").status, 400)
        self.assertEqual(self.get("/", method="POST").status, 405)
        self.assertEqual(self.get("/inside").body, b"the page")

    def test_a_large_one_arrives_whole_under_tls(self):
        content = os.urandom(8 << 20)
        self.write("web/large", content)
        self.use_tls()
        self.start(*TLS)
        for version in ssl.TLSVersion.TLSv1_3, ssl.TLSVersion.TLSv1_2:
            self.tls.maximum_version = version
            self.assertTrue(self.get("/large").body == content)

    def test_the_default_root_is_beside_the_game(self):
        for folder, expected in ("", b"the page"), ("other/", b"This game has no page"):
            self.write(f"{folder}game.so", Path(BUILD, "lib/tickwire/games/arena.so").read_bytes())
            self.start("--game", f"{folder}game.so", root=())
            self.assertIn(expected, self.get("/").body)


class Options(Case):
    def test_a_mistake_is_named(self):
        self.use_tls()
        self.write("web/token", "x" * 32)
        self.write("web/secrets.ini", "")
        taken = self.enterContext(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        for options, cause in {
            "--web 8080": "bad --web '8080'",
            f"--web 127.0.0.1:{taken}": "Address already in use",
            "--web-root missing": "bad --web-root 'missing': No such file",
            "--web-origin example.com": "bad --web-origin 'example.com'",
            "--web-proxy nginx": "bad --web-proxy 'nginx'",
            "--web-cert-file cert.pem": "give both",
            "--web-cert-file key.pem --web-key-file cert.pem": "are not a certificate and its key",
            "--web-root . --web-cert-file cert.pem --web-key-file key.pem":
                "could download key.pem",
            "--web-root web --ticket-secret-file web/token": "could download web/token",
            "--web-root web --backend-token-file web/token": "could download web/token",
            "--web-root web --http-secrets-file web/secrets.ini": "could download web/secrets.ini",
            "--web-root web --state-dir web/new/": "could download web/new",
        }.items():
            ran = subprocess.run([f"{BUILD}/bin/tickwired", "--listen=127.0.0.1:0", "--admin=off",
                                  "--web=127.0.0.1:0", *options.split()],
                                 cwd=self.folder, capture_output=True, text=True, timeout=30)
            self.assertIn(ran.returncode, (1, 2), ran.stderr)
            self.assertIn(cause, ran.stderr)

    def test_only_listed_origins_may_read_the_info_or_connect(self):
        self.start("--web-origin", "https://game.example")
        for origin, allowed in ("https://game.example", True), ("https://other.example", False):
            info = self.get("/tickwire/info", {"Origin": origin})
            self.assertEqual(json.loads(info.body)["webtransport"]["port"], self.port)
            self.assertEqual(info.getheader("Access-Control-Allow-Origin"),
                             origin if allowed else None)
            self.assertIn(" 101 " if allowed else " 403 ", self.upgrade(Origin=origin)[1])
        self.daemon.expect("refused a WebSocket from a page of https://other.example")
        for _ in range(20):
            self.upgrade(Origin="https://other.example")
        self.daemon.expect("no more of these are logged")

    def test_tickets_are_needed_and_joins_are_counted(self):
        self.write("secret", "s" * 32)
        self.start("--ticket-secret-file", "secret")
        self.assertIn("ticket", self.bot().stderr)
        admitted = self.bot("--ticket-secret-file", "secret")
        self.assertEqual(admitted.returncode, 0, admitted.stderr)

        page = until(lambda: self.daemon.get("metrics"),
                     lambda text: 'tickwire_transport_clients{transport="websocket"} 0\n' in text)
        self.assertIn('tickwire_transport_joins_total{transport="websocket"} 2\n', page)
        self.assertIn('tickwire_transport_sent_bytes_total{transport="enet"} 0\n', page)
        self.assertRegex(page, r'transport_sent_bytes_total\{transport="websocket"\} [1-9]')
        self.assertRegex(page, r'transport_received_bytes_total\{transport="websocket"\} [1-9]')


class Frames(Case):
    def test_the_upgrade_follows_the_standard(self):
        self.start()
        opened, head = self.upgrade()
        self.assertIn(f"Sec-WebSocket-Accept: {ACCEPT}\r\n", head)
        opened.sendall(frame(b"hello", 0x89) + frame(b"\x03\xe8", 0x88))
        self.assertRegex(read_all(opened), b"\x88\x02\x03\xe8$")
        self.assertIn(" 426 ", self.upgrade(Sec_WebSocket_Version="8")[1])
        self.assertIn(" 426 ", self.upgrade(Sec_WebSocket_Key="short")[1])
        self.assertEqual(self.get("/tickwire/play").status, 426)

    def test_each_mistake_is_refused_with_its_reason(self):
        self.start()
        offer = b"\0\x82\xa4type\xa5offer\xa7version\x02"
        for sent, reason in (
            (frame(offer[:5], 0x02) + frame(b"", 0x89) + frame(offer[5:], 0x80), b"version 2"),
            (frame(b"text", 0x81), b"must be binary"),
            (frame(b""), b"must start with 0 or 1"),
            (frame(b"\2"), b"must start with 0 or 1"),
            (frame(bytes(1 + 16384)), b"16384 bytes is over the limit of 8192"),
            (frame(bytes(1 + 16384), 0x02) + frame(b"\0", 0x80), b"far over the limit"),
            (b"\x82\xff\x7f" + b"\xff" * 12, b"far over the limit"),
            (b"\x82\x01\0", b"\x88\x02\x03\xea"),  # not masked: the close code 1002
        ):
            opened, _ = self.upgrade()
            opened.sendall(sent)
            self.assertIn(reason, read_all(opened))

    def test_pongs_are_not_queued_without_end(self):
        self.start()
        opened, _ = self.upgrade()
        opened.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        with self.assertRaises(ConnectionError):
            while True:
                opened.sendall(frame(bytes(125), 0x89) * 100)
                time.sleep(0.04)  # within the limit on bytes
        self.daemon.expect("does not read the pongs")


class Limits(Case):
    def test_an_address_has_few_connections_and_a_slow_request_gains_no_time(self):
        self.write("web/large", bytes(16 << 20))
        self.start("--max-per-address", "2")
        paused = self.connect()
        paused.sendall(b"GET /large HTTP/1.0\r\n\r\n")
        slow, idle, third = (self.connect("127.0.0.2") for _ in range(3))
        self.assertEqual(read_all(third), b"")
        self.assertEqual(self.get("/", over=idle).status, 200)
        self.assertEqual(self.get("/", over=self.connect("127.0.0.3")).status, 200)

        self.assertEqual(self.get("/", {"Cookie": "x" * 16000}).status, 200)
        self.assertEqual(self.get("/", {"Cookie": "x" * 33000}).status, 431)

        slow.sendall(b"GET / HTTP/1.1\r\nHost: ")
        with self.assertRaises(ConnectionError):
            for _ in range(300):
                slow.sendall(b"x")
                time.sleep(0.1)
        self.assertEqual(read_all(idle), b"")
        self.assertGreater(len(read_all(paused)), 16 << 20)

    def test_connections_that_only_wait_keep_nobody_out(self):
        limit = ("prlimit", "--nofile=1120")
        command = (f"{BUILD}/bin/tickwired", "--listen=127.0.0.1:0", "--admin=off",
                   "--web=127.0.0.1:0", f"--web-root={self.folder}/web")
        refused = subprocess.run([*limit, *command, "--max-players=2"], capture_output=True,
                                 text=True, timeout=30)
        self.assertIn("needs 1121 open files", refused.stderr)

        daemon = Program(*limit, *command, "--max-players=1")
        self.addCleanup(self.stop, daemon)
        self.port = int(daemon.expect(r"play in a browser at \S+:(\d+)/")[1])
        waiting = [self.connect() for _ in range(32)]
        self.assertEqual(self.get("/").status, 200)
        self.assertEqual(self.get("/", over=waiting[-1]).status, 200)
        with self.assertRaises(ConnectionError):
            self.get("/", over=waiting[0])

    def test_descriptors_past_1024_work(self):
        self.start()
        waiting = [self.connect() for _ in range(400)]
        self.assertEqual(self.get("/", over=waiting[-1]).status, 200)
        played = self.bot()
        self.assertEqual(played.returncode, 0, played.stderr)
        self.assertTrue(self.daemon.call("sessions")["sessions"])

    def test_websockets_that_never_close_keep_nobody_out(self):
        self.start("--max-players", "2")
        for _ in range(300):
            self.upgrade()[0].sendall(frame(b"text", 0x81))
        played = self.bot()
        self.assertEqual(played.returncode, 0, played.stderr)

    def test_a_forwarded_address_is_believed_only_from_a_proxy(self):
        self.start("--web-proxy", "127.0.0.2")
        for source, logged in ("127.0.0.2", "192.0.2.7"), ("127.0.0.3", "127.0.0.3"):
            self.upgrade(source, X_Forwarded_For="192.0.2.7")[0].sendall(frame(b""))
            self.daemon.expect(rf" {logged}:\d+ refused")
        self.assertIn(" 400 ", self.upgrade("127.0.0.2", X_Forwarded_For="unknown")[1])


class BehindNginx(Case):
    def start_nginx(self):
        """With the manual's configuration, on a free port of loopback."""
        server = code_blocks("web.md", "nginx")[0]
        for old, new in {"listen 443": "listen ADDRESS", ":8080": f":{self.port}",
                         "/etc/ssl/game/fullchain": f"{self.folder}/cert",
                         "/etc/ssl/game/privkey": f"{self.folder}/key"}.items():
            self.assertIn(old, server)
            server = server.replace(old, new)
        nginx = Nginx(BUILD, server)
        self.addCleanup(nginx.stop)
        self.port = nginx.port

    def test_the_recipe_plays_and_limits_each_clients_own_address(self):
        self.start("--web-proxy", "127.0.0.1", "--max-per-address", "2")
        self.use_tls()
        self.start_nginx()
        self.assertEqual(self.get("/").body, b"the page")
        self.assertEqual(json.loads(self.get("/tickwire/info").body), {})
        played = self.bot("--verify", "--duration=2")
        self.assertEqual(played.returncode, 0, played.stderr)

        for claimed in "192.0.2.1", "192.0.2.2", "127.0.0.1":
            opened, _ = self.upgrade("127.0.0.2", X_Forwarded_For=claimed)
        self.assertIn(b"this address has too many connections", read_all(opened))
        self.daemon.expect(r" 127\.0\.0\.2:\d+ refused: this address")
        other, _ = self.upgrade("127.0.0.3")
        other.sendall(frame(b"text", 0x81))
        self.assertIn(b"must be binary", read_all(other))


unittest.main()

"""A game's HTTPS call trusts only the right certificate: tls_test.py BUILD"""

import http.server
import os
import ssl
import sys
import tempfile
import threading

from programs import Daemon, make_certificate


class Hello(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Length", "5")
        self.end_headers()
        self.wfile.write(b"hello")


def expect_reply(url, pattern, *options):
    daemon = Daemon(sys.argv[1], "--game", "caller", *options)
    try:
        daemon.call("sessions/default/events", {"name": "Fetch", "value": {"url": url}})
        daemon.expect(pattern)
    finally:
        daemon.stop()


os.environ["no_proxy"] = "*"
with tempfile.TemporaryDirectory() as folder:
    certificate, key = f"{folder}/cert.pem", f"{folder}/key.pem"
    make_certificate(folder)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server = http.server.HTTPServer(("127.0.0.1", 0), Hello)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()

    port, trust = server.server_port, ("--http-ca-file", certificate)
    expect_reply(f"https://127.0.0.1:{port}/", "succeeded 200: hello", *trust)
    expect_reply(f"https://127.0.0.1:{port}/", "failed 0: SSL certificate")
    expect_reply(f"https://localhost:{port}/", "failed 0: SSL.* name", *trust)

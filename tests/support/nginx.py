"""nginx on a free port of loopback."""

import os
import shutil
import socket
import tempfile
from pathlib import Path

from programs import Program, until

TEMPORARY_PATHS = "".join(f"{kind}_temp_path {kind};"
                          for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))


class Nginx(Program):
    def __init__(self, build, server):
        """`server` is a block of its configuration that says `listen ADDRESS`."""
        program = shutil.which("nginx", path=f"/usr/sbin:{build}/nginx/usr/sbin:{os.defpath}")
        assert program, "nginx is missing; tools/dev test fetches it"
        self.scratch = tempfile.TemporaryDirectory()
        folder = Path(self.scratch.name)
        # nginx cannot choose a port, so this socket reserves one until nginx listens on it too.
        with socket.socket() as reserved:
            reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
            reserved.bind(("127.0.0.1", 0))
            self.port = reserved.getsockname()[1]
            server = server.replace("listen ADDRESS", f"listen 127.0.0.1:{self.port} reuseport")
            (folder / "nginx.conf").write_text(
                "daemon off; master_process off; pid pid; events {}"
                f"http {{ access_log off; {TEMPORARY_PATHS} {server} }}")
            super().__init__(program, "-e", "stderr", "-p", folder, "-c", "nginx.conf")
            until(lambda: (folder / "pid").exists() or self.output())  # written once it listens
        if complaints := self.output():
            self.stop()
            raise AssertionError(complaints)

    def stop(self):
        super().stop()
        self.scratch.cleanup()

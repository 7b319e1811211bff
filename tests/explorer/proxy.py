"""nginx in front of a daemon, with the configuration that the manual gives."""

import pathlib
import re
import socket
import tempfile

from programs import Program, find_nginx, until

MANUAL = pathlib.Path(__file__).parent / "../../docs/explorer.md"


class Proxy(Program):
    def __init__(self, build, daemon):
        location = re.search(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
        location = location.replace("http://127.0.0.1:7780/", daemon.url)
        self.folder = tempfile.TemporaryDirectory()
        temporary = "".join(f"{kind}_temp_path {kind};"
                            for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        # nginx cannot choose a port, so this socket reserves one until nginx listens on it too.
        with socket.socket() as reserved:
            reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
            reserved.bind(("127.0.0.1", 0))
            address = "%s:%d" % reserved.getsockname()
            pathlib.Path(self.folder.name, "nginx.conf").write_text(f"""
                daemon off; master_process off; pid pid; events {{}}
                http {{
                    access_log off; {temporary}
                    server {{ listen {address} reuseport; {location} }}
                }}""")
            super().__init__(find_nginx(build), "-e", "stderr",
                             "-p", self.folder.name, "-c", "nginx.conf")
            until(pathlib.Path(self.folder.name, "pid").exists)  # written once it listens
        self.url = f"http://{address}/tickwire/"

    def stop(self):
        super().stop()
        self.folder.cleanup()

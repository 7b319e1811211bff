"""Runs a command beside a PostgreSQL server of its own: postgres.py BUILD COMMAND...

The server listens on loopback, and ends with the command. TEST_POSTGRES_URL is its address.
"""

import fcntl
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAMS = "usr/lib/postgresql/*/bin"


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    """Its files are in a temporary folder, since as root it must run as another user."""

    def __init__(self, build: Path, *settings: str) -> None:
        self.settings = settings
        self.process: subprocess.Popen | None = None
        self.folder = Path(tempfile.mkdtemp(prefix="tickwire-postgres-"))
        self.programs = self.find_programs(build)
        self.port = free_port()
        self.password = self.copy_template(build / "postgres-template")
        self.url = f"postgresql://tickwire:{self.password}@127.0.0.1:{self.port}"

    def find_programs(self, build: Path) -> Path:
        if (build / "postgres/usr").exists():
            shutil.copytree(build / "postgres/usr", self.folder / "usr", symlinks=True)
        for root in self.folder, Path("/"):
            for program in root.glob(f"{PROGRAMS}/postgres"):
                return program.parent
        sys.exit("PostgreSQL's server is missing; tools/dev test fetches it")

    def command(self, program: str, *arguments: str) -> list[str]:
        user = ["--reuid=nobody", "--regid=nogroup", "--clear-groups"] if os.geteuid() == 0 else []
        return ["setpriv", *user, "--pdeathsig=QUIT", str(self.programs / program), *arguments]

    def give_away_files(self) -> None:
        if os.geteuid() == 0:
            subprocess.run(["chown", "-R", "nobody:", self.folder], check=True)

    def copy_template(self, template: Path) -> str:
        """initdb takes seconds, so it runs once for a build. Returns the password."""
        data = self.folder / "data"
        with open(f"{template}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not template.exists():
                self.initialise(data)
                subprocess.run(["cp", "-r", data, f"{template}.partial"], check=True)
                os.rename(f"{template}.partial", template)
                shutil.rmtree(data)
        subprocess.run(["cp", "-r", template, data], check=True)
        data.chmod(0o700)
        self.give_away_files()
        return (template / "password").read_text()

    def initialise(self, data: Path) -> None:
        password = self.folder / "password"
        password.write_text(secrets.token_hex(16))
        self.give_away_files()
        # A language's order of texts, so that a column that needs SORTED_TEXT shows it.
        subprocess.run(self.command("initdb", "--no-sync", "--username=tickwire", "--encoding=UTF8",
                                    "--locale=C", "--locale-provider=icu", "--icu-locale=en",
                                    "--wal-segsize=1", "--auth=scram-sha-256",
                                    f"--pwfile={password}", str(data)),
                       check=True, stdout=subprocess.DEVNULL, cwd=self.folder)
        password.rename(data / "password")

    def start(self) -> None:
        settings = ("listen_addresses=127.0.0.1", f"port={self.port}", "unix_socket_directories=",
                    *self.settings)
        log = self.folder / "log"
        with log.open("w") as output:
            self.process = subprocess.Popen(
                self.command("postgres", "-D", "data", *(f"--{each}" for each in settings)),
                stderr=output, cwd=self.folder)
        while "ready to accept connections" not in log.read_text():
            try:
                self.process.wait(0.02)
                sys.exit(f"PostgreSQL did not start:\n{log.read_text()}")
            except subprocess.TimeoutExpired:
                pass

    def stop(self, how: signal.Signals = signal.SIGQUIT) -> None:
        """SIGINT is a clean shutdown, and SIGQUIT is like a crash."""
        if self.process:
            self.process.send_signal(how)
            self.process.wait()

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self.folder)


if __name__ == "__main__":
    with Server(Path(sys.argv[1]), "fsync=off", "shared_buffers=32MB") as server:
        server.start()
        status = subprocess.call(sys.argv[2:], env={**os.environ, "TEST_POSTGRES_URL": server.url})
    sys.exit(status)

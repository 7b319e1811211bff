"""A Nomad agent of the script's own, and the daemons of world.nomad.hcl on it."""

import json
import os
import secrets
import signal
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any

DEPLOY = Path(__file__).resolve().parents[2] / "tools/deploy"
JOB = "tickwire-world"


def await_true(what: str, probe: Callable[[], Any], seconds: float = 120) -> Any:
    """A probe that fails is tried again, since daemons come and go."""
    deadline, last = time.monotonic() + seconds, None
    while time.monotonic() < deadline:
        try:
            if last := probe():
                return last
        except (OSError, subprocess.CalledProcessError) as error:
            last = error
        time.sleep(0.25)
    raise AssertionError(f"gave up waiting until {what}; the last result was {last!r}")


def enter_private_network() -> None:
    """The agent runs any job as root for whoever asks, so it gets a network of only loopback."""
    if os.geteuid() != 0:
        sys.exit("Nomad's client needs root")
    if os.environ.get("ISOLATED_PID") != str(os.getpid()):
        os.environ["ISOLATED_PID"] = str(os.getpid())
        os.execvp("unshare", ["unshare", "--net", sys.executable, "-B", *sys.argv])
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    links = json.loads(subprocess.check_output(["ip", "-json", "link", "show", "up"]))
    assert [link.get("ifname") for link in links if link] == ["lo"], "the network is not private"


def fetch(url: str, body: object = None, token: str = "") -> bytes:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    request = urllib.request.Request(url, None if body is None else json.dumps(body).encode(),
                                     {"Authorization": f"Bearer {token}"} if token else {})
    with direct.open(request, timeout=30) as answer:
        return answer.read()


class Daemon:
    """One allocation of the job."""

    def __init__(self, agent: "Agent", allocation: str, admin: str) -> None:
        self.agent, self.allocation, self.url = agent, allocation, f"http://{admin}/"

    def get(self, path: str) -> str:
        return fetch(self.url + path, token=self.agent.token).decode()

    def call(self, path: str, body: object = None) -> Any:
        return json.loads(fetch(f"{self.url}v1/{path}", body, self.agent.token))

    def signal(self, name: str) -> None:
        self.agent.run("alloc", "signal", "-s", name, self.allocation)

    def log(self) -> str:
        return self.agent.run("alloc", "logs", "-stderr", self.allocation)

    def exit_codes(self) -> list[int]:
        task = self.agent.api(f"allocation/{self.allocation}")["TaskStates"]["tickwired"]
        return [event["ExitCode"] for event in task["Events"] if event["Type"] == "Terminated"]


class Agent:
    ADDRESS = "http://127.0.0.1:4646"

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.token = secrets.token_hex(32)
        self.secret_file = folder / "secret"
        self.secret_file.touch(0o600)
        self.secret_file.write_text(secrets.token_hex(32))
        os.environ.update(CHECKPOINT_DISABLE="1", NOMAD_CLI_SHOW_HINTS="false",
                          NOMAD_ADDR=self.ADDRESS)
        with (folder / "agent.log").open("w") as log:
            self.process = subprocess.Popen(
                ["nomad", "agent", "-dev", "-config", Path(__file__).with_name("agent.hcl")],
                stdout=log, stderr=log)

    def run(self, *words: str) -> str:
        return subprocess.check_output(["nomad", *words], text=True, stderr=subprocess.STDOUT)

    def api(self, path: str) -> Any:
        return json.loads(fetch(f"{self.ADDRESS}/v1/{path}"))

    def store_secrets(self, store: str) -> None:
        await_true("the node is ready",
                   lambda: [node for node in self.api("nodes") if node["Status"] == "ready"])
        items = {"ticket_secret": self.secret_file.read_text(), "admin_token": self.token,
                 "store": store}
        await_true("the secrets are stored",
                   lambda: fetch(f"{self.ADDRESS}/v1/var/nomad/jobs/{JOB}", {"Items": items}))

    def deploy(self, **variables: object) -> None:
        """Returns once every daemon is of this version, and healthy."""
        options = [f"-var={key}={value if isinstance(value, str) else json.dumps(value)}"
                   for key, value in variables.items()]
        result = subprocess.run(["nomad", "job", "run", *options, DEPLOY / "world.nomad.hcl"],
                                capture_output=True, text=True, timeout=600)
        assert result.returncode == 0, result.stdout[-2000:] + result.stderr

    def daemons(self) -> list[Daemon]:
        return [Daemon(self, each["AllocID"], f"{each['Address']}:{each['Port']}")
                for each in self.api("service/tickwire-admin")]

    def keep_logs(self) -> None:
        for each in self.api("allocations"):
            with (self.folder / f"daemon-{each['ID'][:8]}.log").open("w") as log:
                subprocess.run(["nomad", "alloc", "logs", "-stderr", each["ID"]], stdout=log)

    def stop(self) -> None:
        """An agent in development mode stops its tasks as it exits."""
        self.process.send_signal(signal.SIGINT)
        self.process.wait()

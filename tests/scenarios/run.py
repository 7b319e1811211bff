#!/usr/bin/python3 -B
"""Plays every scenario at once through one binding's driver. See README.md."""

import argparse
import concurrent.futures
import contextlib
import pathlib
import re
import sys
import threading
import tomllib
import traceback

HERE = pathlib.Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "support"))

import header  # noqa: E402
from driver import Client, Driver  # noqa: E402
from programs import Daemon  # noqa: E402
from relay import Relay  # noqa: E402
from scenarios import SCENARIOS  # noqa: E402

DEADLINE_SECONDS = 240  # for a driver that hangs


class Game(contextlib.ExitStack):
    """What one scenario has: a session of its own, and the clients and relays that it starts."""

    def __init__(self, session, daemon, address, driver):
        super().__init__()
        self.session, self.daemon, self.address, self.driver = session, daemon, address, driver

    def connect(self, **options):
        return Client(self.driver, {"address": self.address, "session": self.session, **options})

    def join(self, **options):
        """Waits until the client has its player."""
        client = self.connect(**options)
        client.expect("state", "connected")
        client.player()
        return client

    def relay(self, **options):
        relay = Relay(self.address, **options)
        self.callback(relay.stop)
        return relay


def report(name, check):
    try:
        check()
    except Exception as error:
        places = [f"  line {frame.lineno}: {frame.line}\n"
                  for frame in traceback.extract_tb(error.__traceback__)
                  if frame.filename.endswith("scenarios.py")]
        print(f"FAILED {name}: {error!r:.2000}\n{''.join(places)}", end="", flush=True)
        return False
    print(f"ok {name}\n", end="", flush=True)
    return True


def play_all(scenarios, *shared):
    def play(scenario):
        with Game(scenario.__name__, *shared) as game:
            return report(scenario.__name__, lambda: scenario(game))

    with concurrent.futures.ThreadPoolExecutor(len(scenarios)) as pool:
        return all(list(pool.map(play, scenarios)))


def run(arguments, binding, daemon, address):
    scenarios = [each for each in SCENARIOS if arguments.only in (None, each.__name__)
                 and each.needs.isdisjoint(binding["left_out"])]
    driver = Driver(arguments.command)
    watchdog = threading.Timer(DEADLINE_SECONDS, driver.process.kill)
    watchdog.start()
    try:
        driver.poll()  # a slow start should use up no scenario's patience
        passed = play_all(scenarios, daemon, address, driver)
    finally:
        status = driver.stop()
        watchdog.cancel()
    if status:
        print(f"FAILED the driver exited with status {status}")
    if passed and not arguments.only:
        passed = report("in step with the header",
                        lambda: header.check_binding(binding, driver.seen))
    return passed and not status


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", help="the folder that has bin/tickwired")
    parser.add_argument("binding", type=pathlib.Path, help="its binding.toml")
    parser.add_argument("command", nargs="+", help="starts the driver")
    parser.add_argument("--only", choices=[each.__name__ for each in SCENARIOS], metavar="NAME")
    arguments = parser.parse_args()
    binding = {"left_out": {}, **tomllib.loads(arguments.binding.read_text())}

    web = ("--web", "127.0.0.1:0") if binding.get("transport") == "websocket" else ()
    daemon = Daemon(arguments.build, "--game", str(HERE / "game.lua"), *web)
    try:
        address = daemon.expect(r"browser at http://([\d.:]+)")[1] if web else daemon.address
        passed = run(arguments, binding, daemon, address)
        if not passed:
            print(re.sub(r"\S+ info .*\n", "", daemon.output()), end="")
        return passed
    finally:
        daemon.stop()


if __name__ == "__main__":
    sys.exit(0 if main() else 1)

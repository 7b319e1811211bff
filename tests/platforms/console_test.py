#!/usr/bin/python3 -B
"""Plays the minimal example in a terminal: console_test.py BUILD GAME COMMAND..."""

import os
import pathlib
import pty
import select
import sys

sys.path.append(str(pathlib.Path(__file__).resolve().parents[1] / "support"))

from programs import Daemon, until  # noqa: E402


def play(daemon, terminal):
    def screen():
        return os.read(terminal, 65536) if select.select([terminal], [], [], 0)[0] else b""

    def x():
        screen()  # a full terminal would stop the program
        player, = daemon.call("sessions/default/players")["players"]
        entity = daemon.call(f"sessions/default/entities/{player['entity']}")
        return entity["components"]["Position"]["x"]

    until(screen, lambda text: b"@" in text)
    start = x()
    os.write(terminal, b"d")
    until(lambda: x() > start + 1)
    os.write(terminal, b"q")
    daemon.expect(" left\n")


def main(build, game, *command):
    daemon = Daemon(build, "--game", game)
    child, terminal = pty.fork()
    if not child:
        os.execvp(command[0], [*command, daemon.address])
    try:
        play(daemon, terminal)
        assert os.waitpid(child, 0)[1] == 0, "the client failed"
        print("ok the example draws, walks and quits")
    finally:
        os.close(terminal)  # which hangs up on a client that is still there
        daemon.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])

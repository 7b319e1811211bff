"""The real daemon beside a stand-in for Agones's sidecar: agones_test.py BUILD"""

import os
import socket
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from postgres import Server
from programs import Daemon, Program, until
from sidecar import Sidecar

BUILD = Path(sys.argv.pop(1))
DAEMON = (f"{BUILD}/bin/tickwired", "--agones", "--listen", "127.0.0.1:0", "--admin", "off")

HANGING_GAME = """
local tw = require "tickwire"
local game = tw.game { name = "hanging" }
tw.component("Loop", { count = "u32" })
function game.start() tw.spawn { Loop = {} } end
tw.system("hang", { "Loop" }, function() while tw.tick() > 5 do end end)
"""


class Agones(unittest.TestCase):
    def start(self, sidecar, *options):
        self.addCleanup(sidecar.server_close)
        port = str(sidecar.server_address[1])
        daemon = Program(*DAEMON, *options, env={**os.environ, "AGONES_SDK_HTTP_PORT": port})
        self.addCleanup(daemon.stop)
        self.addCleanup(daemon.process.kill)
        return daemon

    def play(self, daemon):
        address = daemon.expect(r"listening on (\S+)\n")[1]
        bots = Program(f"{BUILD}/bin/tickwire-bot", address, "--clients", "3", "--duration", "300")
        self.addCleanup(bots.stop)
        return bots

    def await_polls(self, sidecar, count):
        last = sidecar.polls + count
        until(lambda: sidecar.polls >= last)

    def test_a_match_is_ready_then_allocated_and_shuts_down_when_its_players_have_left(self):
        sidecar = Sidecar()
        sidecar.is_down = True
        daemon = self.start(sidecar, "--exit-when-empty", "--max-players", "8")
        daemon.expect("waiting for Agones")
        sidecar.is_down = False
        until(lambda: sidecar.states[-1] == "Ready" and sidecar.health)
        bots = self.play(daemon)
        until(lambda: sidecar.counters == {"players": (3, 8), "sessions": (1, 256)})
        bots.process.terminate()
        self.assertEqual(daemon.process.wait(30), 0)
        self.assertEqual(sidecar.states, ["Scheduled", "Ready", "Allocated", "Shutdown"])

    def test_the_wait_for_the_first_player_starts_at_the_allocation(self):
        sidecar = Sidecar(counters=())
        daemon = self.start(sidecar, "--exit-when-empty", "--join-timeout", "0.1")
        daemon.expect("status 404 players not found")
        until(lambda: sidecar.states[-1] == "Ready")
        self.await_polls(sidecar, 2)
        self.assertIsNone(daemon.process.poll())
        sidecar.states.append("Allocated")
        daemon.expect("nobody came")
        until(lambda: sidecar.states[-1] == "Shutdown")

    def test_in_a_fleet_it_advertises_its_node_is_ready_when_empty_and_drains_on_a_label(self):
        database = self.enterContext(Server(BUILD, "fsync=off"))
        database.start()
        node = self.enterContext(socket.socket(type=socket.SOCK_DGRAM))
        node.bind(("127.0.0.1", 0))
        node.settimeout(30)
        sidecar = Sidecar(game_port=node.getsockname()[1])
        daemon = self.start(sidecar, "--store", f"{database.url}/postgres")
        bots = self.play(daemon)

        other = Daemon(BUILD, "--store", f"{database.url}/postgres")
        self.addCleanup(other.stop)
        self.play(other)
        self.assertTrue(node.recv(2048), "players are sent to the node's port")

        until(lambda: sidecar.states[-1] == "Allocated")
        bots.process.terminate()
        until(lambda: sidecar.states[-1] == "Ready")
        sidecar.labels["tickwire-drain"] = "true"
        self.assertEqual(daemon.process.wait(30), 0)
        self.assertEqual(sidecar.states[1:], ["Ready", "Allocated", "Ready", "Shutdown"])

    def test_a_stuck_daemon_sends_no_health(self):
        game = Path(self.enterContext(tempfile.TemporaryDirectory())) / "game.lua"
        game.write_text(HANGING_GAME)
        sidecar = Sidecar()
        daemon = self.start(sidecar, "--game", game, "--workers", "1", "--stuck-timeout", "0.1")
        daemon.expect("has been stuck")
        self.await_polls(sidecar, 3)
        health = sidecar.health
        self.await_polls(sidecar, 2)
        self.assertEqual(sidecar.health, health)

    def test_it_needs_the_sidecars_port(self):
        for variables, cause in ({}, "needs AGONES"), ({"AGONES_SDK_HTTP_PORT": "x"}, "bad AGONES"):
            result = subprocess.run(DAEMON, env=variables, capture_output=True, text=True)
            self.assertEqual(result.returncode, 1)
            self.assertIn(cause, result.stderr)


unittest.main()

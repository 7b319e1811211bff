"""Arena's page in a real browser, through a relay, on both transports.

Usage: arena_test.py BUILD_FOLDER chromium|firefox
HIDDEN_SECONDS in the environment sets how long a tab stays hidden.
"""

import itertools
import os
import sys
import time
import unittest

from selenium.webdriver import ActionChains
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.common.keys import Keys

from browsers import BROWSERS
from programs import Daemon, Program, until
from relay import Relay

BUILD = sys.argv.pop(1)
BROWSER = BROWSERS[sys.argv.pop(1)]
TRANSPORTS = ("webtransport", "websocket")
CLIENT_TIMEOUT_SECONDS = 3
HIDDEN_SECONDS = float(os.environ.get("HIDDEN_SECONDS", CLIENT_TIMEOUT_SECONDS + 2))


class Arena(unittest.TestCase):
    """Each test has a session of its own, which is empty unless the test says otherwise."""

    @classmethod
    def setUpClass(cls):
        cls.relay = Relay()
        cls.addClassCleanup(cls.relay.stop)
        cls.daemon = Daemon(BUILD, "--game", "arena", "--seed", "1", "--web",
                            cls.relay.daemon_address, f"--client-timeout={CLIENT_TIMEOUT_SECONDS}")
        cls.addClassCleanup(cls.daemon.stop)
        cls.page = BROWSER()
        cls.addClassCleanup(cls.page.quit)
        cls.page.set_window_size(500, 400)  # without a graphics card, each pixel costs

    def setUp(self):
        self.relay.clear()
        self.create()

    def tearDown(self):
        self.assertEqual(self.page.console_errors(), [])
        self.page.get("about:blank")

    def create(self, suffix="", enemies=0, coins=0):
        self.session = self._testMethodName[:50] + suffix
        settings = {"enemies": enemies, "coins": coins, "magnets": 0}
        self.daemon.call("sessions", {"name": self.session, "settings": settings, "kept": True})

    def open(self, query=""):
        self.page.get(f"{self.relay.url}?session={self.session}&name=ada&verify&{query}")
        self.wait("window.client?.player.has('Position')")

    def read(self, expression):
        return self.page.execute_script(f"return {expression}")

    def wait(self, expression):
        return until(lambda: self.read(expression))

    def status(self):
        return self.read("{ ...client.status }")

    def position(self):
        return self.read("client.player.newest('Position')")

    def hold(self, keys, seconds):
        actions = ActionChains(self.page)
        for key in keys:
            actions.key_down(key)
        actions.pause(seconds)
        for key in keys:
            actions.key_up(key)
        actions.perform()

    def say(self, text):
        self.page.keys(Keys.ENTER)
        self.page.keys(text, Keys.ENTER)
        self.page.expect("#lines li", f"ada {text}")

    def players(self):
        return self.daemon.call(f"sessions/{self.session}/players")["players"]

    def assert_transport(self, transport):
        self.assertEqual(self.read("client.transport"), transport)
        seen = [each["transport"] for each in self.players() if each["name"] == "ada"]
        self.assertEqual(seen, [transport])

    def test_play_among_bots_on_a_bad_link(self):
        self.create("_full", enemies=150, coins=200)
        bots = Program(f"{BUILD}/bin/tickwire-bot", self.daemon.address, "--session", self.session,
                       "--clients", "4", "--duration", "200")
        self.addCleanup(bots.stop)
        for transport in TRANSPORTS:
            with self.subTest(transport):
                self.relay.round_trip, self.relay.loss = 0.15, 0.05
                self.open(f"transport={transport}")
                self.assert_transport(transport)
                start, keys = self.position(), itertools.cycle(["wd", "s ", "a"])
                status = until(lambda: self.hold(next(keys), 0.3) or self.status(),
                               lambda now: now["snapshotsReceived"] > 120 and now["verified"] > 100)
                self.say(f"<b>over</b> {transport}")
                self.assertEqual((status["mismatches"], status["mismatch"]), (0, ""))
                self.assertNotEqual(self.position(), start)
                self.assertGreater(status["roundTripMs"], 140)
                self.page.expect("#scores .own td", "ada")
                if transport == "webtransport":
                    self.wait("client.status.snapshotsLost")

    def test_a_clean_link_needs_no_correction(self):
        """A loaded machine makes inputs late, so a walk with a correction is tried again."""
        def walk():
            before = self.status()
            for keys in ("wd", "a", "sd", "d"):
                self.hold(keys, 0.2)
            self.wait(f"client.status.tick > {self.status()['inputTick']} + 20")
            after = self.status()
            return {name: after[name] - before[name] for name in ("predicted", "corrections")}

        for transport in TRANSPORTS:
            with self.subTest(transport):
                self.relay.round_trip = 0.05
                self.open(f"transport={transport}")
                self.wait("client.status.predicted > 10")
                start = self.position()
                grown = until(walk, lambda grown: grown["corrections"] == 0)
                self.assertGreater(grown["predicted"], 24)
                self.assertNotEqual(self.position(), start)

    def test_blocked_udp_falls_back_and_a_resume_changes_transport(self):
        self.open("transport=webtransport")  # shows that it is only the relay that is in the way
        self.relay.blocks_udp = True
        self.open()
        self.assert_transport("websocket")
        self.assertGreater(self.relay.lost, 0)

        # On a loaded machine, WebSocket may win although UDP passes.
        self.relay.blocks_udp = False
        until(lambda: self.open() or self.read("client.transport"), "webtransport".__eq__)
        player = self.read("String(client.player.id)")
        self.relay.blocks_udp = True
        self.say("lost and found")
        self.assert_transport("websocket")
        self.assertEqual(self.read("String(client.player.id)"), player)

        welcomes = self.status()["welcomes"]
        self.relay.cut_tcp()
        self.wait(f"client.status.welcomes > {welcomes}")
        self.assertEqual(self.read("String(client.player.id)"), player)

    def test_a_hidden_tab_carries_on(self):
        tabs = []
        for transport in TRANSPORTS:
            self.open(f"transport={transport}")
            self.page.execute_script("""document.onvisibilitychange = () =>
                (window.ticks ??= []).push([document.hidden, client.status.tick]);
                client.onEvent("Chat", () => (window.heardWhileHidden ||= document.hidden));""")
            tabs.append(self.page.current_window_handle)
            self.page.switch_to.new_window("tab")
        for _ in range(5):  # since a tab learns only later that it is hidden
            self.daemon.call(f"sessions/{self.session}/events", {"name": "Say", "value": {}})
            time.sleep(HIDDEN_SECONDS / 5)

        for tab in tabs:
            self.page.close()
            self.page.switch_to.window(tab)
            (was_hidden, first), (_, last) = self.wait("window.ticks?.length > 1 && ticks")[:2]
            self.assertTrue(was_hidden and self.read("heardWhileHidden"))
            self.assertGreater(last - first, 30 * CLIENT_TIMEOUT_SECONDS)
            self.say(f"back in {tabs.index(tab)}")

    def test_a_reloaded_page_keeps_its_player_and_a_closed_client_leaves(self):
        self.open("transport=websocket")
        player = self.read("String(client.player.id)")
        self.open("transport=webtransport")
        self.assertEqual(self.read("String(client.player.id)"), player)
        left = self.daemon.output().count(" left\n")
        self.page.execute_script("client.close()")
        until(lambda: self.daemon.output().count(" left\n") > left and not self.players())

    def test_the_mouse_aims_and_fires_and_a_thumb_steers(self):
        """Each is repeated, since a loaded machine may send an input too late."""
        def right_click():
            self.page.point_at(self.page.find("#world"), -100).context_click().perform()
            return self.read("client.player.get('Inventory').beam_ready_tick")

        def swipe():
            thumb = ActionBuilder(self.page, mouse=PointerInput("touch", "thumb"), duration=0)
            thumb.pointer_action.move_to_location(60, 150).pointer_down()
            thumb.pointer_action.move_to_location(120, 150).pause(0.3).pointer_up()
            thumb.perform()
            return self.position()

        self.open()
        until(right_click)
        self.wait("Math.abs(client.player.newest('Heading').angle - Math.PI) < 0.05")
        start = self.position()
        until(swipe, lambda now: now["x"] > start["x"] and now["y"] == start["y"])

    def test_a_predicted_bullet_becomes_the_servers(self):
        def shoot():
            self.page.point_at(self.page.find("#world"), -100).click().perform()
            return self.read("window.successor")

        self.open()
        self.page.execute_script("""client.on("confirmed", (_, bullet) =>
            (window.successor ||= bullet.get("tw_spawn_key")?.player === client.player))""")
        until(shoot)

    def test_a_kick_shows_its_reason(self):
        self.open()
        kick = {"player": self.read("String(client.player.id)"), "reason": "<i>time for bed</i>"}
        self.daemon.call(f"sessions/{self.session}/kick", kick)
        until(lambda: self.page.texts("#message")[0], lambda text: kick["reason"] in text)
        self.page.press("Play again")
        self.wait("window.client?.state === 'connected'")


if __name__ == "__main__":
    unittest.main()

"""The pages of tables, and what the explorer says when a part has stopped."""

import pathlib
import re
import tempfile

from selenium.webdriver.common.keys import Keys

from fixture import WIDTH, Case
from programs import until

# The controls and cells that something cuts off at the side.
FIND_CUT_OFF = """
    const isCutOff = (node) => {
        const box = node.getBoundingClientRect();
        for (let outer = node.parentElement; outer; outer = outer.parentElement)
            if (box.right > outer.getBoundingClientRect().right + 1) return true;
        return node.matches("button") && node.scrollWidth > node.clientWidth;
    };
    const nodes = document.querySelectorAll("button, select, input, td, .totals");
    return [...nodes].filter(isCutOff).map((node) => node.textContent);
"""

# The colour of each piece of text, and that of the nearest opaque background.
FIND_COLOURS = """
    const background = (node) => {
        const colour = getComputedStyle(node).backgroundColor;
        return colour.startsWith("rgba") ? background(node.parentElement) : colour;
    };
    return [...document.body.querySelectorAll("*")].filter((node) => node.offsetWidth)
        .filter((node) => [...node.childNodes].some((child) => child.data?.trim()))
        .map((node) => [node.textContent, getComputedStyle(node).color, background(node)]);
"""


def contrast(*colours):
    """As WCAG 2 defines it."""
    def luminance(colour):
        channels = [int(each) / 255 for each in re.findall(r"\d+", colour)]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    dark, light = sorted(map(luminance, colours))
    return (light + 0.05) / (dark + 0.05)


class Players(Case):
    def names(self):
        return self.page.texts("td:first-child")

    def kick_button(self, row):
        return self.page.find(f"tbody tr:nth-child({row}) button:last-child")

    def test_rows_hold_still_under_the_pointer_and_the_question_shows_the_id(self):
        self.create()
        bob, cy = self.join("bob"), self.join("cy")
        self.open("view=players")
        until(self.names, ["bob", "cy"].__eq__)
        self.page.point_at(self.kick_button(2)).perform()
        self.join("al")
        self.join("ann")
        self.call("/kick", {"player": self.player("bob")["id"]})
        bob.expect("closed")
        self.expect_row("(bob .* left|al|ann) ", 3)
        self.assertEqual(self.names(), ["bob", "cy", "al", "ann"])

        question = re.escape(f"Kick cy (id {self.player('cy')['id']})?")
        self.page.point_at(self.kick_button(2)).click().perform()
        self.page.answer(question)
        cy.expect("closed: .*kick")
        self.page.point_at(self.page.find(".brand")).perform()
        until(self.names, ["al", "ann"].__eq__)

    def test_rows_hold_still_under_the_focus(self):
        self.create()
        self.join("bob")
        self.open("view=players")
        self.kick_button(1).send_keys(Keys.SHIFT)
        self.join("ann")
        self.assertEqual(until(self.names, lambda names: len(names) == 2), ["bob", "ann"])

    def test_a_stopped_client_is_marked_as_silent(self):
        self.create()
        ann = self.join("ann")
        self.open("view=players")
        self.expect_row(r"ann \S+ connected ENet \d+ ms")
        ann.freeze()
        self.expect_row(r"ann \S+ silent for \d s ENet – – ")
        ann.thaw()
        self.expect_row(r"ann \S+ connected")

    def test_a_stopped_daemon_is_marked_as_stale(self):
        self.create()
        self.join("ann")
        self.open("view=players")
        self.expect_row(r"ann \S+ connected")
        self.daemon.freeze()
        self.addCleanup(self.daemon.thaw)
        self.page.expect("#clock", "stale · the daemon does not answer")
        self.expect_row(r"ann \S+ unknown ENet – – ")
        # Not by a request's timeout, which is far longer and shows a notice.
        self.assertEqual(self.page.texts("#notice"), [""])
        self.daemon.thaw()
        self.page.find("#clock.running")

    def test_a_kick_that_must_wait_or_cannot_be_done_says_so(self):
        self.create()
        ann, settler = self.join("ann"), self.join("settler")
        self.call("/kick", {"player": self.player("settler")["id"]})
        settler.expect("closed")
        self.call("/pause", {})
        self.open("view=players")
        self.kick_button(2).click()
        self.page.expect("#notice",
                         "settler is offline and has no player slot, so cannot be kicked.")
        self.kick_button(1).click()
        self.page.answer("Kick ann .*")
        self.page.expect("#notice",
                         "The session is paused, so ann will be disconnected on its next tick.")
        self.expect_row(r"ann \S+ kicked")
        self.call("/resume", {})
        ann.expect("closed: .*kick")


class Reports(Case):
    def test_all_of_256_sessions_can_be_reached_and_the_sort_is_in_the_address(self):
        self.use_own_daemon("--set", "entries=0")
        rooms = [f"room-{number}" for number in range(1, 256)]
        for room in rooms:
            self.daemon.call("sessions", {"name": room, "kept": True})
            self.daemon.call(f"sessions/{room}/pause", {})
        self.open("view=sessions")
        self.assertEqual(self.page.texts("#session option"), ["default", *rooms])

        def expect_names(names):
            until(lambda: self.page.texts("td:first-child"), names.__eq__)

        expect_names(["default", *rooms[:199]])
        self.page.press("›")
        expect_names(rooms[199:])
        self.page.press("Name")
        self.page.find("[type=search]").send_keys("ROOM-25")
        found = [*rooms[:248:-1], "room-25"]
        expect_names(found)
        self.page.press("room-25")
        self.page.expect("#session :checked", "room-25")
        self.page.back()
        expect_names(found)

    def test_the_profiler_leads_with_the_worst_ticks_system(self):
        self.create_in(self.tower)
        self.spawn(Slow={})
        until(lambda: self.call("/entities")["entities"], [].__eq__)
        self.open("view=profiler")
        self.assertRegex(until(self.page.rows)[0], r"^spike .* (\d\d\d ms|[\d.]+ s)$")

    def use_daemon_that_jams(self, stuck_timeout):
        """After the order "jam", its tick does not end while the returned file exists."""
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.use_own_daemon("--stuck-timeout", stuck_timeout, cwd=folder.name)
        jam = pathlib.Path(folder.name, "jam")
        jam.touch()
        self.addCleanup(jam.unlink, missing_ok=True)
        return jam

    def test_a_stuck_system_is_named(self):
        jam = self.use_daemon_that_jams(stuck_timeout="1")
        self.open("view=profiler")
        self.expect_row("count ")
        self.call("/events", {"name": "Order", "value": {"what": "jam"}})
        self.page.expect(".banner", "The session is stuck in the system jam.")
        self.assertRegex(self.page.texts("#clock")[0], "^stuck in the system jam")
        self.assertTrue(self.page.find(".pair .card").get_property("hidden"))
        jam.unlink()
        self.page.find("#clock.running")

    def test_a_session_is_marked_as_stalled_before_it_counts_as_stuck(self):
        self.use_daemon_that_jams(stuck_timeout="100")
        self.open()
        self.page.expect(".totals", "10 entities")
        self.call("/events", {"name": "Order", "value": {"what": "jam"}})
        self.page.find("#clock.stalled")

    def test_a_window_of_1024_pixels_cuts_nothing_off_and_all_text_has_contrast(self):
        self.create_in(self.tower)
        self.add_bots()
        for kind in ("Coin", "Boss", "Projectile", "Checkpoint", "Barricade", "Elevator"):
            entity = self.spawn(Position={}, Health={}, **{kind: {}})
        self.page.resize(1024)
        self.addCleanup(self.page.resize, WIDTH)
        self.open(f"entity={entity}")
        for view, last in (("world", ".legend :nth-child(7)"), ("players", "tr:nth-child(3)"),
                           ("profiler", "td"), ("tables", "td"), ("sessions", "td"),
                           ("store", ".pair")):
            with self.subTest(view):
                self.page.press(view)
                self.page.find(last)
                self.assertEqual(self.page.execute_script(FIND_CUT_OFF), [])
                colours = self.page.execute_script(FIND_COLOURS)
                self.assertEqual([text for text, *pair in colours if contrast(*pair) < 4.5], [])

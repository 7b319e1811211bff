"""The explorer in a real browser, against a live daemon with bots.

Usage: explorer_test.py BUILD_FOLDER chromium|firefox
"""

import re
import sys
import tempfile
import unittest

from selenium.webdriver import ActionChains
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from browsers import BROWSERS
from programs import Daemon, Program, until

BUILD = sys.argv.pop(1)
BROWSER = BROWSERS[sys.argv.pop(1)]
BOTS = 3


class Explorer(unittest.TestCase):
    """Each test has a session of its own, whose entries stand along the x axis, one apart."""

    @classmethod
    def setUpClass(cls):
        cls.daemon = Daemon(BUILD, "--game", "ledger", "--seed", "1")
        cls.addClassCleanup(cls.daemon.stop)
        cls.page = BROWSER()
        cls.addClassCleanup(cls.page.quit)
        cls.page.resize(1280)

    def tearDown(self):
        self.assertEqual(self.page.console_errors(), [])

    def create(self, entries=11):
        self.session = self._testMethodName[:60]
        order = {"name": self.session, "kept": True, "settings": {"entries": entries}}
        self.daemon.call("sessions", order)

    def open(self, place=""):
        self.page.get(f"{self.daemon.url}#session={self.session}&{place}")
        self.page.expect("#session :checked", self.session)

    def call(self, path="", body=None):
        return self.daemon.call(f"sessions/{self.session}{path}", body)

    def start(self, *words):
        program = Program(*words)
        self.addCleanup(program.stop)
        return program

    def join(self, name):
        program = f"{BUILD}/tests/explorer_mirror"
        mirror = self.start(program, self.daemon.address, self.session, name)
        mirror.expect("luck 0\n")
        return mirror

    def add_bots(self):
        self.start(f"{BUILD}/bin/tickwire-bot", self.daemon.address, "--session", self.session,
                   "--clients", str(BOTS), "--latency", "100", "--duration", "120")

    def field(self, *labels):
        """The inspector's input under a component, any arrays and structs, and a field."""
        component, *groups, name = labels
        path = f"//fieldset[@name='{component}']"
        path += "".join(f"/div/details[starts-with(summary, '{group}')]" for group in groups)
        path += f"/div/div/label[span='{name}']/input"
        return until(lambda: self.page.find_element(By.XPATH, path))

    def enter(self, text, *labels):
        self.page.retype(self.field(*labels), text, Keys.ENTER)

    def click_map(self, x=0):
        """Clicks x pixels to the right of the centre."""
        pointer = ActionChains(self.page, duration=0)
        pointer.move_to_element_with_offset(self.page.find(".map canvas"), x, 0).click().perform()

    def expect_selected(self, x):
        until(lambda: self.field("Place", "x").get_property("value"), lambda text: text == x)

    def test_an_edit_reaches_a_mirror_and_a_refused_one_says_why(self):
        self.create()
        self.add_bots()
        mirror = self.join("ann")
        self.open()
        self.page.press("ann")
        self.enter("101", "Purse", "luck")
        self.page.expect(".field .problem", "Purse.luck must be from -100 to 100")
        self.assertEqual(self.field("Purse", "luck").get_property("value"), "101")
        self.enter("-42", "Purse", "luck")
        mirror.expect("luck 0\nluck -42\n")

    def test_a_name_that_looks_like_markup_is_text(self):
        self.create()
        mirror = self.join("<script>")
        self.open("view=players")
        self.page.expect("td", "<script>")
        self.page.press("View")
        self.page.expect(".inspector h2 bdi", "<script>")
        self.page.expect(".tree bdi", "<script>")
        self.page.expect(".map :checked", "View of <script>")
        self.assertEqual(self.page.texts("body script"), [])
        # Itself, and the entries at 0, 1 and 2, are within 2.5.
        self.page.expect(".totals", "12 entities · 4 seen")

        self.page.press("players")
        self.page.press("Kick")
        self.assertEqual(self.page.switch_to.alert.text, "Kick <script>?")
        self.page.switch_to.alert.accept()
        mirror.expect("closed: .*kick")

    def test_every_type_of_field_can_be_edited(self):
        self.create()
        entity = self.call("/entities", {})["id"]
        self.open(f"entity={entity}")
        self.page.find("[aria-label='Add a component'] [value=Relic]").click()
        self.field("Relic", "cursed").click()
        self.enter("-9223372036854775807", "Relic", "age")
        self.enter("18446744073709551615", "Relic", "mask")
        self.enter("-Infinity", "Relic", "weight")
        self.enter("a <b>", "Relic", "motto")
        self.enter(entity, "Relic", "maker")
        self.enter("0, 2, 0, 0", "Relic", "turn")
        self.enter("7", "Relic", "runes", "1")
        self.enter("102.128006", "Relic", "trail", "1", "y")
        self.field("Relic", "runes", "2").send_keys("9", Keys.ESCAPE)
        relic = {
            "cursed": True,
            "age": "-9223372036854775807",
            "mask": "18446744073709551615",
            "weight": "-Infinity",
            "motto": "a <b>",
            "maker": entity,
            "turn": {"x": 0, "y": 1, "z": 0, "w": 0},
            "runes": [0, 7, 0],
            "trail": [{"x": 0, "y": 0}, {"x": 0, "y": 102.128006}],
        }
        until(lambda: self.call(f"/entities/{entity}")["components"]["Relic"], relic.__eq__)

    def test_the_map_selects_pans_and_zooms(self):
        self.create()
        self.open()
        self.page.expect(".totals", "11 entities")
        self.click_map()
        self.expect_selected("5")

        canvas = self.page.find(".map canvas")
        unit = round(0.88 * min(canvas.size.values()) / 10)
        ActionChains(self.page, duration=0).drag_and_drop_by_offset(canvas, -2 * unit, 0).perform()
        self.click_map()
        self.expect_selected("7")

        wheel = ActionChains(self.page, duration=0)
        wheel.scroll_from_origin(ScrollOrigin.from_element(canvas), 0, -1200).perform()
        self.page.expect(".totals", "1 entity")

    def test_a_crowd_is_a_density_until_it_is_zoomed_into(self):
        self.create(entries=6000)
        self.open()
        self.page.expect(".totals", "6,000 entities · zoom in to see each")
        first_page = self.page.texts(".tree code")
        self.click_map()
        until(lambda: self.page.texts(".totals")[0], re.compile(r"[\d,]+ entities").fullmatch)
        self.page.press("›")
        until(lambda: self.page.texts(".tree code"),
              lambda ids: len(ids) == 100 and not set(ids) & set(first_page))

    def test_children_unfold_beneath_their_parent_and_can_be_found(self):
        self.create(entries=0)
        ship = self.call("/entities", {"name": "ship"})["id"]
        self.call("/entities", {"name": "turret", "parent": ship})
        self.call("/entities", {"name": "wreck"})
        self.open()

        def expect_names(*names):
            until(lambda: [name for name in self.page.texts(".tree bdi") if name != "Audited"],
                  list(names).__eq__)

        expect_names("ship", "wreck")
        self.page.find(".fold:enabled").click()
        expect_names("ship", "turret", "wreck")
        self.page.find(".entities [type=search]").send_keys("urr")
        expect_names("turret")

    def test_a_paused_session_steps_one_tick(self):
        self.create()
        self.open()
        self.page.find("#pause:enabled").click()
        tick = until(self.call, lambda session: session["paused"])["tick"]
        self.page.press("Step")
        self.page.expect("#clock", f"paused · tick {tick + 1:,}")
        self.page.press("Resume")
        until(self.call, lambda session: session["tick"] > tick + 1)

    def test_the_reports_show_the_sessions_figures(self):
        self.create(entries=1234)
        self.add_bots()

        def expect_row(pattern, times=1):
            script = "return [...document.querySelectorAll('tr')].map((row) => row.innerText)"
            until(lambda: [" ".join(row.split()) for row in self.page.execute_script(script)],
                  lambda rows: sum(bool(re.match(pattern, row)) for row in rows) == times)

        self.open("view=tables")
        expect_row(r"Entry\s?Place 1,234 [\d.]+ kB")
        self.page.press("profiler")
        expect_row(r"count [\d.]+ [nµm]s [\d.]+ [nµm]s")
        expect_row(r"Purse [\d.]+ k?B [1-9][\d.]* k?B/s")
        self.page.press("players")
        expect_row(r".* connected [1-9]\d\d ms [\d.]+% \d+ [\d.]+ kB/s", BOTS)
        self.page.press("sessions")
        expect_row(rf"{self.session} running {BOTS} 0 1,23\d [\d,]+ 60 Hz")

    def test_it_asks_for_a_token_and_says_when_the_daemon_is_gone(self):
        token = "a-token-that-is-long-enough-for-the-daemon"
        with tempfile.NamedTemporaryFile("w") as file:
            print(token, file=file, flush=True)
            guarded = Daemon(BUILD, "--game", "ledger", "--admin-token-file", file.name)
        self.addCleanup(guarded.stop)
        self.page.get(guarded.url)
        self.page.find("dialog[open] input").send_keys("a guess", Keys.ENTER)
        self.page.expect("dialog[open] .problem", "That is not its token.")
        self.page.find("dialog[open] input").send_keys(token, Keys.ENTER)
        self.page.expect(".totals", "10 entities")
        guarded.stop()
        self.page.expect("#notice", "The daemon does not answer.")


unittest.main()

"""Each of the explorer's parts, once. These tests also run behind a reverse proxy."""

import re
import tempfile

from selenium.webdriver import ActionChains
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.keys import Keys

from fixture import BOTS, Case
from programs import until


class Core(Case):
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
        self.page.answer(r"Kick <script> .*\?")
        mirror.expect("closed: .*kick")

    def test_every_type_of_field_can_be_edited(self):
        self.create()
        entity = self.call("/entities", {})["id"]
        self.open(f"entity={entity}")
        self.page.find("[aria-label='Add a component'] [value=Relic]").click()
        self.page.press("Add")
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
        self.expect_value("5", "Place", "x")

        canvas = self.page.find(".map canvas")
        unit = round(0.88 * min(canvas.size.values()) / 10)
        ActionChains(self.page, duration=0).drag_and_drop_by_offset(canvas, -2 * unit, 0).perform()
        self.click_map()
        self.expect_value("7", "Place", "x")

        wheel = ActionChains(self.page, duration=0)
        wheel.scroll_from_origin(ScrollOrigin.from_element(canvas), 0, -1200).perform()
        self.page.expect(".totals", "1 of 11 entities")

    def test_a_crowd_is_a_density_until_it_is_zoomed_into(self):
        self.create(entries=6000)
        self.open()
        self.page.expect(".totals", "6,000 entities · zoom in to see each")
        first_page = self.page.texts(".tree code")
        self.click_map()
        zoomed_in = re.compile(r"[\d,]+ of 6,000 entities")
        until(lambda: self.page.texts(".totals")[0], zoomed_in.fullmatch)
        self.page.press("›")
        until(lambda: self.page.texts(".tree code"),
              lambda ids: len(ids) == 100 and not set(ids) & set(first_page))

    def test_children_unfold_beneath_their_parent_and_can_be_found(self):
        self.create(entries=0)
        ship = self.call("/entities", {"name": "ship"})["id"]
        self.call("/entities", {"name": "turret", "parent": ship})
        self.call("/entities", {"name": "wreck"})
        self.open()
        self.expect_list("ship", "wreck")
        self.page.find(".fold:enabled").click()
        self.expect_list("ship", "turret", "wreck")
        self.page.find(".entities [type=search]").send_keys("urr")
        self.expect_list("turret")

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
        self.open("view=tables")
        self.expect_row(r"Entry\s?Place 1,234 [\d.]+ kB")
        self.page.press("profiler")
        self.expect_row(r"count [\d.]+ [nµm]s [\d.]+ [nµm]s")
        self.expect_row(r"Purse [\d.]+ k?B [1-9][\d.]* k?B/s")
        self.page.press("players")
        self.expect_row(r".* connected ENet [1-9]\d\d ms [\d.]+% \d+ [\d.]+ kB/s", BOTS)
        self.page.press("sessions")
        self.expect_row(rf"{self.session} running {BOTS} 0 1,23\d [\d,]+ 60 Hz")

    def test_it_asks_for_a_token_and_says_when_the_daemon_is_gone(self):
        token = "a-token-that-is-long-enough-for-the-daemon"
        with tempfile.NamedTemporaryFile("w") as file:
            print(token, file=file, flush=True)
            self.use_own_daemon("--admin-token-file", file.name)
        self.page.get(self.daemon.page_url)
        self.page.find("dialog[open] input").send_keys("a guess", Keys.ENTER)
        self.page.expect("dialog[open] .problem", "That is not its token.")
        self.page.find("dialog[open] input").send_keys(token, Keys.ENTER)
        self.page.expect(".totals", "10 entities")
        self.daemon.stop()
        self.page.expect("#notice", "The daemon does not answer.")
        self.page.expect("#clock", "stale · the daemon does not answer")

"""What the explorer sends to a live world, and what it must not."""

from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

from fixture import Case
from programs import until


class Edits(Case):
    def open_hero(self):
        self.create_in(self.tower)
        self.hero = self.spawn(Position={}, Health={"points": 50}, Boss={})
        self.open(f"entity={self.hero}")
        self.expect_value("50", "Health", "points")

    def type_points(self, text):
        field = self.field("Health", "points")
        self.page.retype(field, text)
        return field

    def expect_points(self, points):
        until(lambda: self.components(self.hero)["Health"]["points"], points.__eq__)

    def test_a_list_shows_its_elements_and_takes_a_length(self):
        self.create_in(self.tower)
        holder = self.spawn(Bag={"items": [{"kind": 4}]})
        self.open(f"entity={holder}")
        self.expect_value("4", "Bag", "items", "0", "kind")
        self.enter("2", "Bag", "items", "length")
        self.enter("7", "Bag", "items", "1", "kind")
        until(lambda: [item["kind"] for item in self.components(holder)["Bag"]["items"]],
              [4, 7].__eq__)
        self.edit(holder, Bag={"items": []})
        until(lambda: self.page.texts("fieldset[name=Bag] summary"), ["items [up to 20]"].__eq__)

    def test_no_single_key_changes_the_world(self):
        self.open_hero()
        before = self.components(self.hero)
        self.page.find("[aria-label='Add a component']").send_keys("c", Keys.DOWN)
        self.page.press("Boss")
        self.page.keys("p", "P", ".")
        self.let_the_page_act()
        self.assertFalse(self.call()["paused"])
        self.assertEqual(self.components(self.hero), before)

    def test_space_does_not_repeat_a_click_and_shortcuts_take_alt(self):
        self.create()
        relic = self.spawn(Relic={})
        self.open(f"entity={relic}")
        self.field("Relic", "cursed").click()
        self.let_the_page_act()
        self.page.keys(" ")
        self.page.press("Pause")
        self.page.expect("#pause", "Resume")
        self.page.keys(" ", Keys.ENTER)
        tick = self.call()["tick"]

        def press_with_alt(key):
            ActionChains(self.page).key_down(Keys.ALT).send_keys(key).key_up(Keys.ALT).perform()

        press_with_alt(".")
        self.page.expect("#clock", f"paused · tick {tick + 1:,}")
        self.assertTrue(self.components(relic)["Relic"]["cursed"])
        press_with_alt("p")
        self.page.expect("#pause", "Pause")

    def test_half_a_value_is_dropped_when_the_game_removes_the_component(self):
        self.open_hero()
        self.type_points("7")
        self.edit(self.hero, Health=None)
        until(lambda: self.page.texts("fieldset[name=Health]"), [].__eq__)
        self.let_the_page_act()
        self.assertNotIn("Health", self.components(self.hero))

    def test_half_a_value_is_dropped_on_going_back(self):
        self.open_hero()
        self.page.press("Boss")
        self.page.find("[aria-label=Component] [value=Health]").click()
        self.type_points("7")
        self.page.back()
        self.expect_value("50", "Health", "points")

        self.page.press("tables")
        self.page.press("world")
        self.type_points("8")
        self.page.back()
        self.let_the_page_act()
        self.assertEqual(self.components(self.hero)["Health"]["points"], 50)

    def test_a_refusal_is_shown_after_a_click_elsewhere(self):
        self.open_hero()
        self.type_points("300")
        self.click_map(100)
        self.page.expect("#notice", "Health.points must be from 0 to 100")

    def test_enter_keeps_the_focus_and_tab_sends_too(self):
        self.open_hero()
        field = self.type_points("300" + Keys.ENTER)
        self.page.expect(".field .problem", "Health.points must be from 0 to 100")
        self.assertEqual(self.page.switch_to.active_element, field)
        self.page.keys(Keys.BACKSPACE, Keys.ENTER)
        self.expect_points(30)
        self.assertEqual(self.page.switch_to.active_element, field)

        self.edit(self.hero, Health={"points": 31})
        self.expect_value("31", "Health", "points")
        self.page.keys("9", Keys.TAB)
        self.expect_points(9)

    def test_a_refusal_gives_the_range_and_not_the_type(self):
        self.open_hero()
        self.enter("300", "Health", "points")
        self.page.expect(".field .problem", "Health.points must be from 0 to 100")
        self.enter("300", "Health", "armour")
        self.page.expect(".field .problem", "Health.armour must be a whole number from 0 to 255")

    def test_a_dead_id_is_refused_or_marked(self):
        self.create()
        maker = self.spawn()
        relic = self.spawn(Relic={"maker": maker})
        self.open(f"entity={relic}")
        self.enter("77", "Relic", "maker")
        self.page.expect(".field .problem", "there is no entity 77")
        self.assertEqual(self.components(relic)["Relic"]["maker"], maker)
        self.page.keys(Keys.ESCAPE)
        self.call(f"/entities/{maker}", method="DELETE")
        self.page.expect(".field .problem", f"There is no entity {maker}.")

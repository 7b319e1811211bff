"""The map and the list of entities."""

from selenium.webdriver.common.keys import Keys

from fixture import Case
from programs import until

# Keeps the texts of the frame that the map drew last.
RECORD_TEXTS = """
    const context = CanvasRenderingContext2D.prototype;
    const { clearRect, fillText } = context;
    const page = document.documentElement.dataset;
    context.clearRect = function (...rest) { page.drawn = ""; clearRect.apply(this, rest); };
    context.fillText = function (...rest) {
        page.drawn += `${rest[0]}|`;
        fillText.apply(this, rest);
    };
"""

IS_SELECTED_ROW_IN_SIGHT = """
    const row = document.querySelector(".tree .selected");
    const box = row?.getBoundingClientRect();
    return row?.contains(document.elementFromPoint(box.x + 60, box.y + box.height / 2));
"""


class World(Case):
    def expect_drawn(self, text):
        script = "return document.documentElement.dataset.drawn?.split('|') ?? []"
        until(lambda: self.page.execute_script(script), lambda texts: text in texts)

    def search(self, text):
        self.page.retype(self.page.find(".entities [type=search]"), text)

    def test_follow_survives_a_respawn_and_ends_with_the_entity(self):
        self.create()
        runner = self.spawn(Place={"x": 3, "y": 2})
        self.open(f"entity={runner}")
        self.page.execute_script(RECORD_TEXTS)
        self.page.expect(".totals", "12 entities")
        self.page.find(".map header [aria-pressed]:enabled").click()
        self.let_the_page_act()
        self.edit(runner, Place={"x": 500, "y": 300})
        self.expect_drawn("500")
        self.page.expect(".map header [aria-pressed=true]", "Follow")
        self.call(f"/entities/{runner}", method="DELETE")
        self.page.expect(".map header [aria-pressed=false]", "Follow")

    def test_the_map_shows_an_entitys_name(self):
        self.create_in(self.tower)
        boss = self.spawn(Position={}, Boss={})
        self.open(f"entity={boss}")
        self.page.execute_script(RECORD_TEXTS)
        self.expect_drawn("Boss")
        self.page.find(".entity-form:not([hidden]) input").send_keys("Grendel", Keys.ENTER)
        self.expect_drawn("Grendel")

    def test_search_finds_what_the_list_shows(self):
        self.create_in(self.tower)
        coin = self.spawn(Coin={})
        self.spawn("Big Boss", Health={})
        self.spawn(Boss={})
        self.open()
        self.search("coin")
        self.expect_list("Coin")
        self.search("BOSS")
        self.expect_list("Big Boss", "Boss")
        self.page.find("[aria-label=Component] [value=Health]").click()
        self.expect_list("Big Boss")
        self.search(coin)
        self.expect_list()
        self.page.find("[aria-label=Component] [value=Coin]").click()
        self.expect_list("Coin")

    def test_the_list_shows_what_the_map_selects(self):
        self.create(entries=151)
        self.open()
        self.page.expect(".totals", "151 entities")
        width = self.page.find(".map canvas").size["width"]
        for x in (0, round(0.4 * width)):  # far down the first page, and on the second
            before = self.page.texts(".inspector h2 code")
            self.click_map(x)
            selected = until(lambda: self.page.texts(".inspector h2 code"), before.__ne__)
            until(lambda: self.page.texts(".tree .selected code"), selected.__eq__)
            until(lambda: self.page.execute_script(IS_SELECTED_ROW_IN_SIGHT))

    def test_the_list_unfolds_to_the_selection(self):
        self.create(entries=0)
        bunk = self.spawn("bunk", self.spawn("cabin", self.spawn("ship")))
        self.open(f"entity={bunk}")
        self.expect_list("ship", "cabin", "bunk")

    def test_the_count_of_what_a_player_sees_does_not_depend_on_the_zoom(self):
        self.create()
        self.join("ann")
        self.open(f"player={self.player('ann')['entity']}")
        self.page.expect(".totals", "12 entities · 4 seen")
        self.page.find(".map canvas").send_keys("+" * 8)
        self.page.expect(".totals", "1 of 12 entities · 4 seen")

    def test_the_map_stays_fitted_until_the_user_moves_it(self):
        self.create(entries=0)
        self.open()
        self.page.expect(".totals", "0 entities")
        self.spawn(Place={})
        self.page.expect(".totals", "1 entity")
        self.spawn(Place={"x": 900})
        self.page.expect(".totals", "2 entities")
        self.page.press("−")
        self.spawn(Place={"x": 90000})
        self.let_the_page_act()
        self.page.expect(".totals", "2 of 3 entities")

    def test_the_axes_are_in_the_address(self):
        self.create_in(self.tower)
        self.spawn(Position={"z": 700})
        self.open()
        self.page.expect(".totals", "1 entity")
        self.page.find("[aria-label=Axes] :nth-child(2)").click()
        self.page.refresh()
        self.page.execute_script(RECORD_TEXTS)
        self.page.expect("[aria-label=Axes] :checked", "xz")
        self.expect_drawn("700")

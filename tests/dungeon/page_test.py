"""Plays the dungeon's page in Chromium, from the login to a sale: page_test.py BUILD_FOLDER"""

import contextlib
import pathlib
import sys

from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

from browsers import Chromium
from programs import Daemon, until

GAME = pathlib.Path(__file__).resolve().parents[2] / "examples/dungeon/game.lua"
NAME = "<i>Ada"


def read(page, expression):
    return page.execute_script(f"return {expression}")


def await_place(page, place):
    until(lambda: read(page, "document.body.dataset.place"), place.__eq__)


def log_in(page, url):
    page.get(url)
    page.retype(page.find("#name"), NAME, Keys.ENTER)
    await_place(page, "town")


def walk_into_a_wall(page):
    """The page's step must stop exactly where the server's does."""
    ActionChains(page).key_down("s").perform()
    until(lambda: read(page, "client.player.newest('Position').y") > 12.5)
    tick = read(page, "client.status.tick")
    until(lambda: read(page, "client.status.tick") > tick + 15)
    predicted, real = read(page, "['get', 'newest'].map((how) => client.player[how]('Position').y)")
    assert abs(predicted - real) < 0.1, (predicted, real)
    ActionChains(page).key_up("s").perform()


def play(page, daemon, url):
    log_in(page, url)
    walk_into_a_wall(page)
    page.keys(Keys.ENTER, "<b>hello", Keys.ENTER)
    page.expect("#lines li", f"{NAME} <b>hello")
    page.find("#code").send_keys("AAAAAA", Keys.ENTER)
    until(lambda: page.texts("#notice")[0])

    page.press("Open a private crypt")
    await_place(page, "crypt")
    code, = page.texts("#crypt-code")
    loot = {"Position": read(page, "client.player.newest('Position')"),
            "Loot": {"kind": "gem", "power": 3}}
    daemon.call(f"sessions/{code}/entities", {"components": loot})
    page.find("#bag img")
    page.press("Back to the town")
    await_place(page, "town")
    assert read(page, "[client.transport, client.status.transfers]") == ["webtransport", 2]

    log_in(page, url)
    page.find("#bag img").click()
    page.expect("#gold", "30")
    page.expect("#leaders li", f"{NAME}30")
    assert page.console_errors() == []


with contextlib.ExitStack() as stack:
    daemon = Daemon(sys.argv[1], "--game", GAME, "--web", "127.0.0.1:0")
    stack.callback(daemon.stop)
    page = Chromium()
    stack.callback(page.quit)
    page.set_window_size(800, 500)  # without a graphics card, each pixel costs
    play(page, daemon, daemon.web_url())

"""Plays the card game's page in Chromium against its bot: page_test.py BUILD_FOLDER"""

import contextlib
import pathlib
import subprocess
import sys

from selenium.webdriver.common.keys import Keys

from browsers import Chromium
from programs import Daemon, Program, until

BUILD = sys.argv[1]
GAME = pathlib.Path(__file__).resolve().parents[2] / "examples/cards"
NAME = "<i>Ada"


def check_types():
    command = [f"{BUILD}/bin/tickwire-ctl", "types", "typescript", "--game", GAME / "game.lua"]
    assert subprocess.check_output(command, text=True) == (GAME / "web/cards.d.ts").read_text()


def play_a_card(page, hand):
    """Tries each card until the server takes one."""
    for i in range(7):
        page.find(f"#near-hand :nth-child({i + 1})").click()
        until(lambda: page.texts("#notice")[0] or page.texts("#near-hand button") != hand)
        if not page.texts("#notice")[0]:
            return
        assert page.texts("#notice")[0].startswith("You must play")
    raise AssertionError("every card was refused")


def play(page, url):
    page.get(url)
    page.retype(page.find("#name"), NAME, Keys.ENTER)
    page.expect("#member", f"{NAME} · 1000 · not ranked yet")
    page.press("Ranked match")
    page.expect("#status", "Your turn")

    hand = page.texts("#near-hand button")
    page.refresh()
    until(lambda: page.texts("#near-hand button"), hand.__eq__)
    assert len(hand) == 7 and set(page.texts("#far-hand .card")) == {""}
    play_a_card(page, hand)

    page.press("Give up")
    page.expect("#leaders li", f"2. {NAME}984")
    assert page.console_errors() == []


check_types()
with contextlib.ExitStack() as stack:
    daemon = Daemon(BUILD, "--game", GAME / "game.lua", "--web", "127.0.0.1:0",
                    "--set", "turn_seconds=600")
    stack.callback(daemon.stop)
    page = Chromium()
    stack.callback(page.quit)
    page.set_window_size(600, 600)  # without a graphics card, each pixel costs
    bot = Program(f"{BUILD}/bin/tickwire-bot", daemon.address, "--script", GAME / "bot.lua",
                  "--clients", "1", "--duration", "600")
    stack.callback(bot.stop)
    play(page, daemon.expect(r"play in a browser at (\S+)")[1])

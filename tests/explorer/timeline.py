"""The timeline of a replay."""

import os
import shutil
import tempfile

from selenium.webdriver.common.keys import Keys

from fixture import Case, start_daemon
from programs import until

GAME = os.path.join(os.path.dirname(__file__), "../replay/game.lua")


class Timeline(Case):
    def replay_changed_game(self):
        """Forty ticks, of which the twelfth goes another way."""
        folder = tempfile.mkdtemp()
        self.addCleanup(shutil.rmtree, folder)
        self.daemon = start_daemon(self.addCleanup, "--game", GAME, "--record", "--record-dir",
                                   folder)
        self.session = "default"
        until(lambda: self.call()["tick"] >= 40)
        file = self.call("/recording", method="DELETE")["file"]
        with open(GAME) as original, open(f"{folder}/game.lua", "w") as changed:
            changed.write(original.read().replace("-- A change goes here.",
                                                  "if tw.tick() == 12 then stir(1) end"))
        self.daemon = start_daemon(self.addCleanup, "--game", changed.name, "--replay", file,
                                   "--replay-speed", "0", "--replay-from", "5")

    def expect_tick(self, tick):
        self.page.expect("#clock", f"replay · tick {tick}")
        self.expect_value(str(tick), "Clock", "tick")

    def test_steps_either_way_scrubs_and_finds_the_difference(self):
        self.replay_changed_game()
        self.open(f"entity={self.call('/entities?name=clock')['entities'][0]['id']}")
        self.expect_tick(5)
        self.page.press("Step", "//footer")
        self.expect_tick(6)
        self.page.press("Back")
        self.page.press("Back")
        self.expect_tick(4)

        last = self.call("/timeline")["last_tick"]
        self.page.find("#timeline [type=range]").send_keys(Keys.END)
        self.expect_tick(last)
        self.page.press("tick 12 differs in Mix")
        self.expect_tick(12)
        self.page.press("Play")
        self.expect_tick(last)

        # The page has yet to hear that the replay is at tick 20, as when it plays fast.
        self.page.expect("#timeline button:nth-child(2)", "Pause")
        self.page.execute_script("""const seek = new XMLHttpRequest();
            seek.open("POST", "v1/sessions/default/timeline", false);
            seek.send('{"tick": 20, "speed": 0}');
            const back = document.querySelector("#timeline button");
            back.click();
            back.click();""")
        self.expect_tick(18)

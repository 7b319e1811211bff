"""The editor of rules."""

import json
import re
import tempfile
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from fixture import BUILD, Case, start_daemon
from programs import Program, until

ARENA = ("--set", "enemies=0", "--set", "coins=0", "--set", "magnets=0")
MARKUP = "<img src=x onerror=alert(1)>"
WATCHER = """return function(client, bot)
    bot:await(function() return client:player().Position end, 30)
    print("player", client:player():id())
    while true do
        for _, _, at in client:each("Coin", "Position") do
            print(("coin at %.0f"):format(at.x))
        end
        bot:sleep(0)
    end
end"""


class Rules(Case):
    def host(self, file, *options):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.file = self.folder / "game.json"
        self.file.write_text(json.dumps(file))
        self.daemon = start_daemon(self.addCleanup, "--game", self.file, *options)
        self.session = "default"
        self.open("view=rules")
        self.page.find(".lua li + li")

    def block(self, words, within="blocklyWorkspace"):
        """The first label that has these words, of a block on the page or in the open palette."""
        flyout = "ancestor::*[contains(@class, 'blocklyFlyout')]"
        where = flyout if within == "palette" else f"not({flyout})"
        path = f"//*[name()='text'][translate(., '\u00a0', ' ')='{words}'][{where}]"
        return until(lambda: next(filter(lambda each: each.is_displayed(),
                                         self.page.find_elements(By.XPATH, path)), None))

    def drag(self, category, words, target, x, y):
        self.page.find_element(By.XPATH, f"//*[@role='treeitem'][.='{category}']").click()
        source = self.block(words, "palette")
        actions = webdriver.ActionChains(self.page, duration=0)
        actions.move_to_element_with_offset(source, 4 - source.rect["width"] // 2, 0)
        actions.click_and_hold().move_by_offset(40, 0)
        left = x - target.rect["width"] // 2
        actions.move_to_element_with_offset(target, left - 1, y).move_by_offset(1, 0)
        actions.release().perform()

    def retype(self, old, new):
        self.block(old).click()
        self.page.retype(self.page.find(".blocklyHtmlInput"), new, Keys.ENTER)

    def apply(self):
        until(lambda: self.page.find(".rules .primary").is_enabled())
        self.page.press("Apply")

    def saved_rules(self):
        return json.loads(self.file.read_text())["rules"]

    def test_a_magnet_is_dragged_together_and_a_client_sees_it_pull(self):
        self.host({"library": "arena"}, "--edit-rules", *ARENA)
        (self.folder / "bot.lua").write_text(WATCHER)
        bot = Program(f"{BUILD}/bin/tickwire-bot", self.daemon.address, "--clients", "1",
                      "--duration", "120", "--script", self.folder / "bot.lua")
        self.addCleanup(bot.stop)
        self.edit(bot.expect(r"player\s+(\d+)")[1], Position={"x": 100, "y": 100})
        self.spawn(Coin={}, Collectable={}, Position={"x": 109, "y": 100})
        bot.expect("coin at 109")

        self.drag("Player", "rule", self.page.find(".rules .canvas"), 220, -250)
        self.drag("Collectable", "for each", self.block("each tick, for each"), 14, 34)
        self.drag("Entities", "move", self.block("for each"), 14, 34)
        self.page.expect(".lua li", "        tw.move_toward(other, it, 10 * dt)\n")
        self.retype("my rule", "magnet")
        self.assertNotRegex(bot.output(), "coin at 10[0-8]")
        self.apply()

        bot.expect("coin at 10[2-5]")
        self.assertEqual(self.saved_rules(), [["each tick for", "magnet", "it", "Player", "", "", [
            ["for each near", "other", "Collectable", 10, "it", [["move", "other", "it", 10]]]]]])
        until(lambda: self.page.texts(".rule-time"), lambda all: re.search("a.tick", "".join(all)))

    def test_every_block_comes_back_as_it_was(self):
        file = json.loads((Path(__file__).parent / "../rules/blocks.json").read_text())
        file["rules"][7][1] += [["log", "5"], ["log", True], ["note", MARKUP]]
        self.host(file, "--edit-rules")
        self.page.execute_script("""Blockly.getMainWorkspace().getBlockById("/7/1/3")
            .getInputTargetBlock("1").setFieldValue("-2.5", "value")""")
        self.apply()
        self.page.expect(".rules .state", "These rules are running.")
        file["rules"][7][1][3] = ["log", -2.5]
        self.assertEqual(self.saved_rules(), file["rules"])
        self.assertEqual(self.page.texts(".rules img"), [])

    def test_mistakes_are_marked_and_edits_are_kept(self):
        counter = ["component", "Counter", "nobody", [["field", "n", "whole number"]]]
        rules = [["on start", [["spawn", "it", [["with value", "Counter.n", 1]]]]], counter]
        self.host({"rules": rules}, "--edit-rules")

        self.retype("1", "0.5")
        self.apply()
        until(lambda: "must be a whole number" in "".join(self.page.texts(".problems li")))
        self.assertEqual(len(self.page.texts(".failing")), 1)
        self.assertEqual(self.saved_rules(), rules)

        self.retype("Counter", "Tally")
        self.page.expect(".problems li", "the game has no field Counter.n")
        self.page.press("Undo")
        until(lambda: not self.page.texts(".failing"))

        self.retype("0.5", "2")
        self.page.expect(".rules .state", "Not applied yet")
        self.page.refresh()
        self.block("2")

        revision = self.daemon.call("rules")["revision"]
        self.daemon.call("rules", {"rules": [counter], "revision": revision}, "PUT")
        until(lambda: self.page.find(".rules .banner").is_displayed())
        self.assertFalse(self.page.find(".rules .primary").is_enabled())
        self.page.press("Replace theirs")
        rules[0][1] = [["spawn", "it", [["with value", "Counter.n", 2]]]]
        until(self.saved_rules, rules.__eq__)

    def test_loose_blocks_outlast_the_rules_of_another(self):
        self.host({}, "--edit-rules")
        self.drag("Entities", "despawn", self.page.find(".rules .canvas"), 220, -250)
        self.block("despawn")
        revision = self.daemon.call("rules")["revision"]
        self.daemon.call("rules", {"rules": [["on start", []]], "revision": revision}, "PUT")
        until(lambda: self.page.find(".rules .banner").is_displayed())
        self.block("despawn")

    def test_without_the_option_the_rules_are_only_shown(self):
        self.host({"rules": [["on start", []]]})
        self.block("when the world is new")
        self.page.expect(".rules .state", "To edit, start the daemon with --edit-rules.")
        self.assertFalse(self.page.find(".rules .primary").is_displayed())

"""The page of the store and the calls."""

import contextlib
import sqlite3
import tempfile
import threading
import urllib.error

from selenium.webdriver.common.keys import Keys

from fixture import Case
from programs import until

MARKUP = "<img src=x>&a"


class Store(Case):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.path = f"{folder.name}/store.db"
        self.use_own_daemon("--store", f"sqlite:{self.path}")

    def put(self, collection, key, **fields):
        self.daemon.call("store/value", {"collection": collection, "key": key, **fields}, "PUT")

    def expect_first_keys(self, *keys):
        until(lambda: self.page.texts(".report > div > .card:only-child td:first-child"),
              lambda shown: shown[:len(keys)] == list(keys))

    def test_a_leaderboard_is_paged_and_searched_and_its_text_stays_text(self):
        for score in range(52):
            self.put(MARKUP, f"p{score:02}", score=score, value=f'"{MARKUP}"')
        self.open("view=store")
        self.page.press(MARKUP)
        self.expect_first_keys("p51", "p50")
        self.page.press("Next", "//section[h2!='Collections']")
        self.expect_first_keys("p01", "p00")
        self.page.press("p01")
        self.page.expect(".value", f'p01: version 3, score 1, rank 51\n"{MARKUP}"')
        self.page.press("List by key")
        self.expect_first_keys("p00", "p01")
        self.assertEqual(self.page.texts("main img"), [])
        self.page.retype(self.page.find("[aria-label=Key]"), "p40", Keys.ENTER)
        self.page.expect(".value", f'p40: version 42, score 40, rank 12\n"{MARKUP}"')

    def test_a_label_is_listed_as_text(self):
        game = self.path + ".lua"
        with open(game, "w") as file:
            file.write(f"""local tw = require "tickwire"
                tw.game {{ name = "g",
                    setup = function() tw.label {{ title = "{MARKUP}" }} end }}""")
        self.use_own_daemon("--game", game)
        self.open("view=store")
        self.expect_row(f'default {{"title":"{MARKUP}"}} 0 1,024')

    def test_a_call_that_waits_is_listed(self):
        self.put("heroes", "ann", value="1")
        self.open("view=store")
        self.expect_row("heroes")
        seen = threading.Event()

        def keep_writing():
            while not seen.is_set():
                with contextlib.suppress(urllib.error.HTTPError):
                    self.put("heroes", "ann", value="2")

        writer = threading.Thread(target=keep_writing)
        with contextlib.closing(sqlite3.connect(self.path)) as other_program:
            other_program.execute("BEGIN IMMEDIATE")
            writer.start()
            self.addCleanup(writer.join)
            self.addCleanup(seen.set)
            self.expect_row(r"\(admin\) store write heroes")

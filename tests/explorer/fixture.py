"""The browser and the daemons that all tests share. Each test has a session of its own."""

import os
import re
import sys
import unittest

from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from browsers import BROWSERS
from manual import code_blocks
from nginx import Nginx
from programs import Daemon, Program, until

BUILD = os.path.abspath(sys.argv.pop(1))
BROWSER = BROWSERS[sys.argv.pop(1)]
USES_PROXY = "--proxy" in sys.argv
if USES_PROXY:
    sys.argv.remove("--proxy")

TOWER = os.path.join(os.path.dirname(__file__), "game.lua")
BOTS = 3
WIDTH = 1280


def start_daemon(add_cleanup, *options, cwd=None):
    """The daemon's `page_url` is where the browser finds it."""
    daemon = Daemon(BUILD, *options, cwd=cwd)
    add_cleanup(daemon.stop)
    daemon.page_url = daemon.url
    if USES_PROXY:
        location = code_blocks("explorer.md", "nginx")[0]
        location = location.replace("http://127.0.0.1:7780/", daemon.url)
        proxy = Nginx(BUILD, f"server {{ listen ADDRESS; {location} }}")
        add_cleanup(proxy.stop)
        daemon.page_url = f"http://127.0.0.1:{proxy.port}/tickwire/"
    return daemon


def start(add_cleanup):
    Case.ledger = start_daemon(add_cleanup, "--game", "ledger", "--seed", "1")
    Case.tower = start_daemon(add_cleanup, "--game", TOWER)
    Case.page = BROWSER()
    add_cleanup(Case.page.quit)
    Case.page.resize(WIDTH)


class Case(unittest.TestCase):
    def tearDown(self):
        self.page.point_at(self.page.find(".brand")).perform()
        self.page.get("about:blank")
        self.assertEqual(self.page.console_errors(), [])

    def create(self, entries=11):
        """A session of the ledger game, whose entries stand along the x axis, one apart."""
        self.create_in(self.ledger, entries=entries)

    def create_in(self, daemon, **settings):
        self.daemon, self.session = daemon, self._testMethodName[:60]
        daemon.call("sessions", {"name": self.session, "kept": True, "settings": settings})
        self.addCleanup(self.call, method="DELETE")

    def use_own_daemon(self, *options, cwd=None):
        self.daemon = start_daemon(self.addCleanup, "--game", "ledger", *options, cwd=cwd)
        self.session = "default"

    def open(self, place=""):
        self.page.get(f"{self.daemon.page_url}#session={self.session}&{place}")
        self.page.expect("#session :checked", self.session)

    def call(self, path="", body=None, method=None):
        return self.daemon.call(f"sessions/{self.session}{path}", body, method)

    def spawn(self, name=None, parent=None, **components):
        body = {"name": name, "parent": parent, "components": components}
        return self.call("/entities", body)["id"]

    def edit(self, entity, **components):
        self.call(f"/entities/{entity}", {"components": components}, "PATCH")

    def components(self, entity):
        return self.call(f"/entities/{entity}")["components"]

    def start(self, *words):
        program = Program(*words)
        self.addCleanup(program.stop)
        return program

    def join(self, name):
        """A player of the ledger game."""
        program = f"{BUILD}/tests/explorer_mirror"
        mirror = self.start(program, self.daemon.address, self.session, name)
        mirror.expect("luck 0\n")
        return mirror

    def player(self, name):
        return next(each for each in self.call("/players")["players"] if each["name"] == name)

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
        self.page.point_at(self.page.find(".map canvas"), x).click().perform()

    def expect_value(self, text, *labels):
        until(lambda: self.field(*labels).get_property("value"), text.__eq__)

    def expect_row(self, pattern, times=1):
        until(self.page.rows,
              lambda rows: sum(bool(re.match(pattern, row)) for row in rows) == times)

    def expect_list(self, *labels):
        until(lambda: self.page.texts(".scroll > .tree bdi"),
              lambda shown: [each for each in shown if each != "Audited"] == list(labels))

    def let_the_page_act(self):
        """Waits for the page's clock to change twice, by when it has sent what it meant to."""
        for _ in range(2):
            before = self.page.texts("#clock")
            until(lambda: self.page.texts("#clock"), before.__ne__)

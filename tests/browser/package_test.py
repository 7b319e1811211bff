"""The package as its users get it, installed outside the checkout, and the manual's code.

Usage: package_test.py BUILD_FOLDER
"""

import pathlib
import sys
import tempfile
import unittest

from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

from browsers import Chromium
from manual import code_blocks
from programs import Daemon, Program, run, until

BUILD = sys.argv.pop(1)
ROOT = pathlib.Path(__file__).parents[2]
FILE_SERVER = (sys.executable, "-um", "http.server", "--bind", "127.0.0.1", "0")
VITE = "vite@6.3.5"

PAGE = """<!doctype html><p></p><script type="module">
import { connect } from "%s";
connect("%s", { name: "ada" }).then((client) => client.on("added", (entity, name) => {
  if (entity.owned && name === "Player") document.querySelector("p").append(entity.get(name).name);
}));
</script>"""

# What the manual's client leaves to the reader. It leaves once it has drawn itself moving.
AROUND_THE_MANUAL = """
function requestAnimationFrame(frame) { setTimeout(frame, 16); }
function fadeDot() {}
let start, heard;
function drawDot(x, y, owned) {
  if (owned && x !== (start ??= x) && heard && client.status.predicted) client.close();
}
client.onEvent("Chat", () => (heard = true));
"""


class Package(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.project = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        (cls.project / "package.json").write_text('{ "type": "module" }')
        archive = cls.call("npm", "pack", "--silent", f"{BUILD}/share/tickwire/client").strip()
        cls.call("npm", "install", "--no-audit", "--no-fund", "--ignore-scripts", archive, VITE)
        cls.daemon = Daemon(BUILD, "--game", "arena", "--set", "enemies=0", "--web", "127.0.0.1:0")
        cls.addClassCleanup(cls.daemon.stop)
        cls.page = Chromium()
        cls.addClassCleanup(cls.page.quit)

    def tearDown(self):
        self.assertEqual(self.page.console_errors(), [])
        self.page.get("about:blank")

    @classmethod
    def call(cls, *words):
        return run(*words, cwd=cls.project, stderr=None)

    def assert_plays(self, *server):
        program = Program(*server, cwd=self.project)
        self.addCleanup(program.stop)
        self.page.get(program.expect(r"http://127.0.0.1:\d+/")[0])
        self.page.expect("p", "ada")

    def write_page(self, specifier):
        (self.project / "index.html").write_text(PAGE % (specifier, self.daemon.web_url()))

    def test_a_script_tag_on_another_origin(self):
        self.write_page("./node_modules/tickwire/client.js")
        self.assert_plays(*FILE_SERVER)

    def test_vite_serves_it_and_bundles_it(self):
        self.write_page("tickwire")
        vite = ("env", "NO_COLOR=1", "node", "node_modules/vite/bin/vite.js")
        self.assert_plays(*vite, "--host", "127.0.0.1", "--port", "0")
        self.call(*vite, "build")
        self.assert_plays(*FILE_SERVER, "--directory", "dist")

    def test_node_runs_the_manual_and_exits(self):
        program = "".join(code_blocks("browser.md", "js")) + AROUND_THE_MANUAL
        program = program.replace("http://127.0.0.1:8080", self.daemon.web_url())
        (self.project / "manual.js").write_text(program)
        self.assertEqual(self.call("node", "manual.js"), "ada: hello\n")

    def test_typescript_checks_the_manual(self):
        (self.project / "manual.ts").write_text(*code_blocks("browser.md", "ts"))
        self.call("tsc", "--strict", "--noEmit", "--skipDefaultLibCheck", "--target", "es2022",
                  "--module", "node16", "--types", "tickwire", "manual.ts")

    def test_the_tutorial_is_a_game(self):
        example = ROOT / "examples/starter"
        html = (example / "web/index.html").read_text()
        self.assertEqual(code_blocks("tutorial.md", "lua"), [(example / "game.lua").read_text()])
        self.assertEqual(code_blocks("tutorial.md", "html"), [html])
        self.assertLessEqual(len(html.splitlines()), 40)

        daemon = Daemon(BUILD, "--game", example / "game.lua", "--seed=1", "--web", "127.0.0.1:0")
        self.addCleanup(daemon.stop)
        self.page.get(daemon.web_url())
        gold = """const { data } = document.querySelector("canvas").getContext("2d")
                      .getImageData(0, 0, 600, 400);
                  const pixel = new Uint32Array(data.buffer).indexOf(0xff00d7ff);
                  return pixel >= 0 && [pixel % 600, Math.floor(pixel / 600)];"""
        x, y = until(lambda: self.page.execute_script(gold))
        key = Keys.ARROW_RIGHT if x < 300 else Keys.ARROW_LEFT
        ActionChains(self.page).key_down(key).pause(0.2).key_up(key).perform()
        until(lambda: self.page.execute_script(gold), lambda at: at and at[0] != x and at[1] == y)


if __name__ == "__main__":
    unittest.main()

"""Headless Chromium and Firefox under Selenium. Neither can look up a host's name."""

import json
import os
import pathlib
import re
import shutil
import socket
import tempfile

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.remote.command import Command
from selenium.webdriver.remote.file_detector import UselessFileDetector

from programs import Program, until


class Browser:
    """What both browsers add to Selenium's driver. quit() ends the browser."""

    def find(self, selector):
        return until(lambda: self.find_element(By.CSS_SELECTOR, selector))

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((n) => n.textContent)"
        return self.execute_script(script, selector)

    def expect(self, selector, text):
        """Waits until the text is the whole of some element that matches."""
        until(lambda: self.texts(selector), lambda texts: text in texts)

    def press(self, label, within=""):
        """Clicks the button or link with this text, under an XPath."""
        path = f"{within}//*[self::button or self::a][.='{label}' or bdi='{label}']"
        until(lambda: self.find_element(By.XPATH, path)).click()

    def retype(self, element, *keys):
        """Types over what an input holds. Firefox releases Control only when a command ends."""
        element.send_keys(Keys.CONTROL, "a")
        element.send_keys(*keys)

    def keys(self, *keys):
        """Types wherever the focus is."""
        webdriver.ActionChains(self).send_keys(*keys).perform()

    def point_at(self, element, x=0):
        """Actions that start x pixels to the right of the element's centre."""
        return webdriver.ActionChains(self, duration=0).move_to_element_with_offset(element, x, 0)

    def rows(self):
        """The text of each row of the tables, with a space between its cells."""
        return self.execute_script("""return [...document.querySelectorAll("tbody tr")].map(
            (row) => [...row.cells].map((cell) => cell.textContent).join(" "))""")

    def answer(self, question):
        alert = until(lambda: self.switch_to.alert)
        assert re.fullmatch(question, alert.text), alert.text
        alert.accept()

    def resize(self, width):
        self.set_window_size(width, 900)
        until(lambda: self.execute_script("return innerWidth"), width.__eq__)


class Chromium(Browser, webdriver.Chrome):
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        # By default the driver lets a hidden tab's timers run at full speed.
        options.add_experimental_option("excludeSwitches", [
            "disable-background-timer-throttling", "disable-backgrounding-occluded-windows"])
        options.ignore_local_proxy_environment_variables()
        for flag in (
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--disable-background-networking",
            "--disable-component-update",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            *(["--no-sandbox"] if os.geteuid() == 0 else []),
        ):
            options.add_argument(flag)
        super().__init__(service=Service(shutil.which("chromedriver")), options=options)

    def console_errors(self):
        """Exceptions, and whatever the page's policy blocked, since the last call."""
        return [line["message"] for line in self.get_log("browser") if line["source"] != "network"]


class Marionette:
    """Firefox's own transport for WebDriver's commands, in place of geckodriver, which Debian
    lacks. A packet is its length, a colon and JSON."""

    NAMES = {
        Command.CLICK_ELEMENT: "ElementClick",
        Command.CLOSE: "CloseWindow",
        Command.GET: "Navigate",
        Command.GO_BACK: "Back",
        Command.QUIT: "DeleteSession",
        Command.SCREENSHOT: "TakeScreenshot",
        Command.SEND_KEYS_TO_ELEMENT: "ElementSendKeys",
        Command.W3C_ACTIONS: "PerformActions",
        Command.W3C_GET_CURRENT_WINDOW_HANDLE: "GetWindowHandle",
    }

    def __init__(self, port):
        with socket.create_connection(("127.0.0.1", port)) as connection:
            self.stream = connection.makefile("rwb")
        self.receive()

    def receive(self):
        length = b""
        while (byte := self.stream.read(1)).isdigit():
            length += byte
        return json.loads(self.stream.read(int(length)))

    def execute(self, command, parameters):
        name = self.NAMES.get(command, command.removeprefix("w3c"))
        packet = json.dumps([0, 1, f"WebDriver:{name[0].upper()}{name[1:]}", parameters]).encode()
        self.stream.write(b"%d:%b" % (len(packet), packet))
        self.stream.flush()
        _, _, error, result = self.receive()
        if error:
            return {"status": error["error"], "value": {"message": error["message"]}}
        return result if isinstance(result, dict) and "value" in result else {"value": result}

    def close(self):
        self.stream.close()


class Firefox(Browser, webdriver.Remote):
    PREFERENCES = {
        "marionette.port": 0,
        "browser.dom.window.dump.enabled": True,  # which prints the pages' errors
        "network.dns.disabled": True,
        "network.proxy.type": 0,
        "network.trr.mode": 5,
        "network.captive-portal-service.enabled": False,
        "network.connectivity-service.enabled": False,
        "app.normandy.enabled": False,
        "app.update.disabledForTesting": True,
        "browser.newtabpage.enabled": False,
        "browser.region.network.url": "",
        "datareporting.healthreport.uploadEnabled": False,
        "datareporting.policy.dataSubmissionEnabled": False,
        "datareporting.usage.uploadEnabled": False,
        "dom.push.connection.enabled": False,
        "extensions.update.enabled": False,
        "media.gmp-manager.updateEnabled": False,
        "services.settings.server": "data:,#remote-settings-dummy/v1",
        "toolkit.telemetry.server": "",
        "fission.autostart": False,  # this and the next, for fewer processes
        "dom.ipc.processPrelaunch.enabled": False,
    }

    def __init__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        folder = pathlib.Path(self.profile.name)
        (folder / "user.js").write_text("".join(f'user_pref("{name}", {json.dumps(value)});\n'
                                                for name, value in self.PREFERENCES.items()))
        environment = {"PATH": os.environ["PATH"], "HOME": str(folder),
                       "MOZ_CRASHREPORTER_DISABLE": "1", "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
        self.program = Program(shutil.which("firefox-esr") or "firefox", "--headless",
                               "--marionette", "--no-remote", "--profile", folder, env=environment)
        self.errors_read = 0
        try:
            port = int(self.program.expect(r"Listening on port (\d+)\n")[1])
            super().__init__(Marionette(port), file_detector=UselessFileDetector(),
                             options=webdriver.FirefoxOptions())
        except BaseException:
            self.stop_client()
            raise

    def stop_client(self):
        self.program.stop()
        self.profile.cleanup()

    def console_errors(self):
        """The pages' exceptions since the last call."""
        errors = re.findall(r"JavaScript error: http.*", self.program.output())
        new, self.errors_read = errors[self.errors_read:], len(errors)
        return new


BROWSERS = {"chromium": Chromium, "firefox": Firefox}

"""A headless Chromium, and the programs that the tests run beside it."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import time
import urllib.request

from selenium import webdriver
from selenium.common.exceptions import NoSuchElementException, StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

TIMEOUT_SECONDS = 30  # long, since only a failing test waits this long


def until(probe, passes=bool):
    """Returns the probe's first result that passes."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while True:
        try:
            last = probe()
            if passes(last):
                return last
        except (NoSuchElementException, StaleElementReferenceException) as error:
            last = error.msg
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting; the last result was {last!r}")
        time.sleep(0.02)


class Program:
    def __init__(self, *words):
        self.log = tempfile.TemporaryFile()
        self.process = subprocess.Popen(words, stdout=self.log, stderr=self.log)

    def output(self):
        return os.pread(self.log.fileno(), 1 << 20, 0).decode()

    def expect(self, pattern):
        return re.search(pattern, until(self.output, lambda text: re.search(pattern, text)))

    def stop(self):
        self.process.terminate()
        self.process.wait()
        self.log.close()


class Daemon(Program):
    def __init__(self, build, *options):
        ports = ("--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0")
        super().__init__(f"{build}/bin/tickwired", *ports, *options)
        self.address = self.expect(r"listening on (\S+)\n")[1]
        self.url = self.expect(r"(http://\S+/)")[1]

    def call(self, path, body=None):
        """A GET, or with a body a POST, that does not go through the explorer."""
        data = None if body is None else json.dumps(body).encode()
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"{self.url}v1/{path}", data) as answer:
            return json.load(answer)


class Browser(webdriver.Chrome):
    def __init__(self, *flags):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        options.ignore_local_proxy_environment_variables()
        for flag in (
            "--headless",
            "--window-size=1280,900",
            "--disable-gpu",
            "--disable-quic",
            "--disable-background-networking",
            "--disable-component-update",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            *(["--no-sandbox"] if os.geteuid() == 0 else []),
            *flags,
        ):
            options.add_argument(flag)
        super().__init__(service=Service(shutil.which("chromedriver")), options=options)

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

    def field(self, *labels):
        """The inspector's input under a component, any arrays and structs, and a field."""
        component, *groups, name = labels
        path = f"//fieldset[@name='{component}']"
        path += "".join(f"/div/details[starts-with(summary, '{group}')]" for group in groups)
        path += f"/div/div/label[span='{name}']/input"
        return until(lambda: self.find_element(By.XPATH, path))

    def enter(self, text, *labels):
        self.field(*labels).send_keys(Keys.CONTROL, "a", Keys.NULL, text, Keys.ENTER)

    def console_errors(self):
        """Exceptions, and whatever the page's policy blocked, since the last call."""
        return [line["message"] for line in self.get_log("browser") if line["source"] != "network"]

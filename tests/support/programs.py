"""The programs that a test runs, and waiting for them."""

import json
import os
import re
import signal
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path

from selenium.common.exceptions import (NoAlertPresentException, NoSuchElementException,
                                        StaleElementReferenceException)

BROWSER_NODE = "node", "--import", Path(__file__).resolve().with_name("browser_globals.mjs")
NOT_YET = (NoAlertPresentException, NoSuchElementException, StaleElementReferenceException)
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
TIMEOUT_SECONDS = 30  # long, since only a failing test waits this long
SANITIZER_REPORT = re.compile(r"(ERROR|WARNING): \w+Sanitizer|:\d+:\d+: runtime error: ")


def until(probe, passes=bool, pause=0.02, timeout=TIMEOUT_SECONDS):
    """Returns the probe's first result that passes."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            last = probe()
            if passes(last):
                return last
        except NOT_YET as error:
            last = error.msg
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting; the last result was {last!r}")
        time.sleep(pause)


def run(*words, status=0, **options):
    """Runs a program to its end, checks its exit status, and returns all that it printed."""
    options = {"stderr": subprocess.STDOUT, "timeout": 280, **options}
    done = subprocess.run(words, stdout=subprocess.PIPE, text=True, **options)
    assert done.returncode == status, f"{words[0]} ended with {done.returncode}:\n{done.stdout}"
    return done.stdout


def make_certificate(folder):
    """Writes cert.pem, which is self-signed and for 127.0.0.1, and key.pem."""
    run(*"openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test "
        "-addext subjectAltName=IP:127.0.0.1 -out cert.pem -keyout key.pem".split(), cwd=folder)


class Program:
    def __init__(self, *words, **options):
        self.log = tempfile.TemporaryFile()
        self.process = subprocess.Popen(words, stdout=self.log, stderr=self.log, **options)

    def output(self):
        file = self.log.fileno()
        return os.pread(file, os.fstat(file).st_size, 0).decode()

    def expect(self, pattern):
        return re.search(pattern, until(self.output, lambda text: re.search(pattern, text)))

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def stop(self):
        """Fails if a sanitizer has reported anything, or if the program does not exit cleanly."""
        if self.log.closed:
            return
        was_running = self.process.poll() is None
        self.thaw()  # first: later it could cancel the SIGSTOP that LeakSanitizer waits for
        self.process.terminate()
        status = self.process.wait()
        with self.log:
            output = self.output()
        assert not SANITIZER_REPORT.search(output), output[-10000:]
        assert not was_running or self.is_clean(status), f"status {status}: {output[-10000:]}"

    def is_clean(self, status):
        """Of an exit after SIGTERM. A bot, for one, may then report that its run has failed."""
        return status not in (-signal.SIGABRT, -signal.SIGSEGV)


class Daemon(Program):
    def __init__(self, build, *options, cwd=None, env=None):
        ports = ("--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0")
        super().__init__(f"{build}/bin/tickwired", *ports, *options, cwd=cwd, env=env)
        self.address = self.expect(r"listening on (\S+)\n")[1]
        self.url = self.expect(r"(http://\S+/)")[1]

    def get(self, path):
        """The text of a page that is not part of the API, such as metrics."""
        with DIRECT.open(self.url + path) as answer:
            return answer.read().decode()

    def call(self, path, body=None, method=None):
        """By default a GET, or with a body a POST."""
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"{self.url}v1/{path}", data, method=method)
        with DIRECT.open(request) as answer:
            return json.load(answer)

    def admin_address(self):
        """As tickwire-ctl takes it."""
        return self.url.removeprefix("http://").rstrip("/")

    def web_url(self):
        return self.expect(r"play in a browser at (\S+/)")[1]

    def is_clean(self, status):
        return status == 0

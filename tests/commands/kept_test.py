"""What earlier versions offered to scripts is still there: kept_test.py FOLDER_OF_PROGRAMS

The files in each v*/ are never edited. A version that offers more adds a folder.
"""
import json
import re
import subprocess
import sys
import unittest
from pathlib import Path

PROGRAMS = Path(sys.argv.pop(1))
HERE = Path(__file__).parent


def kept(name):
    """The lines of that file in every version, without the comments."""
    return [line for path in sorted(HERE.glob(f"v*/{name}"))
            for line in path.read_text().splitlines() if line and not line.startswith("#")]


def offered(command):
    """Its words, and its options with "=" if they take a value, from the parser's own table."""
    program, *rest = command.split()
    text = subprocess.check_output([PROGRAMS / program, *rest, "--help"], text=True)
    words = re.match(r"Usage: .*\[OPTION\]\.\.\.(.*)", text)[1].split()
    options = re.findall(r"^  (--[a-z-]+) (\S?)", text, re.MULTILINE)
    return words, {name + ("=" if value else "") for name, value in options}


def shapes(value, path=""):
    """A line "PATH TYPE" for each value in the JSON."""
    yield f"{path} {type(value).__name__}"
    if isinstance(value, dict):
        for key, member in value.items():
            yield from shapes(member, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from shapes(item, f"{path}[]")


def report_of_a_search():
    """Its first step holds and its second finds the server full, so no list is empty."""
    with subprocess.Popen([PROGRAMS / "tickwired", "--listen", "127.0.0.1:0", "--admin", "off",
                           "--max-players", "1"], stderr=subprocess.PIPE, text=True) as daemon:
        try:
            listening = next(line for line in daemon.stderr if "listening on" in line)
            address = re.search(r"listening on ([0-9.:]+)", listening)[1]
            return json.loads(subprocess.check_output(
                [PROGRAMS / "tickwire-bot", address, "--clients", "2", "--step", "1",
                 "--duration", "1.5", "--min-ticks", "0", "--json"]))
        finally:
            daemon.terminate()


class Kept(unittest.TestCase):
    def test_command_lines(self):
        lines = kept("commands.txt")
        self.assertTrue(lines)
        for line in lines:
            command, arguments = line.split(":", 1)
            if command == "tickwire-view" and not (PROGRAMS / command).exists():
                continue  # it is built only where SDL is
            with self.subTest(command):
                words, options = offered(command)
                wanted = arguments.split()
                self.assertEqual({each for each in wanted if each[0] == "-"} - options, set())
                wanted_words = [each for each in wanted if each[0] != "-"]
                if wanted_words:
                    self.assertEqual(words[:len(wanted_words)], wanted_words)

    def test_keys_of_the_bots_report(self):
        lines = kept("bot_report.txt")
        self.assertTrue(lines)
        self.assertEqual(set(lines) - set(shapes(report_of_a_search())), set())


if __name__ == "__main__":
    unittest.main()

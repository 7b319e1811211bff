"""What earlier versions offered to scripts is still there: kept_test.py FOLDER_OF_PROGRAMS

The files in each v*/ are never edited. A version that offers more adds a folder.
"""
import sys
import unittest
from pathlib import Path

import offered

PROGRAMS = Path(sys.argv.pop(1))


def kept(name):
    """The lines of that file in every version, without the comments."""
    lines = [line for path in sorted(offered.HERE.glob(f"v*/{name}.txt"))
             for line in path.read_text().splitlines() if line and not line.startswith("#")]
    assert lines, name
    return lines


def names_in(lines):
    return {f"{owner}: {name}" for owner, names in (line.split(":", 1) for line in lines)
            for name in ["", *names.split()]}


class Kept(unittest.TestCase):
    def test_command_lines(self):
        for line in kept("commands"):
            command, arguments = line.split(":", 1)
            if command == "tickwire-view" and not (PROGRAMS / command).exists():
                continue  # it is built only where SDL is
            with self.subTest(command):
                words, options = offered.command_line(PROGRAMS, command)
                wanted = arguments.split()
                self.assertEqual({each for each in wanted if each[0] == "-"} - options, set())
                wanted_words = [each for each in wanted if each[0] != "-"]
                self.assertEqual(words[:len(wanted_words)], wanted_words)

    def test_names(self):
        for title, lister in offered.NAME_LISTS.items():
            with self.subTest(title):
                self.assertEqual(names_in(kept(title)) - names_in(lister(PROGRAMS)), set())

    def test_lines(self):
        for title, lister in offered.LINE_LISTS.items():
            with self.subTest(title):
                self.assertEqual(set(kept(title)) - set(lister(PROGRAMS)), set())


if __name__ == "__main__":
    unittest.main()

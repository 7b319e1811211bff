"""The explorer in a real browser, against a live daemon.

Usage: explorer_test.py BUILD_FOLDER chromium|firefox [--proxy] [CLASS[.TEST]]...
"""

import contextlib
import unittest

import fixture
from core import Core
from edits import Edits
from reports import Players, Reports
from rules import Rules
from store import Store
from timeline import Timeline
from world import World

__all__ = ["Core", "Edits", "Players", "Reports", "Rules", "Store", "Timeline", "World"]

with contextlib.ExitStack() as cleanups:
    fixture.start(cleanups.callback)
    unittest.main()

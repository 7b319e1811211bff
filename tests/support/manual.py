"""The code that the manual shows, for tests that run it."""

import re
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"


def code_blocks(page, language):
    """The page's blocks in that language, in order. There must be one."""
    blocks = re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text(), re.M | re.S)
    assert blocks, f"{page} shows no {language}"
    return blocks

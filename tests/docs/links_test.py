"""The manual's links lead somewhere, and the README lists every page."""
import functools
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
SOURCE_FOLDERS = ("client_lib", "common", "examples", "protocol", "server", "tests", "tools")


def prose(page):
    return re.sub(r"^(```|<!--).*?^(```|-->)", "", page.read_text(), flags=re.M | re.S)


@functools.cache
def anchors(page):
    """The anchors that GitHub gives to the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Each link within the repository, as its file and its anchor, which may be empty."""
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / path).resolve() if path else page, anchor


class Links(unittest.TestCase):
    maxDiff = None

    def test_each_link_leads_to_a_file_and_a_heading(self):
        broken = [f"{page.name}: {target.name}#{anchor}"
                  for page in PAGES for target, anchor in links(page)
                  if not target.exists() or anchor and anchor not in anchors(target)]
        self.assertEqual(broken, [])

    def test_the_readme_lists_each_page(self):
        listed = {target for target, _ in links(ROOT / "README.md")}
        self.assertEqual([page.name for page in ROOT.glob("docs/*.md") if page not in listed], [])

    def test_each_image_is_shown(self):
        shown = {target for page in PAGES for target, _ in links(page)}
        self.assertEqual(set(ROOT.glob("docs/images/*")) - shown, set())

    def test_the_sources_name_only_pages_that_exist(self):
        files = [file for folder in SOURCE_FOLDERS for file in (ROOT / folder).rglob("*")
                 if file.is_file() and not {"corpus", "node_modules"} & set(file.parts)]
        missing = [f"{file.relative_to(ROOT)}: {name}" for file in files
                   for name in re.findall(r"\bdocs/[\w-]+\.md", file.read_text("latin-1"))
                   if not (ROOT / name).exists()]
        self.assertEqual(missing, [])


if __name__ == "__main__":
    unittest.main()

"""Regenerate the README's picture: python -m tests.site.screenshot"""

import tempfile
from pathlib import Path

from tests.site.browser import PYODIDE, chromium, outcome, served, watched_page
from tests.support import ROOT
from triage.api import load_knowledge
from triage.site.build import build_site

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        build_site(Path(folder), load_knowledge(configured=False), pyodide=PYODIDE)
        with (
            served(Path(folder)) as home,
            chromium() as browser,
            watched_page(browser, home, viewport={"width": 920, "height": 1250}) as page,
        ):
            page.goto(home)
            page.locator("#samples button").first.click()
            outcome(page)
            page.mouse.move(0, 0)
            picture = page.locator(".picture").bounding_box()
            clip = {"x": 0, "y": 0, "width": 920, "height": picture["y"] + picture["height"] + 12}
            page.screenshot(path=ROOT / "docs" / "images" / "site.png", clip=clip)

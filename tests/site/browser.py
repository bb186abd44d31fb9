"""Headless Chromium and a server on loopback, for the tests and the README's screenshot."""

import os
import shutil
import threading
from contextlib import contextmanager

import pytest

from tests.support import ROOT
from triage.site.serve import LOOPBACK, preview_server

PACKAGES = ROOT / ".cache" / "browser" / "node_modules"
AXE = PACKAGES / "axe-core" / "axe.min.js"
PYODIDE = PACKAGES / "pyodide"
PATIENCE_MS = 180_000
FLAGS = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
DESKTOP = {"width": 1200, "height": 900}
PHONE = {"width": 360, "height": 740}


def need(present, what):
    if not present:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"needs {what}")


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium")
    need(program, "chromium on PATH: run .ci/browser")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=list(FLAGS))
        yield browser
        browser.close()


@contextmanager
def served(folder):
    with preview_server(folder, 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://{LOOPBACK}:{server.server_port}/"
        finally:
            server.shutdown()


@contextmanager
def watched_page(browser, origin, **options):
    """A page that must log no error, and ask for nothing outside `origin`."""
    faults = []
    clipboard = ["clipboard-read", "clipboard-write"]
    with browser.new_context(**{"viewport": DESKTOP, **options}, permissions=clipboard) as context:
        page = context.new_page()
        page.on("console", lambda note: note.type == "error" and faults.append(note.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        context.on("response", lambda reply: reply.status >= 400 and faults.append(reply.url))
        context.on("request", lambda sent: sent.url.startswith(origin) or faults.append(sent.url))
        yield page
    assert faults == []


def search(page, text):
    """Type `text`, and return the results' addresses in order."""
    page.fill("#query", text)
    page.wait_for_selector("#results:not([aria-busy])", state="attached")
    return page.eval_on_selector_all("#results h3 a", "links => links.map(link => link.href)")


def paste(page, text):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.press("#query", "ControlOrMeta+V")


def clear(page):
    if page.is_visible("#clear"):
        page.click("#clear")
    page.wait_for_selector("#diagnosis", state="hidden")


def outcome(page):
    """Wait for the report or the problem, and return its text."""
    done = "#diagnosis:not([hidden]):not([aria-busy]), #problem:not([hidden])"
    return page.wait_for_selector(done, timeout=PATIENCE_MS).inner_text()


def saved_html(page):
    assert outcome(page) and page.is_hidden("#problem"), page.inner_text("#problem")
    with page.expect_download() as saving:
        page.get_by_role("button", name="Save as HTML").click()
    return saving.value.path().read_text()


def serious_findings(page):
    """What axe-core finds with every section unfolded, and whether the page scrolls sideways."""
    need(AXE.exists(), "axe-core: run .ci/browser")
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    page.evaluate(AXE.read_text(encoding="utf-8"))
    violations = page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")[
        "violations"
    ]
    found = [
        (each["id"], each["nodes"][0]["html"])
        for each in violations
        if each["impact"] in ("serious", "critical")
    ]
    too_wide = page.evaluate("document.documentElement.scrollWidth > innerWidth")
    return found + ["the page scrolls sideways"] * too_wide

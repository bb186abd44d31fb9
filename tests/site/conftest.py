"""One site for all tests, built as a user would: from a wheel, with private entries."""

import subprocess
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.site.browser import PYODIDE, chromium, need, served, watched_page
from tests.site.private import BASE_URL, ENTRIES, SOURCE
from tests.support import ROOT, run
from triage.authoring.private import with_private
from triage.knowledge.base import KnowledgeBase


class Site(NamedTuple):
    folder: Path
    base: KnowledgeBase
    installed: Path
    private: Path
    stderr: str


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    need(find_spec("markdownify"), "the site extra")
    need(PYODIDE.is_dir(), "Pyodide: run .ci/browser")
    scratch = tmp_path_factory.mktemp("site")
    installed, private, out = scratch / "installed", scratch / "private", scratch / "www/a/b"
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", scratch, ROOT]
    subprocess.run(build, check=True)
    with zipfile.ZipFile(next(scratch.glob("*.whl"))) as wheel:
        wheel.extractall(installed)
    for path, text in {private / name: text for name, text in ENTRIES.items()}.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    out.mkdir(parents=True)
    (out / "CNAME").write_text("example.org")

    options = ("--signatures", private, "--base-url", BASE_URL, "--pyodide", PYODIDE)
    options += ("--repository", f"{SOURCE}/blob/main")
    done = run("site", "build", out, *options, env={"PYTHONPATH": str(installed)}, cwd=scratch)
    assert done.returncode == 0, done.stderr
    base = KnowledgeBase.open(str(installed / "triage/knowledge/signatures.db"))
    return Site(out, with_private(base, [private]), installed, private, done.stderr)


@pytest.fixture(scope="module")
def home(site):
    """The site's address, which is not the server's root."""
    with served(site.folder.parent.parent) as origin:
        yield f"{origin}a/b/"


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser, home):
    with watched_page(browser, home) as opened:
        opened.goto(home)
        yield opened

"""Getting Pyodide, from a stand-in for npm's registry on loopback, and building without it."""

import json
import shutil
import tarfile

import pytest

from tests.site.browser import PYODIDE, need, paste, served, watched_page
from tests.support import run, timeout
from triage.errors import TriageError
from triage.site.pyodide import PACKAGE, SHA256, fetch_pyodide, read_pyodide


@pytest.fixture
def package(tmp_path):
    need(PYODIDE.is_dir(), "Pyodide: run .ci/browser")
    return shutil.copytree(PYODIDE, tmp_path / "package")


@pytest.fixture
def publish(package, tmp_path, monkeypatch):
    """Points npm's configuration at an empty registry. Calling it publishes `package` there."""
    need(shutil.which("npm"), "npm")
    folder = tmp_path / "registry"
    folder.mkdir()
    with served(folder) as registry:
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        settings = {"registry": registry, "cache": tmp_path / "npm", "noproxy": "127.0.0.1"}
        for name, value in settings.items():
            monkeypatch.delenv(f"NPM_CONFIG_{name.upper()}", raising=False)
            monkeypatch.setenv(f"npm_config_{name}", str(value))

        def publishing():
            with tarfile.open(folder / "package.tgz", "w:gz", compresslevel=1) as archive:
                archive.add(package, "package")
            name, version = PACKAGE.split("@")
            release = {
                "name": name,
                "version": version,
                "dist": {"tarball": f"{registry}package.tgz"},
            }
            (folder / name).write_text(json.dumps({"name": name, "versions": {version: release}}))

        yield publishing


def test_npm_fills_the_cache_and_mends_it(publish, tmp_path, monkeypatch):
    publish()
    assert fetch_pyodide() == read_pyodide(PYODIDE)
    next((tmp_path / "cache").rglob("*.wasm")).write_text("cut short")
    assert fetch_pyodide() == read_pyodide(PYODIDE)
    monkeypatch.setenv("PATH", "")
    assert fetch_pyodide().keys() == SHA256.keys()


def test_a_changed_package_is_refused(publish, package, tmp_path):
    (package / "pyodide.mjs").write_text("changed")
    publish()
    with pytest.raises(TriageError, match=r"pyodide\.mjs does not have the checksum"):
        fetch_pyodide()
    assert not (tmp_path / "cache").exists()


def test_npms_own_error_is_passed_on(publish):
    with pytest.raises(TriageError, match="404"):
        fetch_pyodide()


def test_a_folder_without_pyodide_stops_the_build(tmp_path):
    done = run("site", "build", tmp_path / "out", "--pyodide", tmp_path)
    assert (done.returncode, f"{tmp_path}/pyodide.mjs" in done.stderr) == (2, True)
    assert not (tmp_path / "out").exists()


@pytest.fixture(scope="module")
def plain_site(tmp_path_factory):
    """Built with no npm and no option, and served below the server's root."""
    folder = tmp_path_factory.mktemp("plain")
    done = run("site", "build", folder / "www/a", env={"PATH": "", "XDG_CACHE_HOME": str(folder)})
    assert done.returncode == 0, done.stderr
    with served(folder / "www") as origin:
        yield f"{origin}a/", folder / "www/a", done.stderr


def test_without_npm_the_build_warns_and_the_site_only_searches(plain_site, browser):
    home, _, stderr = plain_site
    assert "npm is not installed" in stderr
    with watched_page(browser, home) as page:
        page.goto(home)
        assert "only searches" in page.inner_text("main")
        paste(page, timeout(3))
        assert "nccl-watchdog-timeout" in page.get_attribute("#results a", "href")
        assert page.url == home


def test_the_404_page_finds_the_site_without_a_base_url(plain_site, browser):
    home, folder, _ = plain_site
    with watched_page(browser, home) as page:
        for address in ("causes/no-such/cause/", "nothing/", "nothing.html"):
            page.route(home + address, lambda route: route.fulfill(path=folder / "404.html"))
            page.goto(home + address)
            page.get_by_role("link", name="Causes").click()
            assert page.url == f"{home}causes/"

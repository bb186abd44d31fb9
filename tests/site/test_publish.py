import json
from itertools import count

import pytest

from triage.errors import TriageError
from triage.site.publish import MANIFEST, publish


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def build(out):
    numbers = count()

    def publishing(*names):
        publish(dict.fromkeys(names, f"build {next(numbers)}".encode()), out)

    return publishing


def test_a_rebuild_removes_only_its_own_old_files(build, out):
    build("index.html", "old/deep/index.html", "shared/index.html")
    (out / "shared" / "notes.txt").write_text("mine")
    build("index.html")
    left = {path.relative_to(out).as_posix() for path in out.rglob("*")}
    assert left == {MANIFEST, "index.html", "shared", "shared/notes.txt"}
    assert (out / "index.html").read_text() == "build 1"


def test_someone_elses_file_is_not_replaced_and_nothing_is_written(build, out):
    out.mkdir()
    (out / "index.html").write_text("mine")
    with pytest.raises(TriageError, match=r"index\.html: no earlier build"):
        build("a.html", "index.html")
    assert [path.read_text() for path in out.iterdir()] == ["mine"]


def test_an_edited_manifest_cannot_remove_files_outside(build, out, tmp_path):
    build("index.html")
    precious = tmp_path / "precious"
    precious.write_text("mine")
    (out / "link").symlink_to(tmp_path)
    names = ["index.html", "../precious", str(precious), "link/precious"]
    (out / MANIFEST).write_text(json.dumps({"files": names}))
    build("index.html")
    assert precious.exists()


def test_nothing_is_written_through_a_link(build, out, tmp_path):
    out.mkdir()
    (out / "static").symlink_to(tmp_path)
    with pytest.raises(TriageError, match="link"):
        build("static/style.css")
    assert not (tmp_path / "style.css").exists()


def test_a_damaged_manifest_is_named(build, out):
    build("index.html")
    (out / MANIFEST).write_text("[")
    with pytest.raises(TriageError, match="damaged"):
        build("index.html")


def test_a_file_in_place_of_the_folder_is_named(build, out):
    out.write_text("mine")
    with pytest.raises(TriageError, match="out"):
        build("index.html")

"""A team's own entries: using them, and what lint says about faulty ones."""

import json
import os

import pytest

from tests.support import run
from triage import KnowledgeError, diagnose
from triage.api import load_knowledge

SYMPTOM = """---
title: The blob cache stopped answering
role: symptom
when:
  line: 'blobcache: no reply after \\d+ s'
suggests: {storage-stall: decisive}
examples:
  match: ['blobcache: no reply after 300 s']
  reject: ['blobcache: reply after 3 s']
---
Our blob cache is down.
"""
FIX = """---
title: Restart the blob cache
kind: cure
command: blobctl restart --new
older: {pytorch: '2.2', command: blobctl restart --old}
cost: A minute of cold reads.
for: [storage-stall]
sources: [https://wiki.example.org/blobcache]
---
It comes back empty.
"""
LOG = "blobcache: no reply after 12 s\n"


def folder(tmp_path, symptom=SYMPTOM, fix=FIX):
    for name, text in (("symptoms/blob-cache.md", symptom), ("fixes/restart-blobs.md", fix)):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path


def test_private_entries_join_the_built_in_ones(tmp_path):
    assert diagnose(text=LOG).verdict == "nothing-found"
    cause = diagnose(text=LOG, signatures=folder(tmp_path)).causes[0]
    assert cause.id == "storage-stall"
    assert "restart-blobs" in [fix.id for fix in cause.fixes]
    assert "blob-cache" in run("search", "blob", "--signatures", tmp_path).stdout
    assert run("kb", "lint", tmp_path).returncode == 0


def test_private_cases_add_to_the_counts(tmp_path):
    case = folder(tmp_path) / "cases" / "outage"
    (case / "input").mkdir(parents=True)
    row = {"fix": "restart-blobs", "worked": 4, "failed": 1}
    labels = {"source": "https://wiki.example.org/1", "causes": ["storage-stall"], "fixes": [row]}
    (case / "case.json").write_text(json.dumps(labels))
    fixes = diagnose(text=LOG, signatures=tmp_path).causes[0].fixes
    assert [(fix.worked, fix.failed) for fix in fixes if fix.id == "restart-blobs"] == [(4, 1)]


@pytest.mark.parametrize(("version", "flag"), [("2.1.2", "--old"), ("2.10.0", "--new")])
def test_the_command_fits_the_pytorch_version(tmp_path, version, flag):
    report = diagnose(text=f"PyTorch version: {version}\n{LOG}", signatures=folder(tmp_path))
    commands = {fix.id: fix.command for fix in report.causes[0].fixes}
    assert commands["restart-blobs"].endswith(flag)


def test_absence_is_unknown_in_a_paste(tmp_path):
    when = "  absent: {line: 'blobcache: reply', after: 'blobcache: no reply'}"
    folder(tmp_path, SYMPTOM.replace("  line: 'blobcache: no reply after \\d+ s'", when))

    def matches(text):
        return "blob-cache" in {s.id for s in diagnose(text=text, signatures=tmp_path).signatures}

    assert matches(LOG)
    assert not matches(LOG + "blobcache: reply after 3 s\n")
    assert not matches(f"# It hangs\n\nThe log has this.\n\n```\n{LOG}```\n")


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("role:", "rolle: x\nrole:", "unknown key 'rolle'; did you mean role?"),
        ("storage-stall", "storage-stal", "unknown cause 'storage-stal'"),
        ("\\d+ s'", "(\\d+ s'", "bad pattern"),
        ("after \\d+ s'", "after (\\w|\\w\\w|\\d)+ s'", "slow pattern"),
        ("'blobcache: no reply after \\d+ s'", "'\\w+ \\d+'", "requires no literal"),
        ("'blobcache: no reply after \\d+ s'", "'loss \\d+'", "common in healthy logs"),
        ("after 300 s", "after ages", "does not match"),
        ("blobcache: reply after 3", "blobcache: no reply after 3", "matches"),
        ("  reject: ['blobcache: reply after 3 s']\n", "", "missing key 'reject'"),
        ("title: The", "title: [The", "while parsing"),
        ("Our blob cache is down.\n", "", "no text below"),
    ],
)
def test_lint_names_the_file_and_the_fault(tmp_path, old, new, fault):
    done = run("kb", "lint", folder(tmp_path, SYMPTOM.replace(old, new)))
    assert done.returncode == 1
    assert any("blob-cache.md" in line and fault in line for line in done.stdout.splitlines())


@pytest.mark.parametrize("sources", ["", "sources: [Ticket OPS-12]\n"])
def test_a_private_fix_needs_no_public_source(tmp_path, sources):
    folder(tmp_path, fix=FIX.replace("sources: [https://wiki.example.org/blobcache]\n", sources))
    assert run("kb", "lint", tmp_path).stdout == "0 faults\n"
    assert "blobctl" in run("-", "--signatures", tmp_path, stdin=LOG).stdout


def test_a_variable_names_the_entries_for_every_door(tmp_path, monkeypatch):
    monkeypatch.setenv("TRIAGE_SIGNATURES", f"{folder(tmp_path)}{os.pathsep}")
    assert diagnose(text=LOG).causes[0].id == "storage-stall"
    assert diagnose(text=LOG, signatures=tmp_path / "fixes" / "..").causes[0].id == "storage-stall"
    assert "restart-blobs" in run("-", "--json", stdin=LOG).stdout
    assert "blob-cache" in run("search", "blob").stdout
    assert run("kb", "lint", tmp_path).stdout == "0 faults\n"
    assert "blob-cache" not in load_knowledge(configured=False).symptoms


def test_a_missing_folder_is_traced_to_the_variable(tmp_path):
    done = run("-", stdin=LOG, env={"TRIAGE_SIGNATURES": str(tmp_path / "gone")})
    assert done.returncode == 2
    assert "gone: no such folder (it is named in TRIAGE_SIGNATURES)" in done.stderr


def test_an_id_cannot_be_taken_twice(tmp_path):
    (folder(tmp_path) / "fixes" / "use-gloo.md").write_text(FIX)
    with pytest.raises(KnowledgeError, match=r"use-gloo\.md: the id"):
        diagnose(text=LOG, signatures=tmp_path)


def test_a_catastrophic_pattern_is_an_error_that_names_its_file(tmp_path):
    folder(tmp_path, SYMPTOM.replace("after \\d+ s'", "after (\\w|\\w\\w|\\d)+ s'"))
    done = run("-", "--signatures", tmp_path, stdin="blobcache: no reply after " + "1" * 200 + "!")
    assert done.returncode == 2
    assert "blob-cache.md" in done.stderr and done.stderr.count("\n") == 1

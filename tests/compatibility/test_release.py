"""Whatever the release at commit e490007 offered still works. The JSON file lists it."""

import dataclasses
import inspect
import json
from pathlib import Path

import pytest
import yaml

import triage
from tests.support import BACKWARD, BARRIER, WATCHDOG, dump, recording, run, seen, steps
from triage import diagnose, report
from triage.api import load_knowledge

RELEASE = json.loads(Path(__file__).with_name("e490007.json").read_text())


def test_the_api_is_still_there():
    assert set(RELEASE["api"]) <= set(triage.__all__)
    assert set(RELEASE["diagnose"]) <= inspect.signature(diagnose).parameters.keys()


@pytest.mark.parametrize("name", RELEASE["fields"])
def test_fields_keep_their_names_and_order(name):
    fields = dataclasses.fields(getattr(report, name))
    old, added = fields[: len(RELEASE["fields"][name])], fields[len(RELEASE["fields"][name]) :]
    assert [field.name for field in old] == RELEASE["fields"][name]
    assert all(field.default is not dataclasses.MISSING for field in added)


def test_the_json_keeps_its_fields():
    printed = json.loads(run("--json", WATCHDOG).stdout)
    assert printed["schema"] == 1
    assert set(RELEASE["fields"]["Report"]) <= printed.keys()
    assert set(RELEASE["fields"]["RankedCause"]) <= printed["causes"][0].keys()
    assert set(RELEASE["fields"]["Remedy"]) <= printed["causes"][0]["fixes"][0].keys()


@pytest.mark.parametrize("command", RELEASE["flags"])
def test_commands_keep_their_flags(command):
    words = run(*command.split(), "--help").stdout.replace(",", " ").split()
    assert set(RELEASE["flags"][command]) <= set(words)


def test_entries_keep_their_ids():
    base = load_knowledge()
    assert set(RELEASE["entries"]) <= {*base.symptoms, *base.causes, *base.fixes}


def private(folder, conditions):
    (folder / "symptoms").mkdir()
    for name, when in conditions.items():
        examples = {"match": ["a"], "reject": ["b"]}
        head = {"title": name, "role": "context", "when": when, "examples": examples}
        (folder / "symptoms" / f"own-{name}.md").write_text(f"---\n{yaml.dump(head)}---\nOurs.\n")
    return load_knowledge(folder)


CONDITIONS = {
    "line": {"line": "blobcache: no reply"},
    "line-on-some": {"line": "blobcache: no reply", "ranks": "some"},
    "last-line": {"last_line": "blobcache"},
    "near-end": {"near_end": "blobcache"},
    "absent": {"absent": {"line": "blobcache: reply", "after": "blobcache: no reply"}},
    "prose": {"prose": "blob cache"},
    "frame": {
        "frame": {
            "function": "barrier",
            "file": "c10d",
            "innermost": True,
            "state": "idle",
            "process": "suspect",
            "under": {"function": "main", "own_code": True},
        }
    },
    "source": {"frame": {"source": r"fetch\(\)", "process": "any"}},
    "doing": {"doing": "collective"},
    "doing-on-some": {"doing": "backward", "ranks": "some"},
    "value": {"fact": "phase", "value": "training"},
    "below": {"fact": "pytorch-version", "below": "2.2"},
    "tried": {"tried": "disable-nccl-p2p"},
    "helped": {"helped": "zero-workers"},
    "all": {"all": [{"fact": "stepped"}, {"fact": "distributed"}]},
    "any": {"any": [{"fact": "finished"}, {"fact": "dumped"}]},
    "not": {"not": {"fact": "timed-out"}},
}


def test_a_private_entry_can_use_each_condition(tmp_path):
    handled = "Exception in thread T:\nTraceback (most recent call last):\n"
    handled += '  File "a.py", line 3, in run\n    fetch()\nKeyError: 1\n'
    files = {
        "log.txt": f"torch==2.1.0\nworld size 2\n{handled}{steps(5)}[rank1]: blobcache: no reply\n",
        "dumps.txt": dump(10, *BACKWARD) + dump(11, *BARRIER),
        "issue.md": "# It hangs\n\nWe read from the blob cache. Setting num_workers=0 fixed it.\n",
    }
    base = private(tmp_path, CONDITIONS)
    found = seen(diagnose(files=files, signatures=base, tried="disable-nccl-p2p"))
    assert {f"own-{name}" for name in CONDITIONS} - found == set()


def test_a_private_entry_can_use_each_fact_and_activity(tmp_path):
    conditions = {name: {"fact": name} for name in RELEASE["facts"]}
    conditions |= {f"doing-{name}": {"doing": name} for name in RELEASE["activities"]}
    base = private(tmp_path, conditions)
    for name, facts in RELEASE["held"].items():
        found = seen(diagnose(recording(name), signatures=base))
        assert {f"own-{fact}" for fact in facts} - found == set(), name

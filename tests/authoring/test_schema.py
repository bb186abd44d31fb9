"""What an author is told about front matter of the wrong form."""

import subprocess
import sys

import pytest

from tests.authoring.test_private import SYMPTOM, folder
from tests.support import ROOT, WATCHDOG
from triage.api import load_knowledge
from triage.authoring.loader import load_entries

WHEN = "  line: 'blobcache: no reply after \\d+ s'"


@pytest.mark.parametrize(
    ("old", "new", "problems"),
    [
        ("role:", "rolle:", ["missing key 'role'", "unknown key 'rolle'; did you mean role?"]),
        ("role: symptom", "role: sign", ["role: 'sign' is not one of context, harmless, symptom"]),
        ("role:", "proves_trouble: 0\nrole:", ["proves_trouble: expected true or false"]),
        (WHEN, "  any: []", ["when.any: expected a list of at least one item"]),
        (WHEN, "  not: {}", ["when.not: expected keys and values"]),
        (WHEN, "  {prose: x, below: '2'}", ["when: 'value' and 'below' go with 'fact'"]),
        (WHEN, "  {prose: x, ranks: all}", ["when: 'ranks' goes with 'line', 'frame' or 'doing'"]),
        (
            WHEN,
            "  all: [{frame: {under: {fil: x}}}]",
            ["when.all.frame.under: unknown key 'fil'; did you mean file?"],
        ),
        (
            WHEN,
            "  {fact: world-size, below: 2.2}",
            ["when.below: expected text (quote it if it looks like a number or holds a colon)"],
        ),
        (
            WHEN,
            "  line: 'a)'",
            ["when.line: bad pattern 'a)': unbalanced parenthesis at position 1"],
        ),
    ],
)
def test_a_fault_names_its_key(tmp_path, old, new, problems):
    _, faults = load_entries(folder(tmp_path, SYMPTOM.replace(old, new)), load_knowledge())
    assert [fault.problem for fault in faults] == problems


def test_a_plain_diagnosis_imports_neither_the_schema_nor_the_timed_engine():
    load_knowledge()
    script = (
        f"import sys, triage; triage.diagnose({str(WATCHDOG)!r}, text='hang ' * 400);"
        "print(*{'voluptuous', 'yaml', 'regex'} & sys.modules.keys())"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, cwd=ROOT, check=True)
    assert done.stdout.strip() == b""

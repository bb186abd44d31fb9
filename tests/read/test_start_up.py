"""A call that names only paths takes a shorter way in than the library, to the same report."""

import json

import pytest

from tests.support import STUDY, WATCHDOG, recording, run
from triage import diagnose


@pytest.mark.parametrize(
    "folder", [WATCHDOG, recording("rec-09"), STUDY / "founding/syncbn-forward-stuck/input"]
)
def test_the_command_and_the_library_give_one_report(folder):
    done = run(folder, "--json")
    assert (json.loads(done.stdout), done.stderr) == (diagnose(folder).to_dict(), "")

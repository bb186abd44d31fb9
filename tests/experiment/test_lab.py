"""`triage try` on a real DataLoader."""

import pytest

from tests.experiment.live_score import try_scenario
from tests.experiment.support import LAB_PYTHON, needs_pytorch
from tests.support import ROOT
from triage.lab import load_scenario

pytestmark = [pytest.mark.lab, needs_pytorch]


def test_a_script_that_cannot_spawn_gets_a_loader_without_workers(tmp_path):
    scenario = load_scenario("dead-executor-after-fork", ROOT / "corpus" / "scenarios")
    report = try_scenario(scenario, tmp_path, LAB_PYTHON)
    assert report["fixed_by"] == "zero-workers"
    assert report["causes"][0]["id"] == "lock-inherited-by-fork"
    assert "DataLoader(scenes, batch_size=4, num_workers=0):" in report["next_steps"][0]

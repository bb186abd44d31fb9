import subprocess
import sys
from pathlib import Path

import pytest

HEALTHY = 'causes = []\noutcome = "finishes"\n'


def lab(*arguments):
    command = [sys.executable, "-m", "triage.lab", *arguments]
    return subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)


def test_list_shows_outcome_world_size_and_cause(write_scenario):
    done = lab("list", "--scenarios", write_scenario("", HEALTHY))
    assert done.stdout.split() == ["toy", "finishes", "1", "healthy"]


@pytest.mark.usefixtures("namespaces")
@pytest.mark.parametrize(("script", "code"), [("", 0), ("raise SystemExit('oh no')", 1)])
def test_verify_reports_through_its_exit_code(write_scenario, script, code):
    done = lab("verify", "toy", "--scenarios", write_scenario(script, HEALTHY))
    assert done.returncode == code
    assert ("oh no" in done.stderr) == bool(code)


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("causes = [", "Invalid"),
        ("causes = []", "outcome"),
        ('causes = []\noutcome = "melts"', "`outcome` must be one of"),
        (HEALTHY + "culprit_ranks = [1]", "outside the world size"),
        (HEALTHY + "colour = 1", "colour"),
        (HEALTHY + 'ready = "("', "missing )"),
        (HEALTHY + 'evidence = [{kind = "tea-leaves"}]', "unknown evidence kind"),
        (HEALTHY + 'evidence = [{kind = "py-spy"}]', "needs a file name"),
        (HEALTHY + 'backend = "nccl"', "chosen with --nccl"),
        (HEALTHY + 'nccl_edits = [{file = "job.py"}]', "'old' and 'new'"),
        (HEALTHY + 'fix = "restart"', "must be a table"),
    ],
)
def test_a_malformed_scenario_is_named_with_the_reason(write_scenario, toml, message):
    done = lab("verify", "toy", "--scenarios", write_scenario("", toml))
    assert done.returncode == 2
    assert "toy/scenario.toml: " in done.stderr
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_an_unknown_scenario_is_an_error():
    done = lab("record", "no-such-hang")
    assert done.returncode == 2
    assert "no-such-hang/scenario.toml: No such file" in done.stderr

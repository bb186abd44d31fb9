import sys

import pytest

import triage
from tests.capture.jobs import ranks_command, ready


def test_a_live_job_is_diagnosed_and_its_bundle_saved_only_on_request(
    project, start, monkeypatch, capfd
):
    job = start(ranks_command([2, 0, 1], blocked=2))
    ready(project, 0, 1, 2)
    monkeypatch.chdir(project)
    capfd.readouterr()

    assert triage.capture_job(job.pid, interval=0.2).suspect_ranks == (2,)
    assert list(project.glob("*.tar.gz")) == []

    report = triage.capture_job(job.pid, interval=0.2, output=project / "job.tar.gz")
    assert triage.diagnose("job.tar.gz") == report
    assert capfd.readouterr() == ("", "")
    assert job.poll() is None


def test_a_process_that_is_gone_is_an_error(start):
    gone = start([sys.executable, "-c", ""])
    gone.wait()
    with pytest.raises(triage.InputError, match=f"no process has the id {gone.pid}"):
        triage.capture_job(gone.pid)

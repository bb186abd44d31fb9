import os
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from tests.capture.cluster import running_cluster
from tests.capture.jobs import TRIAGE, capture, ready, script, text_in, triage, until, write_project

pytestmark = [
    pytest.mark.slurm,
    pytest.mark.skipif(
        os.geteuid() != 0 or not shutil.which("slurmd"), reason="run .ci/capture as root"
    ),
]


@pytest.fixture(scope="module")
def job():
    """Four ranks on two nodes, of which rank 3 is blocked."""
    # pytest's own folders are too long for a socket's path.
    with tempfile.TemporaryDirectory() as name, running_cluster(Path(name)) as cluster:
        folder = Path(name)
        write_project(folder)
        batch = f"--wrap=srun {sys.executable} train.py 3"
        number = cluster.ask(
            "sbatch", "--parsable", "-N2", "--ntasks-per-node=2", batch, cwd=folder
        )
        ready(folder, 0, 1, 2, 3)
        yield cluster, number, folder, {"before": cluster.inside(folder), "env": cluster.env}


def test_names_the_blocked_rank_and_its_node(job):
    cluster, number, folder, inside = job
    report = capture(folder, "--slurm", number, **inside)
    assert report["suspect_ranks"] == [3]
    assert "Rank 3 ran on n2." in report["notes"]
    assert report["causes"][0]["id"] == "dataset-blocked"
    assert report["warnings"] == []
    assert text_in(folder / "job.tar.gz", ".log").count("step 7/100") == 4
    assert cluster.ask("squeue", "-ho", "%T") == "RUNNING"


def test_a_node_that_does_not_answer_is_evidence(job):
    cluster, number, folder, inside = job
    cluster.slurmd("n2").suspend()
    try:
        report = capture(folder, "--slurm", number, "--node-timeout", "9", **inside)
    finally:
        cluster.slurmd("n2").resume()
    assert any(note.startswith("Node n2 did not answer") for note in report["notes"])
    assert report["suspect_ranks"] == [2, 3]
    assert cluster.ask("squeue", "-ho", "%T") == "RUNNING"


def test_an_unknown_job_is_an_error(job):
    _, _, folder, inside = job
    done = triage(folder, "capture", "--slurm", "999", **inside)
    assert done.returncode == 2
    assert "Invalid job id" in done.stderr


def test_run_follows_srun_to_the_nodes_before_it_kills(job, tmp_path):
    cluster, *_ = job
    write_project(tmp_path)
    source = """
        import os, time
        def prepare(step=0):
            while not os.path.exists("stop"):
                step += 1
                time.sleep(0.1)
        prepare()
        import train
    """
    script(tmp_path, source)
    watcher = f"{shlex.join(TRIAGE)} run --kill --stall-after 1 --interval 1"
    batch = f"--wrap={watcher} srun {sys.executable} job.py 1; echo exit $?"
    cluster.ask("sbatch", "-N2", "--ntasks-per-node=1", "--output=out", batch, cwd=tmp_path)
    output = tmp_path / "out"
    until(lambda: output.exists() and "left running" in output.read_text())
    (tmp_path / "stop").touch()
    until(lambda: "\nexit " in output.read_text())
    assert "Rank 1 ran on n2." in output.read_text()
    assert output.read_text().endswith("exit 75\n")


@pytest.fixture
def free_cluster():
    with tempfile.TemporaryDirectory() as name, running_cluster(Path(name)) as cluster:
        write_project(Path(name))
        yield cluster, Path(name)


@pytest.mark.parametrize(
    ("request_", "step"),
    [
        ("-N2 --ntasks-per-node=1 --gpus=2", "srun {train}"),
        ("-N1 -w n1 --gpus=1 : -N1 -w n2", "srun {train} : {train}"),
    ],
    ids=["gpus-over-two-nodes", "heterogeneous"],
)
def test_jobs_that_a_plain_step_cannot_enter(free_cluster, request_, step):
    cluster, folder = free_cluster
    (folder / "batch").write_text("#!/bin/sh\n" + step.format(train=f"{sys.executable} train.py 1"))
    number = cluster.ask("sbatch", "--parsable", *request_.split(), "batch", cwd=folder)
    ready(folder, 0, 1)
    inside = {"before": cluster.inside(folder), "env": cluster.env}
    report = capture(folder, "--slurm", number, **inside)
    assert (report["suspect_ranks"], report["warnings"]) == ([1], [])
    assert "Rank 1 ran on n2." in report["notes"]
    if ":" in request_:
        capture(folder, "--slurm", f"{number}+1", **inside)
        assert '"host": "n1"' not in text_in(folder / "job.tar.gz", "manifest.json")


def test_srun_can_start_a_watcher_on_each_node(free_cluster):
    cluster, folder = free_cluster
    watcher = f"{shlex.join(TRIAGE)} run --kill --stall-after 3 --interval 1"
    batch = f"--wrap=srun {watcher} -- {sys.executable} train.py 1; echo exit $?"
    cluster.ask("sbatch", "-N2", "--ntasks-per-node=1", "--output=out", batch, cwd=folder)
    output = folder / "out"
    until(lambda: output.exists() and "\nexit " in output.read_text(), 120)
    assert "Rank 1 ran on n2." in output.read_text()
    assert output.read_text().endswith("exit 75\n")

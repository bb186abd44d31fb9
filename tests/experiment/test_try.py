"""`triage try`, on small synthetic jobs that really stall."""

import json
import os
import signal
import subprocess
import sys
import time

import jsonschema
import psutil
import pytest

from tests.experiment.support import TRIAGE, TRY, environment, outcomes, run, try_job, write_job
from tests.support import ROOT, timeout

FORKED = """
    import multiprocessing, threading
    lock = threading.Lock()
    def load(index):
        with lock:
            return index
    def refresh():
        with lock:
            time.sleep(1)
    if __name__ == "__main__":
        threading.Thread(target=refresh, daemon=True).start()
        print("loading", flush=True)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            train(0, len(pool.map(load, range(4))))
"""
OFFLINE = 'os.environ.get("WANDB_MODE") == "offline"'


def test_a_forked_deadlock_leads_to_the_line_to_change(tmp_path):
    status, report = try_job(tmp_path, FORKED, "--save-case", "team/cases/ours")
    assert (status, report["fixed_by"]) == (0, "spawn-start-method")
    spawned = ("spawn-start-method", "finished")
    assert outcomes(report) == [(None, "stalled"), spawned, spawned, (None, "stalled")]
    assert report["causes"][0]["id"] == "lock-inherited-by-fork"
    assert '+ with multiprocessing.get_context("spawn").Pool(1) as pool:' in report["next_steps"][0]
    assert "1 time in 10" in report["notes"][0]
    jsonschema.validate(report, json.loads((ROOT / "triage" / "report.schema.json").read_text()))
    assert "step 3" in (tmp_path / report["trials"][1]["log"]).read_text()
    assert run(tmp_path, [*TRIAGE, report["trials"][0]["bundle"]]).returncode == 0

    case = json.loads((tmp_path / "team/cases/ours/case.json").read_text())
    assert case["fixes"] == [{"fix": "spawn-start-method", "worked": 1, "failed": 0}]
    assert "train.py" in run(tmp_path, [*TRIAGE, "team/cases/ours/input"]).stdout


def test_a_long_job_is_ended_once_it_is_clearly_past_the_stall(tmp_path):
    job = f"""
        for step in range(10**6):
            train(step, step + 1)
            time.sleep(600 if step == 5 and not {OFFLINE} else 0.02)
    """
    status, report = try_job(tmp_path, job)
    assert (status, report["fixed_by"]) == (0, "wandb-offline")
    assert ("wandb-offline", "progressed") in outcomes(report)
    assert report["next_steps"][0].endswith("export WANDB_MODE=offline")
    assert report["causes"][0]["id"] in ("logger-backend-blocked", "waiting-for-input")


@pytest.mark.parametrize("instead", ["sys.exit(3)", "sys.exit(0)"], ids=["crash", "skip"])
def test_a_trial_that_crashes_or_skips_the_work_has_not_worked(tmp_path, instead):
    job = f"""
        if {OFFLINE}:
            {instead}
        train(0, 5)
        time.sleep(600)
    """
    status, report = try_job(tmp_path, job, PYTHONUNBUFFERED="1")
    assert (status, report["fixed_by"]) == (1, None)
    assert outcomes(report) == [(None, "stalled"), ("wandb-offline", "failed")]
    assert "Not ruled out" in report["notes"][0]


def test_a_job_that_hangs_only_once_credits_nothing(tmp_path):
    status, report = try_job(tmp_path, "train(0, 3); time.sleep(600 * (runs() == 1)); train(3, 5)")
    assert (status, report["fixed_by"]) == (1, None)
    assert outcomes(report)[-1] == (None, "finished")


def test_a_healthy_job_runs_once(tmp_path):
    status, report = try_job(tmp_path, "train(0, 3)")
    assert (status, outcomes(report), report["causes"]) == (0, [(None, "finished")], [])


def test_a_fault_in_the_code_gets_its_line_and_no_trial(tmp_path):
    job = """
        import threading
        first, second, both = threading.Lock(), threading.Lock(), threading.Barrier(2)
        def update(outer, inner):
            with outer:
                both.wait()
                with inner:
                    pass
        threading.Thread(target=update, args=(second, first)).start()
        update(first, second)
    """
    done = run(tmp_path, [*TRY, "--yes", *write_job(tmp_path, job)])
    assert done.returncode == 1
    assert "The fault is in the code" in done.stdout
    assert "with inner:" in done.stdout
    assert "Run 2" not in done.stderr


def test_a_team_can_add_a_fix_and_its_one_useful_variable_is_found(tmp_path):
    (tmp_path / "team/fixes").mkdir(parents=True)
    (tmp_path / "team/fixes/bypass-blobs.md").write_text(
        "---\ntitle: Bypass the blob cache\nkind: workaround\ncommand: blobctl off\ncost: Slower.\n"
        "for: [storage-stall]\ntrial:\n  - set: {BLOB_A: 'off'}\n  - set: {BLOB_B: 'a b'}\n"
        "---\nIt reads from the store itself.\n"
    )
    job = 'print(os.environ["KEY"]); time.sleep(600 * ("BLOB_B" not in os.environ)); train(0, 5)'
    secret, options = "hf_" + "aB3dE6" * 6, ["--signatures", "team", "--save-case", "team/cases/a"]
    status, report = try_job(tmp_path, job, *options, PYTHONUNBUFFERED="1", KEY=secret)
    assert (status, report["fixed_by"]) == (0, "bypass-blobs")
    assert report["next_steps"][0] == "To make the fix last:\nexport BLOB_B='a b'"

    saved = [path.read_text() for path in (tmp_path / "team/cases").rglob("*") if path.is_file()]
    assert saved and secret not in "".join([*saved, json.dumps(report)])
    record = run(tmp_path, [*TRIAGE, "explain", "bypass-blobs", "--signatures", "team"]).stdout
    assert "worked for 1, failed for 0" in record


@pytest.mark.parametrize("stop", ["ctrl-c", "terminate", "budget"])
def test_stopping_leaves_nothing_running_and_reports_the_runs_so_far(tmp_path, stop):
    job = """
        if not os.fork():
            os.setsid()
            if not os.fork():
                print(os.getpid(), file=open("pids", "a"), flush=True)
                time.sleep(600)
            os._exit(0)
        os.wait()
        train(0, 3)
        time.sleep(600)
    """
    limit = ["--budget", "4", "--stall-after", "60"] if stop == "budget" else []
    process = subprocess.Popen(
        [*TRY, "--yes", "--json", *limit, *write_job(tmp_path, job)],
        cwd=tmp_path,
        env=environment(tmp_path),
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    pids = tmp_path / "pids"
    pids.touch()
    while len(pids.read_text().split()) < 2 and process.poll() is None:
        time.sleep(0.05)
    if stop == "ctrl-c":
        os.killpg(process.pid, signal.SIGINT)
    process.terminate() if stop == "terminate" else None
    report = json.loads(process.communicate(timeout=60)[0])
    assert outcomes(report) == ([] if stop == "budget" else [(None, "stalled")])
    assert process.returncode == 1
    assert not any(map(psutil.pid_exists, map(int, pids.read_text().split())))


@pytest.mark.parametrize(("options", "status"), [([], 2), (["--dry-run"], 0)])
def test_nothing_runs_without_a_yes(tmp_path, options, status):
    done = run(tmp_path, [*TRY, *options, *write_job(tmp_path, "runs()")])
    assert done.returncode == status
    assert "overwrite" in done.stdout + done.stderr
    assert ("--yes" in done.stderr) if status else ("NCCL_P2P_DISABLE=1" in done.stdout)
    assert [path.name for path in tmp_path.iterdir()] == ["train.py"]


@pytest.mark.parametrize(("answer", "ran"), [(b"y\n", True), (b"\n", False)])
def test_it_asks_at_a_terminal(tmp_path, answer, ran):
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    command = [*TRY, *write_job(tmp_path, "runs()")]
    options = {"cwd": tmp_path, "env": environment(tmp_path), "capture_output": True}
    subprocess.run(command, stdin=terminal, check=False, **options)
    os.close(keyboard), os.close(terminal)
    assert (tmp_path / "runs").exists() == ran


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--", "no-such-launcher"], "no such program"),
        (["--budget", "soon", "--", sys.executable], "not a time"),
        (["--save-case", "train.py", "--", sys.executable], "exists already"),
        (["-o", "train.py/logs", "--", sys.executable], "cannot hold the logs"),
    ],
)
def test_wrong_usage_is_told_before_any_run(tmp_path, arguments, words):
    write_job(tmp_path, "")
    done = run(tmp_path, [*TRY, "--yes", *arguments])
    assert (done.returncode, words in done.stderr, "Traceback" in done.stderr) == (2, True, False)


def test_a_job_that_dies_of_a_timeout_gets_trials_and_a_plain_crash_gets_none(tmp_path):
    job = f"""
        if os.environ.get("NCCL_P2P_DISABLE") != "1":
            sys.exit({timeout(0, sequence=1) + timeout(1, sequence=1)!r})
        train(0, 3)
    """
    status, report = try_job(tmp_path, job)
    assert (status, report["fixed_by"]) == (0, "disable-nccl-p2p")
    assert outcomes(report)[0] == outcomes(report)[-1] == (None, "failed")
    _, report = try_job(tmp_path, "{}['rate']")
    assert (outcomes(report), report["fixed_by"]) == ([(None, "failed")], None)


def test_a_healthy_job_that_outlasts_the_budget_has_not_stalled(tmp_path):
    job = "for step in range(10**6): train(step, step + 1); time.sleep(0.02)"
    status, report = try_job(tmp_path, job, "--budget", "4", "--stall-after", "60")
    assert (status, outcomes(report)) == (0, [(None, "progressed")])


@pytest.mark.parametrize(
    ("chatter", "options"),
    [("Waiting for the server", []), ("memory in use: {n} MB", ["--progress", "loss"])],
)
def test_chatter_is_not_taken_for_getting_past_the_stall(tmp_path, chatter, options):
    job = f"""
        import threading
        def watch():
            for n in range(10**6):
                print(f"{chatter}", flush=True)
                time.sleep(0.05)
        threading.Thread(target=watch, daemon=True).start()
        time.sleep(600)
    """
    _, report = try_job(tmp_path, job, "--max-trials", "1", "--budget", "60", *options)
    assert outcomes(report) == [(None, "stalled"), ("unbuffer-output", "stalled")]

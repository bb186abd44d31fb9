import json
import os
import shutil
import signal
import subprocess
import sys

import psutil
import pytest

from tests.capture.jobs import (
    QUICK,
    TRIAGE,
    capture,
    gone,
    measured,
    progress,
    ranks_command,
    ready,
    script,
    symptoms,
    text_in,
    triage,
    until,
)
from triage import diagnose
from triage.capture import node, rounds
from triage.capture.result import Plan
from triage.capture.stacks import spy
from triage.capture.stacks.dumps import Dumper
from triage.capture.tools import Tools

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
# The one capability lets it read an interpreter that is installed in root's home.
AS_NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
AS_NOBODY += ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
ALONE = ["unshare", "--pid", "--fork", "--mount-proc", "--kill-child"]
SLEEPER = "import time; open('ready', 'w').close(); time.sleep(600)"


def test_names_the_blocked_rank_and_keeps_no_secret(project, start):
    secrets = {"HF_TOKEN": "hunter2-env", "NCCL_SECRET": "hunter2-nccl", "NCCL_P2P_DISABLE": "1"}
    with (project / "train.log").open("w") as log:
        print("api_key=hunter2-log\n[triage] an earlier diagnosis", file=log, flush=True)
        command = [*ranks_command([2, 0, 1], blocked=2), "--password=hunter2-argument"]
        job = start(command, stdout=log, env=os.environ | secrets)
    ready(project, 0, 1, 2)

    report = capture(project, job.pid)

    assert report["suspect_ranks"] == [2]
    assert report["causes"][0]["id"] == "dataset-blocked"
    assert report["world_size"] == 3
    assert all(name.endswith("-free") for name in symptoms(report) if name.startswith("capture-"))
    held = text_in(project / "job.tar.gz")
    for wanted in ("time.sleep(600)", "Epoch 1 step 7/100", "NCCL_P2P_DISABLE=1", '"index": 7'):
        assert wanted in held
    for unwanted in ("hunter2", "987654", "earlier diagnosis"):
        assert unwanted not in held
    assert json.loads(triage(project, "job.tar.gz", "--json").stdout) == report
    assert {p.status() for p in psutil.Process(job.pid).children()} == {"sleeping"}


def test_one_ranks_id_stands_for_its_job(project, start):
    job = start(ranks_command([0, 1, 2], blocked=1))
    ready(project, 0, 1, 2)
    assert capture(project, psutil.Process(job.pid).children()[0].pid)["suspect_ranks"] == [1]


def test_bundles_of_two_nodes_merge(project, start):
    for host, ranks in (("left", [0, 1]), ("right", [2, 3])):
        job = start(ranks_command(ranks, blocked=3, size=4))
        ready(project, *ranks)
        env = os.environ | {"SLURMD_NODENAME": host}
        done = triage(project, "capture", job.pid, *QUICK, "-o", f"{host}.tar.gz", env=env)
        assert "2 of the job's 4 ranks run here" in done.stderr

    report = diagnose(project / "left.tar.gz", project / "right.tar.gz")

    assert report.suspect_ranks == (3,)
    assert "Rank 3 ran on right." in report.notes


@pytest.mark.parametrize(("other", "steps"), [("loop()", True), ("all_reduce()", False)])
def test_notices_that_every_rank_takes_steps(project, start, other, steps):
    source = f"""
        import os
        from torch.distributed.distributed_c10d import all_reduce
        def loop():
            for step in range(10**9):
                sum(range(10**6))
                os.write(1, b"step %d\\n" % step)
        open("ready" + os.environ["RANK"], "w").close()
        loop() if os.environ["RANK"] == "0" else {other}
    """
    script(project, source, "train.py")
    with (project / "out.log").open("w") as log:
        job = start(ranks_command([0, 1], blocked=0), stdout=log)
    ready(project, 0, 1)
    capture(project, job.pid)
    assert ("steps" in progress(project / "job.tar.gz")) == steps


@needs_root
@pytest.mark.parametrize("jobs", [0, 1, 2])
def test_finds_the_job_or_lists_the_candidates(project, jobs):
    rank = f"MASTER_PORT=$0 RANK=$1 WORLD_SIZE=2 {sys.executable} train.py 1 >/dev/null &"
    shell = "".join(
        f"rm -f ready?; sh -c '{rank}' {port} 0; sh -c '{rank}' {port} 1;"
        "until [ -e ready0 -a -e ready1 ]; do sleep 0.1; done;"
        for port in range(jobs)
    )
    done = triage(project, "capture", *QUICK, before=[*ALONE, "sh", "-c", shell + '"$@"', "sh"])
    if jobs == 1:
        assert done.stdout.startswith("Rank 1 ")
        assert len(list(project.glob("triage-*.tar.gz"))) == 1
    else:
        assert done.returncode == 2
        assert done.stderr.count("train.py 1") == jobs
        assert ("several jobs" if jobs else "no Python job") in done.stderr


@needs_root
def test_denied_ptrace_says_what_to_do_and_shows_proc(project, start):
    job = start(script(project, SLEEPER))
    ready(project)
    project.chmod(0o777)

    done = triage(project, "capture", job.pid, *QUICK, "-o", "job.tar.gz", before=AS_NOBODY)

    assert done.returncode == 0, done.stderr
    for words in ("sudo", "SYS_PTRACE", "ptrace_scope", f"process {job.pid}: state S"):
        assert words in done.stderr
    assert "denied" in diagnose(project / "job.tar.gz").warnings[0]


@pytest.mark.parametrize(
    ("wait", "cause"),
    [
        ("call = fcntl.flock; call(open('lock'), fcntl.LOCK_EX)", "stale-file-lock"),
        ("os.write(1, bytes(2**20))", "logger-backend-blocked"),
        ("os.read(os.openpty()[1], 1)", "waiting-for-input"),
        (
            "resource.setrlimit(resource.RLIMIT_NOFILE, (40, 40));"
            "[os.dup2(0, n) for n in range(3, 40)]; time.sleep(600)",
            "process-limit-reached",
        ),
    ],
)
def test_the_kernel_tells_what_the_stack_cannot(project, start, wait, cause):
    source = "import fcntl, os, resource, time\nheld = open('lock', 'w')\n"
    source += f"fcntl.flock(held, fcntl.LOCK_EX)\nopen('ready', 'w').close()\n{wait}"
    job = start(script(project, source), stdout=subprocess.PIPE)
    ready(project)
    assert capture(project, job.pid)["causes"][0]["id"] == cause


@needs_root
def test_sees_the_jobs_own_full_dev_shm(project, start):
    fill = 'mount -t tmpfs -o size=1m shm /dev/shm; head -c 1M /dev/zero >/dev/shm/x; exec "$@"'
    job = start(["unshare", "--mount", "sh", "-ec", fill, "sh", *script(project, SLEEPER)])
    ready(project)
    assert capture(project, job.pid)["causes"][0]["id"] == "shared-memory-exhausted"


def test_native_frames_show_a_lock_and_other_children_are_described(project, start):
    source = """
        import subprocess, threading
        child = subprocess.Popen(["cat"], stdin=subprocess.PIPE)
        take = threading.Lock().acquire
        take()
        open("ready", "w").close()
        take()
    """
    job = start(script(project, source))
    ready(project)
    assert capture(project, job.pid)["groups"][0]["activity"] == "lock"
    waits = [each.at.text for each in measured(project / "job.tar.gz", "kernel-wait")]
    assert waits[-1].endswith(", cat, waits to read standard input")


def test_follows_the_output_through_tee(project, start):
    job = start(["sh", "-c", f"RANK=0 {sys.executable} train.py 0 | tee kept.txt >/dev/null"])
    ready(project, 0)
    rank = next(p for p in psutil.Process(job.pid).children() if "train.py" in p.cmdline())
    capture(project, rank.pid)
    assert "step 7/100" in text_in(project / "job.tar.gz", "kept.txt.log")


def test_a_stopped_job_is_read_and_stays_stopped(project, start):
    job = start(script(project, SLEEPER))
    ready(project)
    job.send_signal(signal.SIGSTOP)
    assert "stopped by a signal" in capture(project, job.pid)["summary"]
    assert psutil.Process(job.pid).status() == "stopped"


def test_a_process_that_vanishes_is_noted(project, start, monkeypatch):
    job = start(ranks_command([0, 1], blocked=0))
    ready(project, 0, 1)
    victim = psutil.Process(job.pid).children()[1]
    dump = Dumper.dump

    def dump_then_kill(dumper, member, round_number):
        dump(dumper, member, round_number)
        if member.pid == victim.pid:
            victim.kill()

    monkeypatch.setattr(Dumper, "dump", dump_then_kill)
    with Tools() as tools:
        report = diagnose(
            files={"job": node.capture([job.pid], tools, Plan(0.3, 2)).bundle.packed()}
        )
    assert f"process {victim.pid} " in report.warnings[0]
    assert "ended during the capture" in report.warnings[0]
    assert report.groups


@pytest.fixture
def stuck_tracer(project):
    """Stands in for a py-spy that pauses its target, as py-spy does, and then hangs."""
    path = project / "py-spy"
    path.write_text(
        f"#!{sys.executable}\nimport ctypes, sys, time\n"
        "pid = int(sys.argv[sys.argv.index('--pid') + 1])\n"
        "for request in (0x4206, 0x4207):  # PTRACE_SEIZE, PTRACE_INTERRUPT\n"
        "    ctypes.CDLL(None).ptrace(request, pid, None, None)\n"
        "time.sleep(600)\n"
    )
    path.chmod(0o755)
    return str(path)


def test_a_dump_that_times_out_leaves_the_job_running(project, start, stuck_tracer, monkeypatch):
    job = start(script(project, SLEEPER))
    ready(project)
    monkeypatch.setattr(rounds, "find_py_spy", lambda: stuck_tracer)
    monkeypatch.setattr(spy, "SECONDS", 0.5)
    with Tools() as tools:
        assert "py-spy timed out" in node.capture([job.pid], tools, Plan(0.1, 2)).bundle.notes[0]
    until(lambda: psutil.Process(job.pid).status() == "sleeping", 5)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL", "SIGSTOP"])
def test_an_interrupted_capture_leaves_the_job_running(project, start, stuck_tracer, name):
    job = psutil.Process(start(script(project, SLEEPER)).pid)
    ready(project)
    seconds = 600 if name in ("SIGINT", "SIGTERM") else 0.9
    main = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from triage.capture import rounds; from triage.capture.stacks import spy;"
        "from triage.cli.main import main;"
        f"rounds.find_py_spy = lambda: {stuck_tracer!r}; spy.SECONDS = {seconds}; main()"
    )
    capturing = start([sys.executable, "-c", main, "capture", str(job.pid)])
    until(lambda: job.status() == "tracing-stop")
    os.killpg(capturing.pid, signal.Signals[name])
    until(lambda: job.status() == "sleeping", 30)
    assert not gone(job.pid)


def test_without_py_spy_it_says_what_to_install(project, start, monkeypatch):
    job = start(script(project, SLEEPER))
    ready(project)
    monkeypatch.setattr(shutil, "which", lambda *_, **__: None)
    with Tools() as tools:
        report = diagnose(
            files={"job": node.capture([job.pid], tools, Plan(0.1, 2)).bundle.packed()}
        )
    assert "install hang-triage[capture]" in report.warnings[0]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["99999999"], "no process has the id 99999999"),
        (["1", "--slurm", "2"], "not both"),
        (["--slurm", "1;ls"], "not a Slurm job id"),
        (["--via", "ssh {host}"], "needs --hosts"),
        (["--hosts", "a", "--via", "true"], "where the host's name goes"),
        (["--hosts=-oOption", "--via", "true {host}"], "not a host's name"),
        (["--interval", "soon"], "not a time"),
    ],
)
def test_wrong_usage(project, arguments, words):
    done = subprocess.run([*TRIAGE, "capture", *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


def test_brings_the_log_of_a_rank_that_has_died(project, start):
    launch = f"RANK=$n WORLD_SIZE=3 {sys.executable} train.py $blocked >out$n.txt 2>&1 &"
    shell = f"blocked=9; for n in 0 1; do {launch} done; n=2 blocked=oops; {launch} wait"
    job = start(["sh", "-c", shell])
    ready(project, 0, 1, 2)
    until(lambda: "ValueError" in (project / "out2.txt").read_text())
    report = capture(project, job.pid)
    assert (report["suspect_ranks"], report["causes"][0]["id"]) == ([2], "rank-crashed")


def test_the_bundle_can_go_to_standard_output(project, start):
    job = start(ranks_command([0, 1], blocked=1))
    ready(project, 0, 1)
    command = [*TRIAGE, "capture", str(job.pid), *QUICK, "-o", "-"]
    done = subprocess.run(command, capture_output=True, cwd=project)
    assert diagnose(files={"piped": done.stdout}).suspect_ranks == (1,)
    assert b"Rank 1 " in done.stderr
    assert not list(project.glob("*.tar.gz"))


@pytest.mark.parametrize("place", ["out/", "out/old.tar.gz"])
def test_a_bundle_that_cannot_be_written_whole_leaves_nothing(project, start, place):
    job = start(script(project, SLEEPER))
    (project / "out").mkdir()
    (project / "out" / "old.tar.gz").write_text("earlier")
    ready(project)
    small = ["env", f"TMPDIR={project}/out", "prlimit", "--fsize=100"]
    done = triage(project, "capture", job.pid, *QUICK, "-o", place, before=small)
    assert "no bundle was saved" in done.stderr
    assert done.stdout
    assert [path.read_text() for path in (project / "out").iterdir()] == ["earlier"]

import ast
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.capture.jobs import (
    RUN,
    WITHOUT_PTRACE,
    capture,
    denying_ptrace,
    measured,
    ranks_command,
    ready,
    script,
    text_in,
    triage,
    until,
    watched,
)
from tests.support import ROOT
from triage import diagnose
from triage.capture.stacks.hooked import HOOK, HookedProcess
from triage.read.inputs import read_inputs

OLD_PYTHON = Path(os.environ.get("OLD_PYTHON", ROOT / ".cache" / "python3.8" / "bin" / "python"))
needs_old_python = pytest.mark.skipif(not OLD_PYTHON.exists(), reason="run .ci/capture")
PYTHONS = [sys.executable, pytest.param(str(OLD_PYTHON), marks=needs_old_python)]
READY = "open('ready', 'w').close()"
# It stays in native code, whatever signal comes.
NATIVE_DEADLOCK = """
import ctypes
def all_reduce():
    libc, mutex = ctypes.CDLL(None), ctypes.create_string_buffer(64)
    libc.pthread_mutex_lock(mutex)
    libc.pthread_mutex_lock(mutex)
"""


@pytest.fixture
def hooked(project):
    """An environment with the hook, as a job that `triage run` did not start would have."""
    folder = project / "triage-hook-test"
    variables = {"PYTHONPATH": HOOK, "TRIAGE_HOOK_FOLDER": str(folder), "TMPDIR": str(project)}
    return os.environ | variables


def last_bundle(project):
    return max(project.glob("triage-*.tar.gz"), key=os.path.getmtime)


@pytest.mark.parametrize("python", PYTHONS, ids=["current", "3.8"])
def test_with_ptrace_denied_every_rank_has_a_stack_and_the_job_is_killed(project, start, python):
    (project / "torch/distributed/distributed_c10d.py").write_text(NATIVE_DEADLOCK)
    command = [word.replace(sys.executable, python) for word in ranks_command([2, 0, 1], blocked=1)]
    process, errors = watched(project, start, command, "--kill", "--stall-after=2", denied=True)
    assert process.wait(60) == 75, errors()
    report = diagnose(last_bundle(project))
    assert (report.suspect_ranks, report.causes[0].id) == ((1,), "dataset-blocked")
    assert report.warnings == ()
    frames = [f for d in read_inputs([last_bundle(project)]).dumps for f in d.threads[0].frames]
    assert {"all_reduce()", "time.sleep(600)"} <= {frame.source for frame in frames}
    assert ("rank-test", 12, "if rank == int(sys.argv[1]):") in {
        e for f in frames for e in f.enclosures
    }


def test_forked_and_spawned_processes_are_read_and_a_spinning_one_is_active(project, start):
    source = """
        import hashlib, multiprocessing as mp, time
        def forked():
            open("readyF", "w").close(); time.sleep(600)
        def spawned():
            open("readyS", "w").close(); hashlib.pbkdf2_hmac("sha1", b"", b"", 2**31 - 1)
        if __name__ == "__main__":
            mp.get_context("fork").Process(target=forked).start()
            mp.get_context("spawn").Process(target=spawned).start()
    """
    process, _ = watched(project, start, script(project, source), "--stall-after=1h", denied=True)
    ready(project, "F", "S")
    capture(project, process.pid, before=WITHOUT_PTRACE)
    threads = [dump.threads[0] for dump in read_inputs([project / "job.tar.gz"]).dumps]
    tops = {(next(f.function for f in t.frames if not f.native), t.active) for t in threads}
    assert {("forked", False), ("spawned", True)} <= tops
    process.terminate()
    process.wait(30)


@pytest.mark.parametrize("python", PYTHONS, ids=["current", "3.8"])
def test_the_job_sees_what_it_would_have_seen(project, python):
    (project / "site").mkdir()
    (project / "site" / "sitecustomize.py").write_text("print('own'); mark = 1")
    source = """
        import sys; loaded = set(sys.modules) - {"faulthandler", "atexit", "__future__"}
        loaded.discard("triage_hook")
        import os, signal, sitecustomize
        print(sorted(loaded), sys.path, sitecustomize.mark, os.open(".", 0))
        print(signal.getsignal(signal.SIGUSR1), signal.signal(signal.SIGURG, print))
    """
    command = [python, *script(project, source)[1:]]
    env = os.environ | {"PYTHONPATH": str(project / "site")}
    direct = subprocess.run(command, cwd=project, env=env, capture_output=True, text=True)
    done = triage(project, "run", *command, env=env)
    assert (done.stdout, done.stderr) == ("own\n" + direct.stdout, "")  # triage is Python too


def test_a_python_that_is_too_old_runs_as_it_would():
    """The version is a stand-in, and the grammar is the oldest that `ast` knows."""
    ast.parse(Path(HOOK, "sitecustomize.py").read_text(), feature_version=(3, 4))
    source = "import sys; sys.version_info = (3, 6); sys.path.insert(0, sys.argv[1]); import site\n"
    source += (
        "site.execsitecustomize(); print('triage_hook' in sys.modules, sys.argv[1] in sys.path)"
    )
    done = subprocess.run([sys.executable, "-I", "-S", "-c", source, HOOK], capture_output=True)
    assert (done.stdout, done.stderr) == (b"False False\n", b"")


def test_its_files_are_private_and_are_removed(project, start):
    (project / "tmp").mkdir()
    command = script(project, f"import sys; {READY}; sys.stdin.read()")
    env = os.environ | {"TMPDIR": str(project / "tmp")}
    process = start([*RUN, *command], env=env, stdin=subprocess.PIPE)
    ready(project)
    assert {path.stat().st_mode & 0o777 for path in (project / "tmp").rglob("*")} == {0o700, 0o600}
    process.stdin.close()
    assert (process.wait(30), list((project / "tmp").iterdir())) == (0, [])


def test_without_a_watcher_the_last_process_removes_the_files(project, hooked):
    source = "import os\nif not os.fork(): os._exit(0)\nos.wait()\n"
    source += "print(len(os.listdir(os.environ['TRIAGE_HOOK_FOLDER'])))"
    assert subprocess.check_output(script(project, source), cwd=project, env=hooked) == b"2\n"
    assert not (project / "triage-hook-test").exists()


@pytest.mark.parametrize("folder", ["/proc/none", "/tmp"])
def test_with_no_private_folder_the_job_runs_on(project, hooked, folder):
    command = [sys.executable, "-c", "import os, signal; os.kill(os.getpid(), signal.SIGURG)"]
    done = subprocess.run(command, env=hooked | {"TRIAGE_HOOK_FOLDER": folder}, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


CATCH_ALL = (
    "import os, signal, time\n"
    "for n in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:\n"
    "    signal.signal(n, lambda *_: os._exit(9))\n"
    f"{READY}; time.sleep(600)"
)


@pytest.mark.parametrize(
    "arguments",
    [
        ["job.py"],
        ["-I", "job.py"],
        ["-c", "import os, sys; os.execv(sys.executable, [sys.executable, '-I', 'job.py'])"],
    ],
    ids=["took-the-signals", "isolated", "has-exec'd"],
)
def test_a_process_that_is_not_registered_gets_no_signal(project, start, hooked, arguments):
    script(project, CATCH_ALL)
    job = start([sys.executable, *arguments], env=hooked)
    ready(project)
    capture(project, job.pid, env=os.environ | {"TMPDIR": str(project)})
    assert job.poll() is None


def test_a_registration_does_not_pass_to_another_process_with_its_id(
    project, start, hooked, monkeypatch
):
    env = denying_ptrace(project) | {k: hooked[k] for k in ("TRIAGE_HOOK_FOLDER", "TMPDIR")}
    env["PYTHONPATH"] = f"{HOOK}:{env['PYTHONPATH']}"
    job = start(script(project, f"import time; {READY}; time.sleep(600)"), env=env)
    ready(project)
    capture(project, job.pid, before=WITHOUT_PTRACE, env=hooked | {"PYTHONPATH": ""})
    assert not measured(project / "job.tar.gz", "no-stacks")
    (file,) = (project / "triage-hook-test").glob(f"{job.pid}-*")
    file.rename(file.with_name(f"{job.pid}-1@{file.name.partition('@')[2]}"))  # an earlier start
    capture(project, job.pid, before=WITHOUT_PTRACE, env=hooked | {"PYTHONPATH": ""})
    assert [each.value for each in measured(project / "job.tar.gz", "no-stacks")] == ["denied"]


@pytest.mark.parametrize(
    "wait",
    [
        "signal.pause()",
        "os.write(os.pipe()[1], bytes(2**20))",
        "signal.pthread_sigmask(0, signal.valid_signals()); signal.sigwait(signal.valid_signals())",
    ],
)
def test_a_question_ends_no_wait(project, start, hooked, wait):
    job = start(script(project, f"import os, signal\n{READY}\n{wait}"), env=hooked)
    ready(project)
    capture(project, job.pid)
    assert job.poll() is None


def test_a_question_keeps_no_object_alive(project, start, hooked):
    source = f"""
        import sys, weakref
        class Tensor: pass
        def step():
            batch = Tensor(); alive = weakref.ref(batch); {READY}
            sys.stdin.readline()
            del batch
            print(alive())
        step()
    """
    job = start(script(project, source), env=hooked, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    ready(project)
    process = HookedProcess.find(job.pid)
    assert until(lambda: process.ask() and process.answer(1))["threads"]
    assert job.communicate(b"\n")[0] == b"None\n"


@pytest.mark.parametrize("line", ["export", "import"])
def test_one_line_gives_the_hook_to_any_job(project, start, hooked, line):
    env = hooked | {"PYTHONPATH": ""}
    source = f"import time; {READY}\ntime.sleep(600)"
    if line == "export":
        env["PYTHONPATH"] = triage(project, "hook", env=env).stdout.strip()
    undumpable = "import ctypes; ctypes.CDLL(None).prctl(4, 0, 0, 0, 0); "
    job = start(
        script(project, "import triage.hook; " * (line == "import") + undumpable + source), env=env
    )
    ready(project)
    report = capture(project, job.pid, before=WITHOUT_PTRACE, env=hooked | {"PYTHONPATH": ""})
    assert "time.sleep(600)" in json.dumps(report)


def test_ranks_that_torch_spawned_are_numbered_by_their_parent(project, start):
    (project / "torch/multiprocessing").mkdir()
    (project / "torch/multiprocessing/__init__.py").touch()
    (project / "torch/multiprocessing/spawn.py").write_text(
        "import multiprocessing as mp, time\n"
        "def _wrap(fn, i): fn(i)\n"
        "class Context:\n"
        "    def __init__(self, fn):\n"
        "        self.processes = [mp.Process(target=_wrap, args=(fn, i)) for i in range(3)]\n"
        "        for each in reversed(self.processes): each.start()\n"
        "    def join(self): time.sleep(600)\n"
    )
    (project / "torch/distributed/distributed_c10d.py").write_text(NATIVE_DEADLOCK)
    source = """
        import time
        from torch.distributed.distributed_c10d import all_reduce
        from torch.multiprocessing.spawn import Context
        Context(lambda i: time.sleep(600) if i == 2 else all_reduce()).join()
    """
    process, _ = watched(project, start, script(project, source), "--kill", denied=True)
    assert process.wait(60) == 75
    rows = sorted(read_inputs([last_bundle(project)]).processes, key=lambda row: row.pid)
    assert [row.origin.local_rank for row in rows] == [None, 2, 1, 0]


@pytest.mark.parametrize(("options", "python"), [(["--no-hook"], []), ([], ["-I"])])
def test_it_says_at_the_start_if_there_will_be_no_stacks(project, options, python):
    main = "import shutil; shutil.which = lambda *_, **__: None\n"
    main += "from triage.cli.main import main; main()"
    command = [sys.executable, "-c", main, "run", *options, sys.executable, *python, "-c", "pass"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0
    assert "there will be no stacks" in done.stderr


def test_a_signal_that_the_hook_does_not_use_is_left_alone(project):
    done = triage(project, "run", sys.executable, "-c", "import os; os.kill(os.getpid(), 10)")
    assert done.returncode == -signal.SIGUSR1


def test_with_ptrace_denied_the_jobs_own_log_is_still_found(project, start):
    command = ["sh", "-c", f"RANK=0 exec {sys.executable} train.py 0 >own.txt"]
    process, _ = watched(project, start, command, "--kill", "--stall-after=2", denied=True)
    assert process.wait(60) == 75
    assert "step 7/100" in text_in(last_bundle(project), "own.txt.log")


def test_it_soon_says_if_a_script_has_dropped_the_hook(project, start):
    command = ["env", f"PYTHONPATH={project}/site", sys.executable, "-c", "input()"]
    options = {"denied": True, "stdin": subprocess.PIPE}
    _, errors = watched(project, start, command, "--stall-after=1h", **options)
    until(lambda: "a script replaces PYTHONPATH, and py-spy is denied ptrace" in errors())

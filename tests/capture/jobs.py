"""Small real jobs, and ways to look at them. The `torch` here is a synthetic stand-in."""

import json
import os
import subprocess
import sys
import tarfile
import textwrap
import time

import psutil

from triage.read.inputs import read_inputs

TRIAGE = [sys.executable, "-m", "triage"]
RUN = [*TRIAGE, "run"]
QUICK = ["--interval", "0.3"]
IMPATIENT = ["--stall-after", "0.6", "--interval", "0.6"]
# Under this, a process that has run UNDUMPABLE can be neither traced nor read in /proc.
WITHOUT_PTRACE = ["setpriv", "--bounding-set=-sys_ptrace"] * (os.geteuid() == 0)
UNDUMPABLE = "import ctypes; ctypes.CDLL(None).prctl(4, 0, 0, 0, 0)\n"

COLLECTIVES = """
import threading

def all_reduce():
    threading.Event().wait()

def barrier():
    while True: pass
"""
TRAIN = """
import os, sys, time
from torch.distributed.distributed_c10d import all_reduce

class Data:
    def __getitem__(self, index):
        time.sleep(600)

def train(rank):
    password, pin = "hunter2-local", 987654
    open(f"ready{rank}", "w").close()
    if rank == int(sys.argv[1]):
        Data()[7]
    all_reduce()

print("Epoch 1 step 7/100 loss 0.5", flush=True)
train(int(os.environ.get("RANK") or os.environ["SLURM_PROCID"]))
"""


def write_project(folder):
    package = folder / "torch" / "distributed"
    package.mkdir(parents=True)
    for each in (package, package.parent):
        (each / "__init__.py").touch()
    (package / "distributed_c10d.py").write_text(COLLECTIVES)
    (folder / "train.py").write_text(TRAIN)


def script(folder, source, name="job.py"):
    (folder / name).write_text(textwrap.dedent(source))
    return [sys.executable, name]


def ranks_command(order, blocked, size=None):
    """A shell that starts these ranks, in this order."""
    start = f"WORLD_SIZE={size or len(order)} {sys.executable} train.py {blocked} &"
    return ["sh", "-c", " ".join(f"RANK={rank} {start}" for rank in order) + " wait"]


def denying_ptrace(folder):
    """An environment in which every Python process makes itself undumpable."""
    (folder / "site").mkdir(exist_ok=True)
    (folder / "site" / "sitecustomize.py").write_text(UNDUMPABLE)
    return os.environ | {"PYTHONPATH": str(folder / "site")}


def watched(project, start, command, *options, denied=False, **more):
    """The process, and a function that gives its standard error so far."""
    watcher = [*WITHOUT_PTRACE * denied, *RUN, *IMPATIENT, *options, "--"]
    more |= {"env": denying_ptrace(project)} if denied else {}
    with (project / "errors").open("w") as errors:
        process = start([*watcher, *command], stderr=errors, **more)
    return process, (project / "errors").read_text


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return result


def ready(folder, *ranks):
    until(lambda: all((folder / f"ready{rank}").exists() for rank in ranks or [""]))


def triage(folder, *arguments, before=(), **options):
    command = [*before, *TRIAGE, *map(str, arguments)]
    return subprocess.run(
        command, cwd=folder, capture_output=True, text=True, timeout=120, **options
    )


def capture(folder, *arguments, **options):
    """The report. The bundle is folder/job.tar.gz."""
    done = triage(folder, "capture", *arguments, *QUICK, "--json", "-o", "job.tar.gz", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def text_in(bundle, ending=""):
    with tarfile.open(bundle) as archive:
        members = [member for member in archive if member.name.endswith(ending)]
        return "".join(archive.extractfile(member).read().decode() for member in members)


def measured(bundle, kind):
    return [each for each in read_inputs([bundle]).measurements if each.kind == kind]


def progress(bundle):
    return {each.value for each in measured(bundle, "progress")}


def symptoms(report):
    return {signature["id"] for signature in report["signatures"]}


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True

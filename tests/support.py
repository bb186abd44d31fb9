"""Paths, a way to run the command, and builders of synthetic logs and dumps."""

import os
import subprocess
import sys
from pathlib import Path

os.environ.pop("TRIAGE_SIGNATURES", None)  # a developer's own entries would change results

ROOT = Path(__file__).resolve().parent.parent
STUDY = ROOT / "corpus" / "study"
WATCHDOG = STUDY / "founding" / "watchdog-allreduce-timeout" / "input"

BACKWARD = ("_engine_run_backward (torch/autograd/graph.py:979)", "fit (train.py:24)")
BARRIER = ("barrier (torch/distributed/distributed_c10d.py:5356)", "main (train.py:41)")
BATCH = ("_try_get_data (torch/utils/data/dataloader.py:1291)", "fit (train.py:20)")
WORKER = (
    "_worker_loop (torch/utils/data/_utils/worker.py:349)",
    "_bootstrap (multiprocessing/process.py:314)",
    "_launch (multiprocessing/popen_fork.py:71)",
    "fit (train.py:20)",
)


def recording(name):
    return next(STUDY.glob(f"*/{name}")) / "input"


def run(*arguments, stdin="", env=None, cwd=None):
    return subprocess.run(
        [sys.executable, "-m", "triage", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        text=True,
        env={**os.environ, "PYTHONPATH": str(ROOT), **(env or {})},
        cwd=cwd,
        check=False,
    )


def dump(pid, *frames, state="idle", parent=None):
    lines = [f"Process {pid}: python train.py", "Python v3.11.7 (/usr/bin/python3.11)"]
    lines += [f"Parent Process {parent}: python train.py"] if parent else []
    lines += ["", f'Thread {pid} ({state}): "MainThread"', *(f"    {frame}" for frame in frames)]
    return "\n".join(lines) + "\n"


def timeout(rank, sequence=3437, operation="ALLREDUCE", size=4311252, in_group=None):
    return (
        f"[rank{rank}]:[E ProcessGroupNCCL.cpp:563] [Rank {rank if in_group is None else in_group}]"
        f" Watchdog caught collective operation timeout: WorkNCCL(SeqNum={sequence},"
        f" OpType={operation}, NumelIn={size}, NumelOut={size}, Timeout(ms)=600000)"
        " ran for 600057 milliseconds before timing out.\n"
    )


def traceback(rank, error):
    lines = ["Traceback (most recent call last):", '  File "train.py", line 9, in <module>', error]
    return "".join(f"[rank{rank}]: {line}\n" for line in lines)


def steps(count, first=0):
    return "".join(f"epoch 0 step {n} loss 0.5\n" for n in range(first, first + count))


def seen(report):
    return {signature.id for signature in report.signatures}

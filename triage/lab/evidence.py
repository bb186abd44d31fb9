"""Collects evidence from a running scenario: stack dumps, a process list and its own files."""

import contextlib
import os
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from .processes import select_processes
from .run import ScenarioRun
from .scenario import DUMP_COMMANDS, Evidence

TOOL_SECONDS = 90
CTRL_C_SECONDS = 15
BUNDLE = "bundle.tar.gz"
PACKAGE_ROOT = Path(__file__).parents[2]


def collect(run: ScenarioRun, evidence: Evidence) -> Iterator[tuple[str, bytes]]:
    """Yield file names and contents. A signal yields none: its output goes to the job's log."""
    time.sleep(evidence.delay)
    if evidence.kind == "ctrl-c-traceback":
        os.killpg(run.process.pid, signal.SIGINT)
        with contextlib.suppress(subprocess.TimeoutExpired):
            run.process.wait(CTRL_C_SECONDS)
    elif evidence.kind == "ps":
        pids = ",".join(str(p.pid) for p in select_processes(run.launch, run.process.pid, "all"))
        yield (
            evidence.to,
            _tool_output(run, f"ps -ww --forest -o pid,ppid,stat,pcpu,time,cmd -p {pids}"),
        )
    elif evidence.signal or evidence.kind in DUMP_COMMANDS:
        targets = [
            p for p in select_processes(run.launch, run.process.pid, evidence.of) if p.is_python
        ]
        if not targets:
            raise run.failure(f"has no Python process for {evidence.kind} of {evidence.of}")
        for target in targets:
            if evidence.signal:
                os.kill(target.pid, signal.Signals[evidence.signal])
                time.sleep(0.5)
            else:
                name = evidence.to.format(pid=target.pid, rank=target.rank)
                yield name, _tool_output(run, f"{DUMP_COMMANDS[evidence.kind]} {target.pid}")


def kept_files(run: ScenarioRun, pattern: str) -> Iterator[tuple[str, bytes]]:
    """Yield the name and contents of each file in the job's folder that matches the glob."""
    paths = sorted(path for path in run.launch.cwd.glob(pattern) if path.is_file())
    if not paths:
        raise run.failure(f"wrote no file that matches {pattern}")
    for path in paths:
        yield str(path.relative_to(run.launch.cwd)), path.read_bytes()


def capture_bundle(run: ScenarioRun) -> bytes:
    """Return the bundle that `triage capture` saves. Its printed report is dropped."""
    path, pid = run.folder / BUNDLE, str(run.process.pid)
    # From inside the job's namespaces it sees the job's host name, mounts and ports, not ours.
    enter = ["nsenter", "--target", pid, "--user", "--net", "--mount", "--uts"]
    enter += ["--preserve-credentials", f"--wd={PACKAGE_ROOT}"]
    capture = [sys.executable, "-m", "triage", "capture", pid, "--output", str(path)]
    _tool_output(run, shlex.join([*enter, *capture]))
    return path.read_bytes()


def _tool_output(run: ScenarioRun, command: str) -> bytes:
    try:
        done = subprocess.run(
            shlex.split(command),
            env=run.launch.env,
            cwd=run.launch.cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TOOL_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise run.failure(f"`{command}` failed: {error}") from error
    if done.returncode:
        raise run.failure(f"`{command}` failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout

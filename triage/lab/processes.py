"""Lists and kills the processes of one launch."""

import contextlib
import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

from .launch import Launch


@dataclass(frozen=True)
class ProcessInfo:
    pid: int
    parent: int
    running: bool
    is_python: bool
    rank: str


def job_processes(launch: Launch) -> list[ProcessInfo]:
    """Return every live process of the launch, sorted by id.

    A process group would miss some: torchrun gives each rank a session of its own. All of
    them inherit the launch's private HOME, though, even once they are orphans.
    """
    home = os.fsencode(f"HOME={launch.env['HOME']}")
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            environ = (entry / "environ").read_bytes().split(b"\0")
            if home not in environ:
                continue
            state, parent = (entry / "stat").read_bytes().rpartition(b")")[2].split()[:2]
            is_python = (entry / "exe").readlink().name.startswith("python")
            rank = next((item[5:].decode() for item in environ if item.startswith(b"RANK=")), "")
            found.append(ProcessInfo(int(entry.name), int(parent), state == b"R", is_python, rank))
    return sorted(found, key=lambda process: process.pid)


def select_processes(launch: Launch, launcher: int, target: str) -> list[ProcessInfo]:
    """Return the `launcher`, its `children`, or `all` of its tree, as `target` says."""
    processes = job_processes(launch)
    if target == "children":
        return [process for process in processes if process.parent == launcher]
    chosen = {launcher}
    while target == "all" and (more := {p.pid for p in processes if p.parent in chosen} - chosen):
        chosen |= more
    return [process for process in processes if process.pid in chosen]


def end_job(launch: Launch) -> None:
    """Send SIGKILL to the launch's processes until none is left, for up to 30 seconds."""
    deadline = time.monotonic() + 30
    while (left := job_processes(launch)) and time.monotonic() < deadline:
        for process in left:
            with contextlib.suppress(ProcessLookupError):
                os.kill(process.pid, signal.SIGKILL)
        time.sleep(0.05)

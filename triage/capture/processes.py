"""Find processes and read their state."""

from __future__ import annotations

import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TypeVar

import psutil

from triage.capture.environment import allowed
from triage.capture.model import Member, Sample
from triage.capture.signals import WITNESS
from triage.capture.timeouts import text_of, within
from triage.capture.waits import kernel_wait

T = TypeVar("T")

_STATES = {"running": "R", "disk-sleep": "D", "stopped": "T", "tracing-stop": "T", "zombie": "Z"}
_OURS = re.compile(
    r"(?:\S*python\S* (?:-\w+ )*)?(?:\S*/)?triage (?:run|capture)\b|.* triage capture --slurm-node"
)


def parents() -> dict[int, int]:
    """The parent of every process on this machine."""
    return {each.pid: each.info["ppid"] or 0 for each in psutil.process_iter(["ppid"])}


def tree(roots: Iterable[int]) -> list[int]:
    """The roots that exist and all their descendants, but never this process."""
    table = parents()
    children = defaultdict(list)
    for pid, parent in table.items():
        children[parent].append(pid)
    found: set[int] = set()
    pending = [pid for pid in roots if pid in table]
    while pending:
        if (pid := pending.pop()) not in found and pid != os.getpid():
            found.add(pid)
            pending += children[pid]
    return sorted(found)


def describe(pid: int) -> Member | None:
    """None if it is gone."""
    try:
        process = psutil.Process(pid)
        parent, started, name = process.ppid(), process.create_time(), _short_name(pid)
    except psutil.Error:
        return None

    def from_memory() -> tuple[list[str], dict[str, str], bool]:
        command = _readable(process.cmdline, [name]) or [name]
        program = os.path.basename(_readable(process.exe, "") or command[0])
        python = program.lower().startswith("python") or "/libpython" in mapped(pid)
        return command, allowed(_readable(process.environ, {})), python

    # These reads wait for a lock that a process stuck in a page fault holds.
    command, environment, python = within(from_memory, ([name], dict[str, str](), False))
    return Member(pid, parent, started, command, python, environment)


def is_triage(command: list[str]) -> bool:
    return command == WITNESS or _OURS.match(" ".join(command)) is not None


def mapped(pid: int) -> str:
    return text_of(f"/proc/{pid}/maps")


def sample(pid: int) -> Sample | None:
    """None if it is gone."""
    try:
        process = psutil.Process(pid)
        state = _STATES.get(process.status(), "S")
        cpu = sum(process.cpu_times()[:4])  # with its finished children's
        wakeups = process.num_ctx_switches().voluntary
    except psutil.Error:
        return None
    moved = sum(map(int, re.findall(r"[rw]char: (\d+)", text_of(f"/proc/{pid}/io"))))
    written = sum(map(int, re.findall(r"wchar: (\d+)", text_of(f"/proc/{pid}/task/{pid}/io"))))
    return Sample(time.monotonic(), state, cpu, moved, written, wakeups, kernel_wait(pid, state))


def can_be_paused(pid: int) -> bool:
    """A tracer waits for a thread in state D for ever, while it holds the others still."""
    if re.search(r"TracerPid:\s*[1-9]", text_of(f"/proc/{pid}/status")):
        return False  # a process takes one tracer, and a debugger has it
    with suppress(OSError):
        stats = (text_of(f"/proc/{pid}/task/{id}/stat") for id in os.listdir(f"/proc/{pid}/task"))
        return not any(stat.rpartition(") ")[2].startswith(("D", "T", "t")) for stat in stats)
    return True


def _short_name(pid: int) -> str:
    return text_of(f"/proc/{pid}/comm").strip() or "?"


def _readable(read: Callable[[], T], default: T) -> T:
    try:
        return read()
    except psutil.Error:
        return default

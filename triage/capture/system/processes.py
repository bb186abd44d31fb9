"""Find processes and read their state."""

from __future__ import annotations

import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

import psutil

from triage.capture.model import Member, Sample
from triage.capture.stacks.hooked import HookedProcess
from triage.capture.system import proc
from triage.capture.system.environment import allowed
from triage.capture.system.proc import text_of
from triage.capture.system.waits import can_be_interrupted, kernel_wait
from triage.capture.tools import within

T = TypeVar("T")

_STATES = {"running": "R", "disk-sleep": "D", "stopped": "T", "tracing-stop": "T", "zombie": "Z"}
_OURS = re.compile(
    r"(?:\S*python\S* (?:-\w+ )*)?(?:\S*/)?triage (?:run|capture)\b|.* triage capture --node"
    r"|\S+ -I -S \S*/watch/witness\.py$"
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
        parent, name = process.ppid(), _short_name(pid)
        started = proc.start_time(pid) or process.create_time()
    except psutil.Error:
        return None

    def from_memory() -> tuple[list[str], dict[str, str], bool]:
        command = _readable(process.cmdline, [name]) or [name]
        program = os.path.basename(_readable(process.exe, "") or command[0])
        python = program.lower().startswith("python") or "/libpython" in mapped(pid)
        return command, allowed(_readable(process.environ, {})), python

    # These reads wait for a lock that a process stuck in a page fault holds.
    command, environment, python = within(from_memory, ([name], dict[str, str](), False))
    member = Member(pid, parent, started, command, python, environment, loaded=started)
    if hook := HookedProcess.find(pid):
        member.hook, member.python, member.loaded = hook, True, hook.header["began"]
        member.environment = environment or allowed(hook.header["environment"])
    return member


def is_triage(command: list[str]) -> bool:
    return _OURS.match(" ".join(command)) is not None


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
    counts = {id: text_of(f"/proc/{pid}/task/{id}/io") for id in proc.thread_ids(pid)}
    written = {id: int(n) for id, text in counts.items() for n in re.findall(r"wchar: (\d+)", text)}
    return Sample(time.monotonic(), state, cpu, moved, written, wakeups, kernel_wait(pid, state))


def can_be_paused(pid: int) -> bool:
    """A tracer waits for a thread in state D for ever, while it holds the others still."""
    if proc.status(pid).get("TracerPid", "0") != "0":
        return False  # a process takes one tracer, and a debugger has it
    states = proc.thread_states(pid).values()
    return {"D", "T", "t"}.isdisjoint(states) and can_be_interrupted(pid, pid)


def _short_name(pid: int) -> str:
    return text_of(f"/proc/{pid}/comm").strip() or "?"


def _readable(read: Callable[[], T], default: T) -> T:
    try:
        return read()
    except psutil.Error:
        return default

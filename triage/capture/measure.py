"""Measurement records about a job's processes. triage.read.measurements words them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from triage.capture.model import Member
from triage.capture.stacks.dumps import NO_PY_SPY
from triage.capture.stacks.spy import DENIED
from triage.capture.system.environment import number
from triage.capture.system.machine import limits
from triage.capture.system.proc import descriptors, text_of
from triage.capture.system.ranks import world_size
from triage.read.measurements import NEARLY_ALL, Record

RUNNABLE_PER_CPU = 4


def measure(members: list[Member], waiting: list[Member]) -> Iterator[Record]:
    """`waiting` are those that are not launchers, helpers or idle workers."""
    yield {"kind": "process-count", "value": len(members)}
    if size := world_size(members):
        yield {"kind": "world-size", "value": size}
    counts = (number(m.environment, "GROUP_WORLD_SIZE", "SLURM_NNODES") for m in members)
    if nodes := max(filter(None, counts), default=None):
        yield {"kind": "node-count", "value": nodes}
    settings = {f"{k}={v}" for m in members for k, v in m.environment.items() if "NCCL_" in k}
    for setting in sorted(settings):
        # torchrun sets the first and `triage run` the second, so neither is a fix that was tried.
        if "ASYNC_ERROR" not in setting and "_PIPE_FILE" not in setting:
            yield {"kind": "variable", "value": setting}
    holders = set(re.findall(r"(?m)^\d+: \w+ +\w+ +WRITE +(\d+)", text_of("/proc/locks")))
    for member in members:
        if member.wait.kind and member in waiting:
            yield member.wait.record | {"pid": member.pid}
        if str(member.pid) in holders:
            yield {"kind": "holds-file-lock", "pid": member.pid}
    yield from _descriptors(members)
    yield from _crowding(members)
    yield from _no_stacks(members)


def _descriptors(members: list[Member]) -> Iterator[Record]:
    """Of the process that is nearest to its limit, and of any other that has reached it."""
    counts = [
        (used / total, used, total, member.pid)
        for member in members
        if (used := len(descriptors(member.pid)))
        and (total := limits(member.pid).get("open files"))
    ]
    for place, (share, used, total, pid) in enumerate(sorted(counts, reverse=True)):
        if place == 0 or share >= NEARLY_ALL:
            usage = {"used": used, "total": total, "pid": pid}
            yield {"kind": "usage", "resource": "descriptors", **usage}


def _crowding(members: list[Member]) -> Iterator[Record]:
    runnable = [m for m in members if all(sample.state == "R" for sample in m.samples)]
    cpus: set[int] = set()
    for member in runnable:
        with suppress(OSError, AttributeError):  # only Linux tells
            cpus |= os.sched_getaffinity(member.pid)
    if cpus and len(runnable) > RUNNABLE_PER_CPU * len(cpus):
        yield {"kind": "cpus-crowded", "value": len(runnable), "cpus": len(cpus)}


def _no_stacks(members: list[Member]) -> Iterator[Record]:
    problems = {member.problem for member in members if member.python}
    if members and not problems:
        yield {"kind": "no-stacks", "value": "no-python"}
    if problems and not any(member.stacks for member in members):
        reason = "py-spy-missing" if NO_PY_SPY in problems else "failed"
        yield {"kind": "no-stacks", "value": "denied" if DENIED in problems else reason}

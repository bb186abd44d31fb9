"""One-line findings about a job's processes. signatures/symptoms/capture-*.md match their words."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from triage.capture.environment import number
from triage.capture.machine import NEARLY_ALL, limits
from triage.capture.model import Member
from triage.capture.ranks import world_size
from triage.capture.timeouts import text_of
from triage.capture.waits import descriptors

RUNNABLE_PER_CPU = 4
# A Python process's stack says more about its other waits.
_TELLING = ("storage", "uninterruptible", "file-lock", "output", "pipe-write", "terminal")


def findings(members: list[Member], waiting: list[Member]) -> Iterator[str]:
    """`waiting` are those that are not launchers, helpers or idle workers."""
    yield f"processes of the job on this node: {len(members)}"
    if size := world_size(members):
        yield f"world_size={size}"
    counts = (number(m.environment, "GROUP_WORLD_SIZE", "SLURM_NNODES") for m in members)
    if nodes := max(filter(None, counts), default=None):
        yield f"nnodes={nodes}"
    settings = {f"{k}={v}" for m in members for k, v in m.environment.items() if "NCCL_" in k}
    # torchrun sets this one by itself, so it is no fix that the user has tried.
    yield from sorted(setting for setting in settings if "ASYNC_ERROR" not in setting)
    holders = set(re.findall(r"(?m)^\d+: \w+ +\w+ +WRITE +(\d+)", text_of("/proc/locks")))
    for member in members:
        name = member.name
        if not member.python:
            name += f", {member.program},"
        wait = member.wait
        if wait.kind and member in waiting and (wait.kind in _TELLING or not member.stacks):
            yield f"{name} {wait.words}"
        if str(member.pid) in holders:
            yield f"{name} is the holder of a lock on a file"
        used, most = len(descriptors(member.pid)), limits(member.pid).get("open files")
        if most and used >= NEARLY_ALL * most:
            yield f"{name} has used up its file descriptors: {used} of {most}"
    yield from _crowding(members)


def _crowding(members: list[Member]) -> Iterator[str]:
    runnable = [m for m in members if all(sample.state == "R" for sample in m.samples)]
    cpus: set[int] = set()
    for member in runnable:
        with suppress(OSError, AttributeError):  # only Linux tells
            cpus |= os.sched_getaffinity(member.pid)
    if cpus and len(runnable) > RUNNABLE_PER_CPU * len(cpus):
        yield f"{len(runnable)} runnable processes compete for {len(cpus)} allowed CPU(s)"

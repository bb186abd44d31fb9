"""The state of the machine, as the job sees it."""

from __future__ import annotations

import os
import re
import shutil
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from triage.capture.system.proc import text_of
from triage.capture.tools import Tools, within
from triage.read.measurements import Record

TOOL_SECONDS = 8
RECENT_SECONDS = 3600
MOST_KERNEL_LINES = 60

_RELEVANT = re.compile(
    r"NVRM: (?!loading)|[Oo]ut of memory: Kill|oom-kill:|nfs: server|Lustre(?:Error)?: |ceph: mds"
    r"|blocked for more than|soft lockup|I/O error|IO_PAGE_FAULT|DMAR:.*fault|AER:.*[Uu]ncorrect"
    r"|SXid|mlx5.*(?:Link down|error)|amdgpu.*(?:timeout|reset|fault)"
)
# For each version of cgroups: its line in /proc/PID/cgroup, its mount, limit and statistics.
_CGROUPS = (
    (r"(?m)^0::(.*)", "/sys/fs/cgroup", "memory.max", "anon|shmem"),
    (r":memory:(.*)", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss|total_shmem"),
)


@dataclass
class Machine:
    kernel: list[str] = field(default_factory=list)
    gpus: str = ""
    measurements: list[Record] = field(default_factory=list)


def inspect(pid: int, since: float, tools: Tools) -> Machine:
    """`pid` gives the view of mounts and limits, and `since` is when the job started."""
    machine = Machine(kernel=_kernel_messages(tools, since))
    measured = {
        "shm": _space(f"/proc/{pid}/root/dev/shm") or _space("/dev/shm"),
        "disk": _space(f"/proc/{pid}/cwd"),
        "memory": _memory(),
        "cgroup": max(_cgroup_memory(pid), key=lambda m: m[0] / m[1], default=None),
    }
    machine.measurements += [
        {"kind": "usage", "resource": resource, "used": usage[0], "total": usage[1]}
        for resource, usage in measured.items()
        if usage
    ]
    if shutil.which("nvidia-smi"):
        outcome = tools.run(["nvidia-smi"], TOOL_SECONDS * 3)
        machine.gpus = outcome.output + outcome.errors
        if outcome.code is None:
            machine.measurements.append({"kind": "gpu-unresponsive", "value": TOOL_SECONDS * 3})
    return machine


def limits(pid: int) -> dict[str, int]:
    """Its soft limits, where it has any."""
    rows = re.findall(r"Max (\w+(?: \w+)*) {2,}(\d+)", text_of(f"/proc/{pid}/limits"))
    kept = ("open files", "processes", "locked memory", "address space", "data size")
    return {name: int(value) for name, value in rows if name in kept}


def _space(path: str) -> tuple[int, int] | None:
    usage = within(lambda: shutil.disk_usage(path), None)
    if (
        usage is None
        or not usage.total
        or within(lambda: os.statvfs(path).f_flag, 0) & os.ST_RDONLY
    ):
        return None
    return usage.total - usage.free, usage.total


def _memory() -> tuple[int, int] | None:
    sizes = dict(re.findall(r"Mem(Total|Available): +(\d+)", text_of("/proc/meminfo")))
    if len(sizes) < 2:
        return None
    total = int(sizes["Total"]) * 1024
    return total - int(sizes["Available"]) * 1024, total


def _cgroup_memory(pid: int) -> Iterator[tuple[int, int]]:
    """Each limit above the process. The page cache is left out, since it gives way."""
    for line, mount, limit_file, counted in _CGROUPS:
        found = re.search(line, text_of(f"/proc/{pid}/cgroup"))
        parts = found[1].rstrip("/").split("/") if found else []
        for depth in range(len(parts)):
            folder = mount + "/".join(parts[: depth + 1])
            limit = text_of(f"{folder}/{limit_file}").strip()
            if limit.isdigit() and 0 < int(limit) < 2**60:
                sizes = re.findall(rf"(?m)^(?:{counted}) (\d+)", text_of(f"{folder}/memory.stat"))
                yield sum(map(int, sizes)), int(limit)


def _kernel_messages(tools: Tools, since: float) -> list[str]:
    age = min(time.time() - since, RECENT_SECONDS)
    return relevant_messages(tools.run(["dmesg"], TOOL_SECONDS).output, time.monotonic() - age)


def relevant_messages(dmesg: str, earliest: float) -> list[str]:
    """`earliest` is in seconds since boot."""
    kept: list[str] = []
    for stamp, text in re.findall(r"(?m)^\[ *(\d+\.\d+)\] (.*)", dmesg):
        if recovered := re.match(r"(nfs: server \S+ )OK", text):
            kept = [line for line in kept if recovered[1] not in line]
        elif float(stamp) >= earliest and _RELEVANT.search(text):
            kept.append(f"[{stamp}] {text}")
    return kept[-MOST_KERNEL_LINES:]

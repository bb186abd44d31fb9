"""Read /proc. What is gone, or forbidden, is empty."""

from __future__ import annotations

import os
import time

STATE, PARENT, START_TIME = 0, 1, 19  # among the fields of `stat`


def text_of(path: str) -> str:
    try:
        with open(path, errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def stat(pid: int | str) -> list[str]:
    """The fields after the program's name."""
    return text_of(f"/proc/{pid}/stat").rpartition(") ")[2].split()


def status(pid: int | str) -> dict[str, str]:
    rows = (line.partition(":") for line in text_of(f"/proc/{pid}/status").splitlines())
    return {name: value.strip() for name, _, value in rows}


def start_time(pid: int) -> float | None:
    """As `time.time` gave it then. psutil's can be a second early."""
    if not (fields := stat(pid)):
        return None
    boot = time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)
    return boot + int(fields[START_TIME]) / os.sysconf("SC_CLK_TCK")


def thread_ids(pid: int) -> list[int]:
    return list(map(int, _listed(f"/proc/{pid}/task")))


def thread_states(pid: int) -> dict[int, str]:
    stats = {id: stat(f"{pid}/task/{id}") for id in thread_ids(pid)}
    return {id: fields[STATE] for id, fields in stats.items() if fields}


def process_ids() -> list[int]:
    return [int(name) for name in _listed("/proc") if name.isdigit()]


def descriptors(pid: int) -> list[str]:
    return _listed(f"/proc/{pid}/fd")


def open_file(pid: int, descriptor: int | str) -> str:
    try:
        return os.readlink(f"/proc/{pid}/fd/{descriptor}")
    except OSError:
        return ""


def open_files(pid: int) -> dict[str, str]:
    """What each descriptor leads to."""
    return {number: target for number in descriptors(pid) if (target := open_file(pid, number))}


def _listed(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []

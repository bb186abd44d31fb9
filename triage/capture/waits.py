"""What a process's main thread sleeps on, from /proc."""

from __future__ import annotations

import os
import re

from triage.capture.model import Wait
from triage.capture.timeouts import text_of
from triage.safe_text import shareable

_NETWORK_STORAGE = re.compile(r"nfs|rpc_wait|fuse_|request_wait_answer|ptlrpc|cl_sync|ceph|cifs")
_TERMINAL = re.compile(r"/dev/(?:pts/|tty|console)")
_PLAIN = (
    ("futex", Wait("futex")),
    ("nanosleep", Wait("sleep")),
    ("do_wait", Wait("child")),
    ("wait_for_partner", Wait.of("pipe-read", pipe="named")),
    ("poll", Wait("poll")),
    ("select", Wait("poll")),
)


def kernel_wait(pid: int, state: str) -> Wait:
    if state not in "SD":
        return Wait()
    function = text_of(f"/proc/{pid}/wchan").strip().lstrip("0")
    if _NETWORK_STORAGE.search(function):
        return Wait.of("storage", function=function)
    if state == "D":
        return Wait.of("uninterruptible", function=function or "the kernel")
    if "lock" in function and (lock := _file_lock(pid)):
        return lock
    for word, wait in _PLAIN:
        if word in function:
            return wait
    return _on_descriptor(pid, function)


def open_file(pid: int, descriptor: int | str) -> str:
    try:
        return os.readlink(f"/proc/{pid}/fd/{descriptor}")
    except OSError:
        return ""


def descriptors(pid: int) -> list[str]:
    try:
        return os.listdir(f"/proc/{pid}/fd")
    except OSError:
        return []


def _first_argument(pid: int) -> int:
    """Of the current system call. Every call asked about here takes a descriptor first."""
    fields = text_of(f"/proc/{pid}/syscall").split()
    return int(fields[1], 16) if len(fields) > 3 else -1


def _on_descriptor(pid: int, function: str) -> Wait:
    descriptor = _first_argument(pid)
    target = open_file(pid, descriptor)
    terminal = _TERMINAL.match(target)
    if descriptor in (1, 2) and ("pipe_write" in function or terminal):
        return Wait("output")
    if "pipe_write" in function:
        return Wait("pipe-write")
    if terminal or "tty_read" in function:
        return Wait("terminal")
    if "pipe_read" in function:
        return Wait("pipe-read") if descriptor else Wait.of("pipe-read", pipe="stdin")
    if target.startswith("socket:"):
        return Wait("socket")
    return Wait.of("other", function=function) if function else Wait()


def _file_lock(pid: int) -> Wait | None:
    """/proc/locks lists each lock's holder, then its waiters behind an arrow."""
    holder = ""
    for arrow, owner in re.findall(
        r"(?m)^\d+: +(-> )?\w+ +\w+ +\w+ +(-?\d+)", text_of("/proc/locks")
    ):
        if not arrow:
            holder = owner
        elif int(owner) == pid:
            path = open_file(pid, _first_argument(pid)) or "a file"
            return Wait.of("file-lock", path=shareable(path), holder=holder)
    return None

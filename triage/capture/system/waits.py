"""What a process's main thread sleeps on, from /proc."""

from __future__ import annotations

import re

from triage.capture.model import KernelWait
from triage.capture.system.proc import open_file, stat, text_of
from triage.safe_text import shareable

_NETWORK_STORAGE = re.compile(r"nfs|rpc_wait|fuse_|request_wait_answer|ptlrpc|cl_sync|ceph|cifs")
_SIGNAL_OR_SEND = re.compile(r"sigtimedwait|sock_alloc_send|sk_stream_wait")
_TERMINAL = re.compile(r"/dev/(?:pts/|tty|console)")
_PLAIN = (
    ("futex", KernelWait("futex")),
    ("nanosleep", KernelWait("sleep")),
    ("do_wait", KernelWait("child")),
    ("wait_for_partner", KernelWait.of("pipe-read", pipe="named")),
    ("poll", KernelWait("poll")),
    ("select", KernelWait("poll")),
)


def kernel_wait(pid: int, state: str) -> KernelWait:
    if state not in "SD":
        return KernelWait()
    function = text_of(f"/proc/{pid}/wchan").strip().lstrip("0")
    if _NETWORK_STORAGE.search(function):
        return KernelWait.of("storage", function=function)
    if state == "D":
        return KernelWait.of("uninterruptible", function=function or "the kernel")
    if "lock" in function and (lock := _file_lock(pid)):
        return lock
    for word, wait in _PLAIN:
        if word in function:
            return wait
    return _on_descriptor(pid, function)


def can_be_interrupted(pid: int, thread: int) -> bool:
    """Whether the thread would take a signal now, and lose nothing by it.

    A signal can cut a write short, fail a read from network storage, or end a `sigwait`.
    """
    state = "".join(stat(f"{pid}/task/{thread}")[:1])
    if state not in ("R", "S") or _SIGNAL_OR_SEND.search(text_of(f"/proc/{thread}/wchan")):
        return False
    return kernel_wait(thread, state).kind not in ("storage", "output", "pipe-write")


def _first_argument(pid: int) -> int:
    """Of the current system call. Every call asked about here takes a descriptor first."""
    fields = text_of(f"/proc/{pid}/syscall").split()
    return int(fields[1], 16) if len(fields) > 3 else -1


def _on_descriptor(pid: int, function: str) -> KernelWait:
    descriptor = _first_argument(pid)
    target = open_file(pid, descriptor)
    terminal = _TERMINAL.match(target)
    if descriptor in (1, 2) and ("pipe_write" in function or terminal):
        return KernelWait("output")
    if "pipe_write" in function:
        return KernelWait("pipe-write")
    if terminal or "tty_read" in function:
        return KernelWait("terminal")
    if "pipe_read" in function:
        return KernelWait("pipe-read") if descriptor else KernelWait.of("pipe-read", pipe="stdin")
    if target.startswith("socket:"):
        return KernelWait("socket")
    return KernelWait.of("other", function=function) if function else KernelWait()


def _file_lock(pid: int) -> KernelWait | None:
    """/proc/locks lists each lock's holder, then its waiters behind an arrow."""
    holder = ""
    for arrow, owner in re.findall(
        r"(?m)^\d+: +(-> )?\w+ +\w+ +\w+ +(-?\d+)", text_of("/proc/locks")
    ):
        if not arrow:
            holder = owner
        elif int(owner) == pid:
            path = open_file(pid, _first_argument(pid)) or "a file"
            return KernelWait.of("file-lock", path=shareable(path), holder=holder)
    return None

"""One py-spy dump of one process."""

from __future__ import annotations

import json
import os
import re
import shutil
import sys
from typing import Any

from triage.capture.stacks.frames import RawFrame, RawThread
from triage.capture.system.proc import text_of
from triage.capture.tools import Tools
from triage.safe_text import shareable

DENIED = "permission to trace it was denied"
SECONDS, NATIVE_SECONDS = 10, 20

_INTEGER = re.compile(r"-?[0-9]{1,12}")


class Unreadable(Exception):
    """The message says why there is no stack."""


def find_py_spy() -> str | None:
    """sudo and srun change PATH, and an environment need not be activated."""
    return shutil.which("py-spy", path=os.path.dirname(sys.executable)) or shutil.which("py-spy")


def how_to_allow_tracing() -> list[str]:
    scope = text_of("/proc/sys/kernel/yama/ptrace_scope").strip()
    yama = f"Yama's ptrace_scope is {scope} here" if scope else "Where Yama restricts ptrace"
    return [
        "A job without the start-up hook is read through ptrace, which was denied.",
        "With no privileges: start it with `triage run -- COMMAND`, or first set",
        '  export PYTHONPATH="$(triage hook)"',
        "For the job that is running now, one of these allows ptrace:",
        f"  Run as root: sudo {sys.executable} -m triage capture PID",
        "  Docker: start with --cap-add SYS_PTRACE, or enter with docker exec --privileged",
        "  Kubernetes: add SYS_PTRACE to securityContext.capabilities",
        "  Yama's ptrace_scope is 3 here, which forbids it even to root until a reboot"
        if scope == "3"
        else f"  {yama}: sudo sysctl kernel.yama.ptrace_scope=0",
    ]


class Spy:
    def __init__(self, program: str, tools: Tools) -> None:
        self._program = program
        self._tools = tools

    def dump(self, pid: int, *, pause: bool, native: bool = False) -> list[RawThread]:
        """Its threads, the main one first."""
        options = ["--native"] if native else ["--locals"] + ["--nonblocking"] * (not pause)
        command = [self._program, "dump", "--json", "--pid", str(pid), *options]
        outcome = self._tools.run(command, NATIVE_SECONDS if native else SECONDS)
        if outcome.code is None:
            raise Unreadable("py-spy timed out")
        if re.search("(?i)permission denied|not permitted", outcome.errors):
            raise Unreadable(DENIED)
        try:
            threads = list(map(_thread, json.loads(outcome.output)))
        except (ValueError, KeyError, TypeError) as error:
            reason = shareable(outcome.errors.strip().partition("\n")[0]).removeprefix("Error: ")
            raise Unreadable(f"py-spy failed: {reason or 'no output'}") from error
        if not any(thread.frames for thread in threads):
            raise Unreadable("it runs no Python code")
        threads.reverse()  # the oldest first
        return sorted(threads, key=lambda t: (not t.frames, t.id != pid, t.name != "MainThread"))


def _thread(record: dict[str, Any]) -> RawThread:
    frames = list(map(_frame, record["frames"]))
    name = record["thread_name"] or ""
    return RawThread(frames, name, record["os_thread_id"], record["active"], record["owns_gil"])


def _frame(record: dict[str, Any]) -> RawFrame:
    """Loop counters show progress. Other values may be private, and are dropped."""
    integers = {
        variable["name"]: int(variable["repr"])
        for variable in record.get("locals") or ()
        if _INTEGER.fullmatch(variable["repr"] or "")
    }
    return RawFrame(record["name"], record["filename"], record["line"] or None, integers)

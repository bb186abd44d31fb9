"""One py-spy dump of one process."""

from __future__ import annotations

import json
import os
import re
import shutil
import sys
from typing import Any

from triage.capture.timeouts import Tools, text_of, within
from triage.read.model import Dump, Frame, Line, Thread
from triage.read.stacks.frames import is_native, put_main_thread_first
from triage.safe_text import shareable

DENIED = "permission to trace it was denied"
SECONDS, NATIVE_SECONDS = 10, 20

_LIBRARY = re.compile(r"(?:site|dist)-packages/|/lib(?:64)?/python[\d.]*/|^<")
_INTEGER = re.compile(r"-?[0-9]{1,12}")
_SECRET_NAME = re.compile(r"(?i)pass|secret|key|pin\b|otp|token\b|auth|account|card")
_LARGEST_SOURCE = 4 * 2**20
_LONGEST_SOURCE_LINE = 200
_NO_LINE = Line("", 0, "")


class Unreadable(Exception):
    """The message says why there is no stack."""


def find_py_spy() -> str | None:
    """sudo and srun change PATH, and an environment need not be activated."""
    return shutil.which("py-spy", path=os.path.dirname(sys.executable)) or shutil.which("py-spy")


def how_to_allow_tracing() -> list[str]:
    scope = text_of("/proc/sys/kernel/yama/ptrace_scope").strip()
    yama = f"Yama's ptrace_scope is {scope} here" if scope else "Where Yama restricts ptrace"
    return [
        "Reading stacks needs ptrace, which was denied. One of these allows it:",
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
        self._sources: dict[str, list[str]] = {}

    def dump(self, pid: int, *, pause: bool, native: bool = False) -> list[Thread]:
        """Its threads, the main one first."""
        options = ["--native"] if native else ["--locals"] + ["--nonblocking"] * (not pause)
        command = [self._program, "dump", "--json", "--pid", str(pid), *options]
        outcome = self._tools.run(command, NATIVE_SECONDS if native else SECONDS)
        if outcome.code is None:
            raise Unreadable("py-spy timed out")
        if re.search("(?i)permission denied|not permitted", outcome.errors):
            raise Unreadable(DENIED)
        try:
            threads = [self._thread(pid, record) for record in json.loads(outcome.output)]
        except (ValueError, KeyError, TypeError) as error:
            reason = shareable(outcome.errors.strip().partition("\n")[0]).removeprefix("Error: ")
            raise Unreadable(f"py-spy failed: {reason or 'no output'}") from error
        if not any(thread.frames for thread in threads):
            raise Unreadable("it runs no Python code")
        dump = Dump("py-spy", _NO_LINE, threads[::-1], pid=pid)
        put_main_thread_first(dump)
        return dump.threads

    def _thread(self, pid: int, record: dict[str, Any]) -> Thread:
        frames = [self._frame(pid, frame) for frame in record["frames"]]
        name = shareable(record["thread_name"] or "")
        return Thread(frames, name, record["os_thread_id"], record["active"], record["owns_gil"])

    def _frame(self, pid: int, record: dict[str, Any]) -> Frame:
        path, line = record["filename"], record["line"] or None
        file = record["short_filename"] or path
        own = path.endswith(".py") and not _LIBRARY.search(path)
        # Loop counters show progress. Other values may be private, and are dropped.
        integers = tuple(
            (variable["name"], variable["repr"])
            for variable in record.get("locals") or ()
            if _INTEGER.fullmatch(variable["repr"] or "")
            and not _SECRET_NAME.search(variable["name"])
        )
        source = self._source(pid, path, line) if own and line else ""
        return Frame(record["name"], file, line, _NO_LINE, is_native(file), source, integers)

    def _source(self, pid: int, path: str, line: int) -> str:
        if path not in self._sources:
            # As the process sees it, which may be inside a container.
            seen = f"/proc/{pid}/root{path}" if os.path.isabs(path) else f"/proc/{pid}/cwd/{path}"
            self._sources[path] = within(lambda: _lines(seen) or _lines(path), [])
        text = "".join(self._sources[path][line - 1 : line])
        return shareable(text).strip()[:_LONGEST_SOURCE_LINE]


def _lines(path: str) -> list[str]:
    readable = os.path.isfile(path) and os.path.getsize(path) < _LARGEST_SOURCE
    return text_of(path).split("\n") if readable else []

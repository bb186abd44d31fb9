"""Ask a process that runs the start-up hook for its stacks. capture/hook/ is the other side."""

from __future__ import annotations

import ast
import glob
import os
import re
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeVar

from triage.capture.system import proc

T = TypeVar("T")

HOOK = os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "hook")
FOLDER_PREFIX = "triage-hook-"
POLL_SECONDS, DUMP_SECONDS = 0.01, 2.0
_LARGEST_FILE = 16 * 2**20
_THREAD = re.compile(r"(?:Current thread|Thread) 0x([0-9a-f]+)")
_FRAME = re.compile(r'  File "(.*)", line (\d+|\?+) in (.*)')

Answer = dict[str, Any]  # as hook/answer.py describes a process
DumpedFrame = tuple[str, str, int | None]


def python_path(environment: Mapping[str, str]) -> str:
    """PYTHONPATH with the hook's folder first."""
    given = environment.get("PYTHONPATH", "")
    return (
        given if given.split(os.pathsep)[0] == HOOK else HOOK + f"{os.pathsep}{given}" * bool(given)
    )


class HookedProcess:
    """A process that has registered. Each signal is sent only if that still holds."""

    def __init__(self, pid: int, path: str) -> None:
        self._pid, self._path = pid, path
        self.header = self._record(0)
        self._last_number = self._record(1).get("number")

    @classmethod
    def find(cls, pid: int) -> HookedProcess | None:
        found = cls(pid, path) if (path := _registration(pid)) else None
        return found if found and "signals" in found.header else None

    def ask(self) -> bool:
        """Whether the question was sent. The main thread answers when it next runs Python."""
        return self._send("ask", self._pid)

    def answer(self, seconds: float = 0) -> Answer | None:
        """An answer that was not read before, if one comes within that time."""

        def unread() -> Answer | None:
            answer = self._record(1)
            return answer if answer.get("number", self._last_number) != self._last_number else None

        if answer := _soon(unread, seconds):
            self._last_number = answer["number"]
        return answer

    def dump(self, thread: int) -> list[list[DumpedFrame]]:
        """faulthandler's stacks, the main thread's first. `thread` takes the signal."""
        start = len(self._text())
        if not self._send("dump", thread):
            return []

        def finished() -> list[list[DumpedFrame]]:
            text = self._text()
            time.sleep(3 * POLL_SECONDS)  # it is written in many pieces
            threads = _parse(text[start:]) if text == self._text() and text.endswith("\n") else {}
            main = threads.pop(self.header["thread"], None)
            return [] if main is None else [main, *reversed(threads.values())]

        return _soon(finished, DUMP_SECONDS) or []

    def _send(self, role: str, thread: int) -> bool:
        number = self._record(0).get("signals", {}).get(role)
        if not number or _registration(self._pid) != self._path:
            return False
        status = proc.status(f"{self._pid}/task/{thread}")
        # An exec resets the handlers. A blocked signal could be taken by the job's own sigwait.
        caught, blocked = (int(status.get(key, "0"), 16) for key in ("SigCgt", "SigBlk"))
        if not (caught & ~blocked) >> (number - 1) & 1:
            return False
        try:
            os.kill(thread, number)  # Linux prefers the thread whose id is given
        except OSError:
            return False
        return True

    def _text(self) -> str:
        try:
            with open(self._path, encoding="ascii", errors="replace") as file:
                return file.read(_LARGEST_FILE)
        except OSError:
            return ""

    def _record(self, line: int) -> dict[str, Any]:
        """Empty if that line is not yet whole."""
        for text in self._text().split("\n", 2)[:-1][line : line + 1]:
            with suppress(ValueError, SyntaxError, RecursionError, MemoryError):
                if isinstance(record := ast.literal_eval(text), dict):
                    return record
        return {}


def _registration(pid: int) -> str | None:
    """The file that this very process registered in. Its name holds the id and the start time."""
    status, fields = proc.status(pid), proc.stat(pid)
    if not (status and fields):
        return None
    name = f"{status.get('NSpid', str(pid)).split()[-1]}-{fields[proc.START_TIME]}@"
    if links := proc.open_files(pid):  # an exec closes it
        held = (n for n, target in links.items() if os.path.basename(target).startswith(name))
        return next((f"/proc/{pid}/fd/{number}" for number in held), None)
    for folder in {tempfile.gettempdir(), "/tmp"}:
        for path in glob.glob(f"{glob.escape(folder)}/{FOLDER_PREFIX}*/{name}*"):
            with suppress(OSError):
                if str(os.lstat(path).st_uid) in status["Uid"].split():
                    return path
    return None


def _parse(text: str) -> dict[int, list[DumpedFrame]]:
    threads: dict[int, list[DumpedFrame]] = {}
    frames: list[DumpedFrame] = []
    for line in text.splitlines():
        if found := _THREAD.match(line):
            frames = threads[int(found[1], 16)] = []
        elif found := _FRAME.match(line):
            number = int(found[2]) if found[2].isdigit() else None
            frames.append((_unescaped(found[3]), _unescaped(found[1]), number))
    return threads


def _unescaped(text: str) -> str:
    """faulthandler writes only ASCII."""
    escape = r"\\(?:x[0-9a-f]{2}|u[0-9a-f]{4}|U000[0-9a-f]{5})"
    return re.sub(escape, lambda found: chr(int(found[0][2:], 16)), text)


def _soon(attempt: Callable[[], T], seconds: float) -> T:
    deadline = time.monotonic() + seconds
    while not (result := attempt()) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    return result

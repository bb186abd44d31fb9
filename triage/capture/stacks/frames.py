"""Turn what a tool saw of a thread into frames with their source, and into its variables."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Mapping, Sequence
from importlib.util import decode_source
from typing import NamedTuple

from triage.capture.model import Member, Variables
from triage.capture.stacks.counters import ends_by_the_clock, mentioned, only_waits, work_counters
from triage.capture.stacks.source import Source
from triage.capture.tools import within
from triage.capture.vocabulary import means
from triage.read.model import Frame, Line, Thread
from triage.read.stacks.frames import is_native
from triage.safe_text import shareable

_LIBRARY = re.compile(r"(?:site|dist)-packages/|/lib(?:64)?/python[\d.]*/|^<")
_SECRET_NAME = re.compile(r"(?i)pass|secret|key|pin\b|otp|token\b|auth|account|card")
_HOOK = re.compile(r"/capture/hook/\w+\.py$")
_LARGEST_SOURCE = 4 * 2**20
_CLOCK_ERROR = 0.05  # seconds; a process's start time is that coarse
_NO_LINE = Line("", 0, "")


class RawFrame(NamedTuple):
    function: str
    path: str
    line: int | None
    integers: Mapping[str, int] = {}
    hashes: Mapping[str, int] = {}  # of all its variables, from the hook


class RawThread(NamedTuple):
    frames: Sequence[RawFrame]  # innermost first
    name: str = ""
    id: int | None = None
    active: bool = False
    holds_gil: bool = False
    daemon: bool = True


class FrameMaker:
    """Reads each of the user's files once."""

    def __init__(self) -> None:
        self._sources: dict[str, tuple[float, Source] | None] = {}
        self._short_names: dict[str, str] = {}

    def thread(self, member: Member, raw: RawThread) -> Thread:
        frames = [self._frame(member, frame) for frame in _of_the_job(raw.frames)]
        return Thread(frames, shareable(raw.name), raw.id, raw.active, raw.holds_gil)

    def variables(self, member: Member, raw: RawThread) -> Variables:
        counters: dict[tuple[str, str], int | str] = {}
        hashes, unseen, around = [], False, []
        frames = _of_the_job(raw.frames)
        for frame in frames:
            function = frame.function.rpartition(".")[2]
            source = self._source(member, frame.path)
            loops = source.loops(function, frame.line or 0) if source else []
            around += loops
            counted = work_counters(loops)
            unseen |= function == "<module>" and bool(loops) and not frame.hashes
            for name in counted & frame.hashes.keys() - frame.integers.keys():
                counters[function, name] = f"{zlib.crc32(str(frame.hashes[name]).encode()):x}"
            for name, value in self._integers(member, frame).items():
                if name in counted or (not loops and means("counts-work", name)):
                    counters[function, name] = value
            # Other threads change a module's variables too.
            names = mentioned(loops) if function == "<module>" else frame.hashes
            hashes += sorted(value for name, value in frame.hashes.items() if name in names)
        own = [frame.function for frame in frames if not _LIBRARY.search(frame.path)]
        monitor = any(means("monitor", name) for name in (raw.name, *own[-1:]))
        polling = any(map(only_waits, around[:1]))
        timed = any(map(ends_by_the_clock, around[:1]))
        state = hash(tuple(hashes)) if any(frame.hashes for frame in frames) else None
        return Variables(raw.id, counters, state, unseen, polling, timed, raw.daemon, monitor)

    def _frame(self, member: Member, raw: RawFrame) -> Frame:
        file = self._short_name(member, raw.path)
        integers = tuple((name, str(value)) for name, value in self._integers(member, raw).items())
        frame = Frame(raw.function, file, raw.line, _NO_LINE, is_native(file), "", integers)
        if raw.line and (source := self._source(member, raw.path)):
            enclosures = source.enclosures(raw.function, raw.line)
            return frame._replace(source=source.line(raw.line), enclosures=enclosures)
        return frame

    def _integers(self, member: Member, raw: RawFrame) -> dict[str, int]:
        """A function's own, and of those that threads share, the ones that count work."""
        source = self._source(member, raw.path) if raw.integers else None
        counted = work_counters(source.loops(raw.function, raw.line or 0)) if source else ()
        return {
            name: value
            for name, value in raw.integers.items()
            if not _SECRET_NAME.search(name)
            and (
                name in counted
                or means("counts-work", name)
                or not (raw.function == "<module>" or "." in name)
            )
        }

    def _source(self, member: Member, path: str) -> Source | None:
        """None for a library's file, and for one that is not as the process read it."""
        if not path.endswith(".py") or _LIBRARY.search(path):
            return None
        if path not in self._sources:
            self._sources[path] = within(lambda: _read(member.path_to(path)), None)
        changed, source = self._sources[path] or (0, None)
        return source if changed <= member.loaded + _CLOCK_ERROR else None

    def _short_name(self, member: Member, path: str) -> str:
        """From its top package down, as py-spy prints it."""

        def shortened() -> str:
            folder = os.path.dirname(path)
            while folder.strip("/") and os.path.exists(member.path_to(f"{folder}/__init__.py")):
                folder = os.path.dirname(folder)
            return path[len(folder) :].lstrip("/")

        if path not in self._short_names:
            installed = re.sub(r".*(?:-packages|/lib(?:64)?/python[\d.]*)/", "", path)
            short = installed if installed != path else within(shortened, path)
            self._short_names[path] = shareable(short)
        return self._short_names[path]


def _of_the_job(frames: Sequence[RawFrame]) -> Sequence[RawFrame]:
    """Without the hook's frames, and what those call."""
    hooked = [depth for depth, frame in enumerate(frames) if _HOOK.search(frame.path)]
    return frames[hooked[-1] + 1 :] if hooked else frames


def _read(path: str) -> tuple[float, Source] | None:
    """When it last changed, and what it holds."""
    status = os.stat(path)
    if not os.path.isfile(path) or status.st_size > _LARGEST_SOURCE:
        return None
    with open(path, "rb") as file:
        try:
            return max(status.st_mtime, status.st_ctime), Source(decode_source(file.read()))
        except (SyntaxError, ValueError):  # not text in its declared encoding
            return None

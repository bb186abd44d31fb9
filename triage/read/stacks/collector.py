"""Gathers threads and frames into dumps, across the foreign lines that land among them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from triage.read.model import Dump, DumpFormat, Frame, Line, Thread
from triage.read.stacks.frames import runs_modules, starts_program, starts_thread

# Foreign lines that may pass between two lines of a dump before it is taken to have ended.
MAX_GAP = 50

_ELISION = re.compile(r"[\[(<# ]*+(?:\.\.\.|…|snip\b)")


def is_elision(text: str) -> bool:
    return bool(_ELISION.match(text))


def split_lines(lines: Iterable[Line], mark: str, boundary: re.Pattern[str]) -> Iterator[Line]:
    """Restores lost line breaks in the lines that hold `mark` more than once."""
    for line in lines:
        if line.text.count(mark) < 2:
            yield line
        else:
            yield from (line._replace(text=part) for part in boundary.split(line.text) if part)


class Collector:
    def __init__(self, format: DumpFormat) -> None:
        self.format: DumpFormat = format
        self.dump: Dump | None = None
        self.thread: Thread | None = None
        self.gap = 0
        self._dumps: list[Dump] = []
        self._thread_ids: set[int] = set()
        self._in_prose = False

    def start_dump(self, line: Line) -> Dump:
        self.close()
        self.dump = Dump(self.format, line, [], line.origin)
        self._dumps.append(self.dump)
        self.keep(line)
        return self.dump

    def start_thread(self, line: Line, thread: Thread) -> Thread:
        """A thread that the dump already has begins another dump."""
        dump = self.dump
        if dump is None or thread.id in self._thread_ids:
            dump = self.start_dump(line)
        if thread.id is not None:
            self._thread_ids.add(thread.id)
        dump.threads.append(thread)
        self.thread = thread
        self.keep(line)
        return thread

    def add_frame(self, frame: Frame) -> None:
        thread = self.thread or self.start_thread(frame.at, Thread([]))
        thread.frames.append(frame)
        self.keep(frame.at)

    def add_caller(self, frame: Frame) -> None:
        """Adds a frame of an innermost-first stack, whose header may not have been pasted."""
        if self.thread and self.thread.frames and not frame.native:
            last = self.thread.frames[-1]
            if self.gap and self.at_outermost_frame() and not runs_modules(frame):
                self.close()
            elif starts_thread(last):
                self.thread = None
        self.add_frame(frame)

    def at_outermost_frame(self) -> bool:
        if not (self.thread and self.thread.frames):
            return False
        return starts_program(self.thread.frames[-1]) or starts_thread(self.thread.frames[-1])

    def keep(self, line: Line) -> None:
        """Notes a line that belongs to the open dump."""
        if self.dump:
            self.dump.last_number = line.number
            self.gap = 0
            self._in_prose = line.prose

    def skip(self, line: Line) -> None:
        """Notes a foreign line. A person's words between two blocks of output part them."""
        if self.dump and not is_elision(line.text):
            self.gap += 1
            if self.gap > MAX_GAP or (line.prose and not self._in_prose):
                self.close()

    def close(self) -> None:
        self.dump = self.thread = None
        self._thread_ids = set()

    def dumps(self) -> list[Dump]:
        """Those that have frames, and the processes that were named but could not be read."""
        return [
            d for d in self._dumps if any(t.frames for t in d.threads) or (d.pid and not d.threads)
        ]

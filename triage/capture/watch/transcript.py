"""The end of a watched job's output, and when that last showed progress."""

from __future__ import annotations

import codecs
import re
import threading
import time
from typing import NamedTuple

from triage.capture.repeats import LONGEST_LINE, MOST_NEW, Repeats, Repetition
from triage.capture.system.logs import TAIL, LogTail, log_of
from triage.capture.vocabulary import step_of
from triage.safe_text import without_escapes


class Limits(NamedTuple):
    stall_after: float  # seconds
    startup: float = 0  # seconds from the start that are no stall, until the first step is logged
    progress: str | None = None  # a pattern; only lines that match it count


class Pause(NamedTuple):
    """A time in which the output has shown no progress."""

    since: float  # when it began, which tells one pause from the next
    until: float
    repetition: Repetition | None  # None if no line that counts has come
    filtered: bool = False  # by a pattern

    @property
    def words(self) -> str:
        what = "The output has only repeated itself" if self.repetition else "No output"
        what = "No output that matches --progress" if self.filtered else what
        return f"{what} for {self.until - self.since:.0f} s."


class Transcript:
    """`add` does little more than copy, so that the job never waits for lines to be compared."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._started = self._last_output = self._last_news = time.monotonic()
        self._starting = limits.startup > 0
        self._tail = bytearray()
        self._total = self._compared = 0  # bytes
        self._lock = threading.Lock()
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._repeats = Repeats()
        self._unfinished = ""

    @property
    def last_progress(self) -> float:
        """On the monotonic clock, as of the last call of `pause`."""
        return self._last_news

    def add(self, data: bytes) -> None:
        with self._lock:
            now = time.monotonic()
            if now - self._last_output >= self.limits.stall_after and not self.limits.progress:
                self._last_news = now  # any line ends a pause of silence
            self._last_output = now
            self._total += len(data)
            self._tail += data
            if len(self._tail) > 2 * TAIL:
                del self._tail[:-TAIL]

    def restart(self) -> None:
        """Begin the count anew."""
        with self._lock:
            self._last_output = self._last_news = time.monotonic()

    def log(self) -> LogTail:
        with self._lock:
            tail, cut = bytes(self._tail[-TAIL:]), self._total > TAIL
        return log_of("output", tail, cut)

    def pause(self, seconds: float) -> Pause | None:
        """The present pause, if it has lasted that long."""
        output = self._compare()
        news, now = self._last_news, time.monotonic()
        if self._starting and now - self._started < self.limits.startup:
            return None
        if self.limits.progress:
            return Pause(news, now, None, filtered=True) if now - news >= seconds else None
        if now - output >= seconds:
            return Pause(output, now, None)
        if output - news >= seconds:
            return Pause(news, output, self._repeats.since(output - seconds))
        return None

    def _compare(self) -> float:
        """Read what has come since the last call, and tell when the last of it came."""
        with self._lock:
            count, self._compared = self._total - self._compared, self._total
            fresh, came = self._tail[-count:] if count else b"", self._last_output
        # What has left the tail unread may have been new.
        if (fresh and self._is_news(self._decode(fresh), came)) or count > len(fresh):
            self._last_news = max(self._last_news, came)
        return came

    def _is_news(self, text: str, came: float) -> bool:
        pattern = self.limits.progress
        if not (pattern or self._starting):
            return self._repeats.read(text, came)
        lines = re.split(r"[\r\n]", without_escapes(self._unfinished + text))
        counted, self._unfinished = self._unfinished, lines[-1][-LONGEST_LINE:]
        if not pattern:
            self._starting = not any(map(step_of, lines[-MOST_NEW:]))
            return self._repeats.read(text, came)
        matches = any(re.search(pattern, line) for line in lines if line and line != counted)
        self._starting &= not matches
        return matches

"""How far a run got, by its output, and whether that is past the place where another stalled."""

from __future__ import annotations

import re
from collections import Counter

from triage.capture.repeats import LONGEST_LINE
from triage.capture.vocabulary import means, vocabulary, without
from triage.safe_text import without_escapes

# A run is clearly past a stall when it has done twice as much, and this much more.
MORE_STEPS, MORE_LINES = 3, 10
NEARLY = 0.8  # ranks and bars are not logged alike in every run
MOST_SHAPES = 10_000
_ERROR = re.compile(r"\w(?:Error|Exception): |\b(?:ERROR|FATAL)\b")


class Reach:
    """Give `add` the output as it comes. With a `progress` pattern, only its lines are steps."""

    def __init__(self, progress: str | None = None) -> None:
        self._progress = progress
        self.steps = 0  # lines that log one, and the distance that bars have gone
        self.furthest = (0, 0)  # the epoch and the step; a resumed run starts far along
        self.lines = 0  # those that are news, and tell of no wait or failure
        self.tracebacks = 0
        self.last = ""
        self.error = ""
        self.excuse = ""  # a line that says that the work is skipped
        self._shapes: Counter[str] = Counter()
        self._last_shape = self._last_gist = self._unfinished = ""
        self._bars: dict[str, int] = {}  # where each stands, by its total

    def add(self, text: str) -> None:
        *lines, rest = re.split(r"[\r\n]", self._unfinished + text)
        self._unfinished = rest[-LONGEST_LINE:]
        for line in lines:
            if line := without_escapes(line[:LONGEST_LINE]).strip():
                self._read(line)

    def is_past(self, stall: Reach) -> bool:
        if self.steps or stall.steps or self._progress:
            return self.steps >= 2 * stall.steps + MORE_STEPS and self.furthest >= stall.furthest
        return self.lines >= 2 * stall.lines + MORE_LINES

    def shortfall(self, stall: Reach) -> str:
        """Why a run that exited with 0 has not done the work; empty if it has."""
        if self.steps > stall.steps or self.furthest > stall.furthest:
            return ""
        closed = means("closing-word", self.last)
        if self.excuse and self.excuse != stall.excuse:
            return f"it skipped the work: {self.excuse}"
        if self.tracebacks > stall.tracebacks and not closed:
            return f"it exited with 0 after an error: {self.error}"
        if stall.steps:
            short = self.steps < NEARLY * stall.steps or self.furthest < stall.furthest
        else:
            missed = self._shapes[stall._last_shape] < stall._shapes[stall._last_shape]
            looped_on = any(0 < stall._shapes[shape] < n for shape, n in self._shapes.items())
            short = missed and not looped_on and self.lines + closed <= stall.lines
        return "it ended before the place where the job stalled" if short else ""

    def _read(self, line: str) -> None:
        self.last = line
        self.tracebacks += "Traceback (most recent call last)" in line
        if _ERROR.search(line):
            self.error = self.error or line
        if means("skips-work", line):
            self.excuse = line
        gist = without("incidental", line)
        if means("tells-of-wait", line) or gist == self._last_gist:
            return
        self._last_gist = gist
        if self._read_step(line) or self.tracebacks or _ERROR.search(line):
            return
        if means("tells-of-failure", line) or means("noise", line):
            return
        self.lines += 1
        self._last_shape = re.sub(r"[\d\W]+", " ", line)
        if len(self._shapes) < MOST_SHAPES:
            self._shapes[self._last_shape] += 1

    def _read_step(self, line: str) -> bool:
        if self._progress and not re.search(self._progress, line):
            return False
        for rule in vocabulary().lines["step"]:
            found = rule.pattern.search(line)
            if found and not (rule.unless and rule.unless.search(line)):
                fields = found.groupdict()
                epoch, step, bar = (int(fields.get(key) or 0) for key in ("epoch", "step", "bar"))
                self.furthest = max(self.furthest, (epoch, step or bar))
                if "bar" in fields:
                    before, self._bars[fields["total"]] = self._bars.get(fields["total"], 0), bar
                    self.steps += bar - before if bar >= before else bar
                else:
                    self.steps += 1
                return True
        self.steps += bool(self._progress)
        return bool(self._progress)

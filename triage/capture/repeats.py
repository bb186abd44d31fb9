"""Tell output that is news from output that only repeats itself."""

from __future__ import annotations

import re
from typing import NamedTuple

from triage.capture.vocabulary import means, without

REMEMBERED = 4096  # lines; every rank of a large job may repeat its own
MOST_NEW = 256  # lines in one read, which bounds the cost of a talkative job
LONGEST_LINE = 1000

_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


class Repetition(NamedTuple):
    """What the repeated lines say. A job that works can print the same `tick` for ever."""

    troubled: bool  # some tell of a wait or a failure
    waiting: bool  # all tell of a wait


class Repeats:
    def __init__(self) -> None:
        self._seen: dict[str, float] = {}  # when each last came again, or 0; the stalest first
        self._unfinished = ""

    def read(self, text: str, now: float) -> bool:
        """Whether `text`, the next piece of the output, holds anything new."""
        # A bar ends its line only when it is next drawn, so an unfinished line counts too.
        lines = re.split(r"[\r\n\b]", self._unfinished + text)
        grew = len(lines) == 1 and len(lines[0]) > len(self._unfinished)  # as a row of dots does
        if lines[0] == self._unfinished:  # it was counted then
            lines[0] = ""
        elif (piece := _gist(self._unfinished)) in self._seen:
            self._seen[piece] = 0  # that was no whole line
        self._unfinished = lines[-1][-LONGEST_LINE:]
        new = 0
        for gist in filter(None, map(_gist, dict.fromkeys(lines))):
            known = self._seen.pop(gist, None) is not None
            self._seen[gist] = now if known else 0
            if (new := new + (not known)) >= MOST_NEW:
                break
        for gist in list(self._seen)[:-REMEMBERED]:
            del self._seen[gist]
        return grew or new > 0

    def since(self, moment: float) -> Repetition:
        lines = [gist for gist, again in self._seen.items() if again > moment]
        bars = {line for line in lines if means("counting-bar", line)}
        # Several states of one bar are a loop that goes round, as over short epochs.
        frozen = len({re.sub(r"[\W\d]", "", bar) for bar in bars}) == len(bars)
        waits = [frozen if line in bars else means("tells-of-wait", line) for line in lines]
        troubled = any(waits) or any(means("tells-of-failure", line) for line in lines)
        return Repetition(troubled, bool(waits) and all(waits))


def new_lines(earlier: str, later: str) -> list[str]:
    """The lines near the end of the later view of a log that the earlier view did not hold."""
    known = set(map(_gist, earlier.splitlines()[-REMEMBERED:]))
    lines = (_ESCAPES.sub("", line) for line in later.splitlines()[-MOST_NEW:])
    return [line for line in lines if _gist(line) and _gist(line) not in known]


def ends_in_news(earlier: str, later: str) -> bool:
    """Whether the later view of a log ends with a line that the earlier did not hold."""
    known = set(map(_gist, earlier.splitlines()[-REMEMBERED:]))
    return any(_gist(line) not in known for line in later.rstrip().splitlines()[-1:])


def _gist(line: str) -> str:
    text = _ESCAPES.sub("", line[-LONGEST_LINE:])
    return " ".join(without("incidental", text).split())

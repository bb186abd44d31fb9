"""Where a run begins that was appended to an earlier one's log with no launcher's banner."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from triage.read.model import Line
from triage.read.times import time_of

OPENING_LINES = 5
LEAST_STEPS = 3  # of a new run that shows only in its counter
LEAST_PAUSE_S = 60  # before a new run that shows only in its opening
LONG_PAUSE_S = 3 * 3600  # before one that follows no error
NEARBY = 200  # lines that are searched for a date

_STAMP = r"[\d/:.,TZ -]{12,}"


class Step(NamedTuple):
    position: int
    counter: tuple[int, int]  # the epoch, and the step


def last_rerun(
    lines: Sequence[Line], span: range, failures: list[int], starts: list[int], steps: list[Step]
) -> int:
    """The position in `span` at which its last run begins.

    `failures` and `starts` are the positions of errors, and of lines that a start-up prints.
    """
    ends = sorted({*failures, *_silent_ends(lines, span, starts, steps)})
    start = span.start
    while (rerun := _next_run(lines, range(start, span.stop), ends, steps)) is not None:
        start = rerun
    return start


def _silent_ends(
    lines: Sequence[Line], span: range, starts: list[int], steps: list[Step]
) -> Iterator[int]:
    """The last steps before a start-up's line comes again, or the counter falls hours later."""
    first = {_wording(lines[at]) for at in starts if steps and at < steps[0].position}
    again = [at for at in starts if _wording(lines[at]) in first]
    for old, new in pairwise(steps):
        restarts = again and bisect_left(again, old.position) < bisect_left(again, new.position)
        falls = (
            new.counter < old.counter and lines[new.position].origin == lines[old.position].origin
        )
        if restarts or (
            falls and (_pause(lines, span, old.position + 1, new.position, 1) or 0) >= LONG_PAUSE_S
        ):
            yield old.position


def _next_run(lines: Sequence[Line], span: range, ends: list[int], steps: list[Step]) -> int | None:
    """After an end, either the first lines come again, or the counter starts over."""
    ends = ends[bisect_left(ends, span.start) : bisect_left(ends, span.stop)]
    if not ends:
        return None
    steps = [step for step in steps if step.position in span]
    first = min([ends[0], *(step.position for step in steps[:1])])
    opening = _opening(lines[span.start : first], lines[first : ends[0]])
    for end, limit in pairwise([*ends, span.stop]):
        done = bisect_right(steps, end, key=lambda step: step.position)
        later = [step for step in steps[done : done + LEAST_STEPS] if step.position < limit]
        between = range(end + 1, later[0].position if later else min(limit, end + NEARBY))
        again = next((at for at in between if opening and _wording(lines[at]) in opening), None)
        if again is not None:
            # A rank that is slow to start may print its first line after another's crash.
            pause = _pause(lines, span, again, again)
            if later if pause is None else pause >= (0 if done and later else LEAST_PAUSE_S):
                return again
        # Steps that all follow the first end may only have waited in the ranks' buffers.
        if first < ends[0] and len(later) == LEAST_STEPS:
            old, new = steps[done - 1], later[0]
            same_writer = lines[old.position].origin == lines[new.position].origin
            pause = _pause(lines, span, old.position + 1, new.position)
            over = new.counter <= steps[0].counter if pause is None else pause > 0
            if same_writer and new.counter < old.counter and over:
                return _after_pause(lines, range(end + 1, new.position + 1))
    return None


def _opening(start_up: Sequence[Line], training: Sequence[Line]) -> set[str]:
    """A run's first lines, but for those that it prints again, as at each epoch."""
    first = set(map(_wording, start_up[:OPENING_LINES]))
    again = (*start_up[NEARBY : 2 * NEARBY], *training[-NEARBY:], *training[:NEARBY])
    return first - set(map(_wording, again)) - {""}


def _wording(line: Line) -> str:
    """A line without its date, or nothing if it says too little to be recognised."""
    text = re.sub(_STAMP, " ", line.text[:200])
    return text if sum(map(str.isalpha, text)) >= 10 else ""


def _pause(
    lines: Sequence[Line], span: range, before: int, after: int, reach: int = NEARBY
) -> float | None:
    """The seconds from the last date above `before` to the first from `after` on, if both exist."""
    above = reversed(lines[max(span.start, before - reach) : before])
    below = lines[after : min(span.stop, after + reach)]
    old, new = (
        next(filter(None, (time_of(line.text) for line in side)), None) for side in (above, below)
    )
    return (new - old).total_seconds() if old and new else None


def _after_pause(lines: Sequence[Line], between: range) -> int:
    """The first of these lines that is dated shortly before the last, or else the first of all."""
    last = time_of(lines[between[-1]].text)
    dates = ((at, time_of(lines[at].text)) for at in between)
    soon = (
        at for at, date in dates if date and last and (last - date).total_seconds() < LONG_PAUSE_S
    )
    return next(soon, between.start)

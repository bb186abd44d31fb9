"""How long a job's output had been still when something ended it."""

from __future__ import annotations

from datetime import date
from itertools import pairwise
from typing import NamedTuple

from triage.job.analyse.progress import Progress, elapsed_seconds
from triage.job.log import Log
from triage.read.model import Line

HOUR, DAY = 3600, 86400
LONG_SILENCE_S = 1800
MOMENT_S = 120
RECENT_STEPS = 30
WIDEST_TIME_ZONES = 15 * HOUR


class Silence(NamedTuple):
    seconds: int
    usual: int  # the longest recent pause between two steps
    since: Line

    @property
    def long(self) -> bool:
        return self.seconds > max(LONG_SILENCE_S, 4 * self.usual)

    @property
    def brief(self) -> bool:
        return self.seconds <= max(MOMENT_S, 2 * self.usual)


class Clock(NamedTuple):
    """A line's time. Loggers often leave out the year, or the whole date."""

    second: int  # of the day
    day: date | None  # in a leap year, where the line has no year
    has_year: bool


def silence_before(end: Line, log: Log, progress: Progress) -> Silence | None:
    """By the lines' clocks, or else by a progress bar's; None where neither tells."""
    return _by_clocks(end, log, progress) or _by_bar(log, progress)


def _by_clocks(end: Line, log: Log, progress: Progress) -> Silence | None:
    ended = _clock(log, end)
    if ended is None:
        return None
    stepping = {step.line.file for step in progress.steps}
    gaps = []
    for ending in progress.endings:
        timed = ((line, clock) for line in ending if line != end and (clock := _clock(log, line)))
        if last := next(timed, None):
            gaps.append((_between(last[1], ended), last[0]))
        elif ending[0].file in stepping:
            return None  # its steps may have gone on to the end
    if not gaps:
        return None
    gap, since = min(gaps, key=lambda pair: pair[0])
    steps = [c for step in progress.steps[-RECENT_STEPS:] if (c := _clock(log, step.line))]
    usual = max([0, *(_between(*pair) for pair in pairwise(steps))])
    # Whole hours may be no more than two clocks in different time zones.
    hours, rest = divmod(gap + MOMENT_S, HOUR)
    zones = hours and gap < WIDEST_TIME_ZONES and rest <= 2 * MOMENT_S + usual
    return None if zones or gap < -MOMENT_S else Silence(max(gap, 0), usual, since)


def _by_bar(log: Log, progress: Progress) -> Silence | None:
    """tqdm draws its bar once more as it closes, with the time that has passed by then."""
    marks = log.marks("elapsed")[-RECENT_STEPS:]
    if not marks or not progress.steps or marks[-1].line != progress.steps[-1].line:
        return None
    done = marks[-1].number("bar") or 0
    still = [mark for mark in marks if (mark.number("bar") or 0) == done]
    seconds = elapsed_seconds(still[-1]) - elapsed_seconds(still[0])
    usual = elapsed_seconds(still[0]) // max(done, 1)
    return Silence(seconds, usual, still[0].line) if seconds > MOMENT_S else None


def _clock(log: Log, line: Line) -> Clock | None:
    fields = log.fields("clock", line.text)
    if not fields or "hours" not in fields:
        return None
    try:
        numbers = {name: int(text) for name, text in fields.items()}
        dated = "month" in numbers
        day = date(numbers.get("year", 2000), numbers["month"], numbers["day"]) if dated else None
        second = HOUR * numbers["hours"] + 60 * numbers["minutes"] + numbers["seconds"]
    except (KeyError, ValueError):
        return None
    return Clock(second, day, "year" in numbers)


def _between(start: Clock, end: Clock) -> int:
    """Seconds from one time to a later one. Without dates, it is taken to be under a day."""
    seconds = end.second - start.second
    if start.day is None or end.day is None:
        return (seconds + MOMENT_S) % DAY - MOMENT_S
    if start.has_year and end.has_year:
        return seconds + DAY * (end.day - start.day).days
    days = (end.day.replace(2000) - start.day.replace(2000)).days
    # The year 2000 has a 29 February, which this one may lack.
    days -= start.day.month == 2 < end.day.month and start.day.day < 29
    return seconds + DAY * (days + 366 * (days < -300))

"""Progress bars: tell them from the messages glued to them, and keep only the last redraw."""

from __future__ import annotations

import re
from functools import cache

from triage.read.model import Line, Origin

STANDSTILL_MINUTES = 2


@cache
def _bar() -> re.Pattern[str]:
    """tqdm's bar after its label, with a total or without."""
    return re.compile(
        r"(?:(?<!\d)(?:\d{1,3}%)?\|[^|]{0,300}\| *(?P<done>[\d.]+)\w{0,2}/(?P<total>[\w.?]+)"
        r"|(?<![\w.])(?P<count>[\d.]{1,20})[A-Za-z]{1,12})"
        r" \[(?P<clock>\d[\d:]{4,9})[<,](?:[^\[\]]|\[[^\[\]]{0,200}\]){0,1000}+\]"
    )


def _find(text: str, start: int = 0) -> re.Match[str] | None:
    if ("/s" in text or "s/" in text) and " [" in text and ("|" in text or "it [" in text):
        return _bar().search(text, start)
    return None


def split_bars(text: str) -> list[str]:
    """Cut after each bar: it ends in no line break, so the next message is glued on."""
    parts = []
    start = 0
    while bar := _find(text, start):
        parts.append(text[start : bar.end()])
        start = bar.end()
    if not parts:
        return [text]
    rest = text[start:]
    return [*parts, rest if rest.lstrip().startswith('File "') else rest.lstrip()]


def last_redraws(lines: list[Line]) -> list[Line]:
    """Of each bar in a run of bars, keep the last redraw, and the one before a standstill."""
    kept: list[Line | None] = []
    run: dict[tuple[Origin, str, str | None], tuple[int, str, int]] = {}
    for line in lines:
        bar = None if line.prose else _find(line.text)
        if bar:
            key = (line.origin, line.text[: bar.start()].strip(), bar["total"])
            done = (bar["done"] or bar["count"]).partition(".")[0].zfill(20)
            # A count that falls is the bar begun anew, or another process's.
            minutes = _minutes(bar["clock"])
            if key in run and run[key][1] <= done:
                position, was_done, was_minutes = run[key]
                if was_done < done or minutes - was_minutes < STANDSTILL_MINUTES:
                    kept[position] = None
            run[key] = (len(kept), done, minutes)
        elif run:
            run = {}
        kept.append(line)
    return [line for line in kept if line]


def _minutes(clock: str) -> int:
    *_, hours, minutes, _ = ["0", "0", *clock.split(":")]
    return 60 * int(hours or 0) + int(minutes or 0)


def redrawn(row: str) -> list[str]:
    """Split at carriage returns, dropping what was redrawn with nothing but new numbers."""
    parts = [part for part in row.split("\r") if part and not part.isspace()]
    if len(parts) < 4:
        return parts
    # tqdm's bars are left to `last_redraws`, which knows their labels and totals.
    forms = [
        index if "%|" in part or "rank" in part.lower() else re.sub(r"[\d\s=>.#━█-]+", "", part)
        for index, part in enumerate(parts)
    ]
    following = [*forms[1:], None]
    return [part for part, a, b in zip(parts, forms, following, strict=True) if a != b]

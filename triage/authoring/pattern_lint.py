"""What can be wrong with a pattern that compiles: it is slow, or too long to review."""

from __future__ import annotations

import re
import signal
from collections.abc import Iterator
from functools import cache

import regex

from triage.authoring.literals import required_literals
from triage.authoring.loader import Entry
from triage.authoring.validation import LINE_PATTERN
from triage.knowledge.patterns import WINDOW
from triage.knowledge.vocabulary import ASKED_NOT_SEARCHED

SHORTEST_LITERAL = 4
LONGEST_TO_REVIEW = 200  # characters as written, in one alternative
# Literals that healthy logs repeat on every step, where they would swamp the scan.
ROUTINE = (
    "2026-01-01 00:00:00,000 - trainer - info - [rank0] epoch 1 step 10 iter iteration loss "
    "learning_rate lr grad_norm time memory tokens/s samples batch train eval nccl info warning"
)
SLOW_S = 0.5  # a sound pattern takes a thousandth of this on any window


def slow_patterns(entry: Entry, private: bool) -> Iterator[str]:
    """A problem for each pattern that backtracks, or gives the scan of a large log no help."""
    scanned = [source for use, source in entry.patterns.items() if use.kind == LINE_PATTERN]
    scanned += [
        rule["pattern"]
        for rule in entry.data.get("lines", ())
        if not rule.get("frequent") and rule["means"] not in ASKED_NOT_SEARCHED
    ]
    backtracks = _slow_with_regex if private else _slow_with_re  # the engine that will run it
    for source in dict.fromkeys(entry.patterns.values()):
        if backtracks(source):
            yield f"slow pattern {source!r}: it backtracks on long lines"
    for source in scanned:
        literals = required_literals(source)
        if not literals:
            yield f"slow pattern {source!r}: it requires no literal text to scan for"
        for literal in literals:
            if len(literal.strip().encode()) < SHORTEST_LITERAL or literal.strip() in ROUTINE:
                yield f"slow pattern {source!r}: its literal {literal!r} is common in healthy logs"


def long_patterns(entry: Entry) -> Iterator[str]:
    for written in (part for use in entry.patterns for part in use.written):
        if len(written) > LONGEST_TO_REVIEW:
            yield (
                f"the pattern {written[:40] + '...'!r} has {len(written)} characters, too many to"
                " review: write it as a list of alternatives, or name its parts as pieces"
            )


def _probes(source: str) -> list[str]:
    """Long lines that nearly match."""
    literal = next(iter(required_literals(source)), "")
    letters = dict.fromkeys(("a", "1", " ", "a ", "/a", *re.findall(r"\w", source)[:12]))
    probes = [f"{literal} " * (WINDOW // (len(literal) + 1))]
    for unit in letters:
        run = unit * (WINDOW // 4 // len(unit))
        probes += [f"{literal}{run}\x00", f"{literal} {run}\x00{literal}", f"{run}\x00{literal}"]
    return probes


@cache
def _slow_with_regex(source: str) -> bool:
    compiled = regex.compile(source, regex.IGNORECASE)
    try:
        for probe in _probes(source):
            compiled.search(probe, timeout=SLOW_S)
    except TimeoutError:
        return True
    return False


@cache
def _slow_with_re(source: str) -> bool:
    """`re` has no time limit, but a signal's handler can interrupt it."""

    def interrupt(*_: object) -> None:
        raise TimeoutError

    compiled = re.compile(source, re.IGNORECASE)
    previous = signal.signal(signal.SIGVTALRM, interrupt)
    try:
        for probe in _probes(source):
            signal.setitimer(signal.ITIMER_VIRTUAL, SLOW_S)
            compiled.search(probe)
    except TimeoutError:
        return True
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
    return False

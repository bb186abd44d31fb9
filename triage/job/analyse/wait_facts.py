"""Facts about the operations that ranks wait in, and about where their waits end."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from triage.job.analyse.graph import Outcome, States, Waits
from triage.job.analyse.parting import parting_findings
from triage.job.facts import Finding, shown
from triage.job.grouping import grouped
from triage.job.observe.failures import Failures
from triage.job.observe.state import Wait
from triage.job.rank_map import RankMap
from triage.knowledge.facts import Fact
from triage.read.model import Line

FIRST_COLLECTIVES = 10
MANY_COLLECTIVES = 100
ONE_STEP = 10  # collectives; numbers further apart are more likely those of two groups
NEARLY_EQUAL = 1.25
TERMINATED = -15
OUTCOME_FACTS: dict[Outcome, tuple[Fact, ...]] = {
    "gone": (Fact.RANK_GONE, Fact.RANKS_WAIT_FOR_ABSENT_RANK),
    "behind": (Fact.RANK_BEHIND,),
    "stalled": (Fact.RANK_COMPLETED_LESS,),
    "ahead": (Fact.RANK_AHEAD,),
    "absent": (Fact.RANKS_WAIT_FOR_ABSENT_RANK,),
}


def operation_findings(timeouts: Mapping[int | None, Wait], states: States) -> Iterator[Finding]:
    """From the timeouts in the log, and the operations that the records show as unfinished."""
    yield shown(Fact.TIMED_OUT, (wait.line for wait in timeouts.values()))
    if list(timeouts) == [0]:
        yield shown(Fact.ONLY_RANK_ZERO_TIMED_OUT, [timeouts[0].line])
    waits = [wait for state in states.values() for wait in state.waits]
    waits += [timeouts[None]] if None in timeouts else []
    by_source = grouped(waits, lambda wait: wait.group[0])
    for alike in by_source.values():
        yield from _compared([wait for wait in alike if wait.name and not wait.pairwise])

    stopped = list(timeouts.values()) or by_source.get("recorder", [])
    numbered = [wait for wait in stopped if wait.sequence is not None]
    latest = max((wait.sequence or 0 for wait in numbered), default=0)
    if latest <= FIRST_COLLECTIVES:
        yield shown(Fact.TIMEOUT_IN_FIRST_COLLECTIVES, (wait.line for wait in numbered[:1]))
    elif latest >= MANY_COLLECTIVES:
        yield shown(Fact.TIMEOUT_AFTER_MANY_COLLECTIVES, [numbered[0].line])
    if len({wait.group for wait in numbered}) == 1 and not any(w.pairwise for w in numbered):
        behind = (wait for wait in numbered if 0 < latest - (wait.sequence or 0) <= ONE_STEP)
        yield shown(Fact.TIMEOUTS_DIFFER_IN_SEQUENCE, (wait.line for wait in behind))
    named = [wait for wait in stopped if wait.name]
    if all(wait.barrier for wait in named):
        yield shown(Fact.TIMEOUT_IN_BARRIER, (wait.line for wait in named[:1]))
    yield shown(Fact.TIMEOUT_IN_SEND_RECV, (wait.line for wait in named if wait.pairwise))


def graph_findings(waits: Waits, world_size: int) -> Iterator[Finding]:
    if waits.outcome not in ("cycle", "ahead", "stalled") and len(
        waits.suspects
    ) == 1 == world_size - len(waits.rest):
        yield shown(Fact.RANKS_WAIT_FOR_ABSENT_RANK, (state.line for state in waits.rest))
    for fact in OUTCOME_FACTS.get(waits.outcome, ()):
        yield shown(fact, (state.line for state in waits.odd or waits.rest))
    if waits.outcome == "together":
        first = waits.rest[0]
        name = first.process.main.operation if first.process else ""
        name = next((wait.name for wait in first.waits), name)
        yield shown(Fact.ALL_RANKS_SAME_COLLECTIVE, [first.line], name)
    if waits.outcome in ("cycle", "ahead"):
        yield from parting_findings(waits)


def signs_of_life(
    waits: Waits, failures: Failures, endings: list[list[Line]], ranks: RankMap
) -> Iterator[Finding]:
    """With no dump, the log may still show that the suspects were alive while others waited."""
    suspects = waits.suspects
    ended = {rank: m.line for rank, m in ranks.failure_table if m.number("code") == TERMINATED}
    if suspects <= ended.keys() - failures.complaints.keys():
        yield shown(Fact.SUSPECT_ENDED_BY_LAUNCHER, (ended[rank] for rank in sorted(suspects)))
    for ending in endings if failures.complaints else ():
        last = ending[:2]
        counting = len(last) == 2 and len({re.sub(r"\d+", "0", line.text) for line in last}) == 1
        if counting and all(ranks.rank_of(line) in suspects for line in last):
            yield shown(Fact.SUSPECT_REPORTS_PROGRESS, last)


def _compared(waits: list[Wait]) -> Iterator[Finding]:
    """How the requests differ at the sequence number that most of these waits share."""
    peers = max(grouped(waits, lambda w: (w.group, w.sequence)).values(), key=len, default=[])
    samples = [side[0] for side in grouped(peers, lambda wait: wait.request).values()]
    if len(samples) < 2:
        return
    lines = [wait.line for wait in samples]
    sizes = [wait.size or 0 for wait in samples]
    if len({(wait.name, wait.barrier, wait.in_step) for wait in samples}) > 1:
        yield shown(Fact.RANKS_IN_DIFFERENT_COLLECTIVES, lines)
    elif samples[0].in_step and max(sizes) > min(sizes) * NEARLY_EQUAL:
        yield shown(Fact.RANKS_DIFFER_IN_SIZE, lines)
    else:
        yield shown(Fact.RANKS_DIFFER_IN_SHAPE, lines)

"""Choose, among the answers that each kind of evidence gives, the ranks that are waited for."""

from __future__ import annotations

import re

from triage.job import collectives, waits
from triage.job.failures import first_failure
from triage.job.finding import Finding, sentence
from triage.job.frames import FrameReader
from triage.job.model import Job
from triage.job.motion import motion
from triage.job.processes import Process
from triage.job.traces import from_traces
from triage.read.model import Inputs

# How many ranks must be seen to wait before a lone absentee is named, in a job of unstated size.
ENOUGH_WITNESSES = 3
ENOUGH_IN_AN_EXCERPT = 7
TERMINATED = -15


def silent_ranks(job: Job) -> list[int]:
    reported = {wait.rank for wait in job.timeouts if not wait.line.prose}
    if not reported - {None}:
        return []
    if job.facts.holds("folded") or (job.log.clipped and len(reported) * 2 <= job.roster.size):
        return []  # more likely left out of the paste than silent
    return [rank for rank in range(job.roster.size) if rank not in reported]


def who_is_waited_for(job: Job, inputs: Inputs, reader: FrameReader) -> Finding | None:
    """Ask each kind of evidence, since each states facts, and take the most direct answer."""
    facts, failures, size = job.facts, job.failures, job.roster.size
    failed = bool(failures.own or failures.complaints or failures.interrupted or job.timeouts)
    known_stuck = failed or facts.holds("says-stuck")
    job.ranks = waits.latest_ranks(job.processes)
    job.motion = motion(job.processes, failed, facts)
    if job.motion == "stuck" and job.ranks:
        still = all(len(process.rounds) > 1 for process in job.ranks)
        job.odd = waits.odd_ranks(job.ranks, facts, known_stuck or still)
    findings = [
        first_failure(failures, job.roster) if _others_went_on(job) else None,
        waits.describe(job.odd, job.ranks) if job.odd else None,
        from_traces(inputs.traces, job.log, reader, facts, size, known_stuck),
        collectives.compare(collectives.mismatches(job.log), facts, size),
        collectives.behind(job.log, job.roster, job.timeouts, facts),
        collectives.compare(job.timeouts, facts, size),
        _only_absentee(job, inputs),
        _last_to_exit(job),
    ]
    joining = [process for process in job.ranks if process.main.activity.name == "rendezvous"]
    if len(joining) == len(job.ranks) > 0 and max(len(joining), len(job.roster.seen)) < size:
        facts.state("ranks-missing-at-rendezvous", [joining[0].line])
    if job.silent:
        facts.state("ranks-silent", [job.timeouts[0].line])
    found = [finding for finding in findings if finding]
    return next((finding for finding in found if finding.suspects), next(iter(found), None))


def _others_went_on(job: Job) -> bool:
    """People paste one rank's traceback of an error that every rank raised."""
    if not job.prose.sentences or job.failures.complaints or job.facts.holds("says-stuck"):
        return True
    return job.facts.holds("rank-killed-by-signal") or job.facts.holds("told-to-stop")


def state_signs_of_life(job: Job) -> None:
    """With no dump, the log may still show that the suspects were alive while others waited."""
    table = job.roster.failure_table(job.log)
    ended = {rank: mark.line for rank, mark in table if mark.number("code") == TERMINATED}
    if job.suspects and job.suspects <= ended.keys() - job.failures.complaints.keys():
        job.facts.state("suspect-ended-by-launcher", (ended[rank] for rank in job.suspects))
    for ending in job.progress.endings if job.failures.complaints else ():
        last = ending[:2]
        counting = len(last) == 2 and len({re.sub(r"\d+", "0", line.text) for line in last}) == 1
        if counting and all(job.roster.rank_of(line) in job.suspects for line in last):
            job.facts.state("suspect-reports-progress", last)


def _only_absentee(job: Job, inputs: Inputs) -> Finding | None:
    """Name the ranks missing from a wait that all the others share, where that is proof enough."""
    present = {rank for rank in job.failures.complaints if rank is not None}
    lines = [line for rank, line in job.failures.complaints.items() if rank is not None]
    everyone_dumped = inputs.processes or any(
        p.role == "launcher" and p.dump.pid for p in job.processes
    )
    if not present and everyone_dumped and job.motion == "stuck":
        present = {p.rank for p in job.ranks if p.waits_for_peers and p.rank is not None}
        lines = [process.line for process in job.ranks]
    if not present or job.facts.holds("ranks-in-different-collectives"):
        return None
    missing = set(range(job.roster.size)) - present
    # The launcher ends ranks before they can report, so several silent ones prove nothing.
    most_missing = job.roster.size if inputs.unreachable_hosts else 1
    # An excerpt leaves lines out, but seldom rank 0's alone.
    enough = ENOUGH_IN_AN_EXCERPT if job.log.clipped and missing != {0} else ENOUGH_WITNESSES
    sure_of_size = job.roster.stated_size and not job.log.clipped
    if not 0 < len(missing) <= most_missing or not (sure_of_size or len(present) >= enough):
        return None
    job.facts.state("ranks-wait-for-absent-rank", lines)
    did = "timed out" if job.timeouts else "lost a peer" if job.failures.complaints else "waited"
    summary = f"{sentence(missing, 'never arrived')} {sentence(present, did)}"
    for failure in job.failures.own[:1]:
        summary += f" Before that, a process {failure.what}."
    return Finding(frozenset(missing), summary, tuple(lines[:1]))


def _last_to_exit(job: Job) -> Finding | None:
    """The launcher waits for the one rank that it still has."""
    if (
        len(job.ranks) != 1
        or (last := job.ranks[0]).rank is None
        or last.main.activity.name != "exiting"
    ):
        return None
    if last.parent is None or last.parent.role != "launcher":
        return None
    summary = sentence([last.rank], "cannot exit, and the launcher waits for it")
    return Finding(frozenset({last.rank}), summary, (last.line,))


def blockers(job: Job) -> list[Process]:
    """The suspects and their busy children; with no suspect, all that wait for no other rank."""
    if job.motion == "moving":
        return []
    leads = job.odd or [process for process in job.ranks if process.rank in job.suspects]
    if not leads:
        candidates = [p for p in job.processes if p.role not in ("launcher", "helper")]
        return [p for p in candidates if not p.idle and not p.waits_for_peers]
    orphans = [p for p in job.processes if p.role in ("worker", "child") and p.parent is None]
    children = [child for lead in leads for child in lead.descendants()] + orphans
    return leads + [child for child in children if not child.idle]

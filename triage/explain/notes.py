"""The notes that qualify a report's summary."""

from __future__ import annotations

from collections.abc import Iterator

from triage.explain.ending import duration
from triage.explain.quote import tidy
from triage.explain.ranks import about, file_and_line, rank_list
from triage.job.analyse.parting import own_enclosures
from triage.job.grouping import grouped
from triage.job.model import Job
from triage.knowledge.facts import Fact


def notes(job: Job) -> tuple[str, ...]:
    return (*_on_suspects(job), *_on_motion(job), *_on_the_log(job))


def last_steps(job: Job) -> tuple[tuple[int, int], ...]:
    steps = {
        rank: mark.number("step") if "step" in mark.fields else mark.number("bar")
        for rank, mark in job.progress.last_steps.items()
    }
    return tuple(sorted((rank, step) for rank, step in steps.items() if step is not None))


def _on_suspects(job: Job) -> Iterator[str]:
    odd, rest = job.waits.odd, job.waits.rest
    if odd and rest and odd[0].stack and rest[0].stack:
        enclosures = own_enclosures(odd[0].stack, rest[0].stack)
        for frame, (kind, line, source) in sorted(enclosures, key=lambda e: e[1].kind == "test")[
            :1
        ]:
            where = "past" if kind == "after-loop" else "under"
            words = f"{where} `{tidy(source)}` at {file_and_line(frame, line)}"
            yield about(odd, f"is {words}; the others are not", f"are {words}; the others are not")
    blamed = job.failures.blamed_by_launcher
    if blamed is not None and blamed in job.failures.complaints and blamed not in job.suspects:
        yield f'The launcher\'s "Root Cause", rank {blamed}, was only waiting.'
    if job.silent and not job.suspects:
        yield "Silence is a lead, not proof: a launcher ends ranks before they can report."
    hosts = {state.host for state in odd} - {"", "localhost", "127.0.0.1"}
    if 0 < len(hosts) <= 3 and job.rank_map.many_nodes:
        yield about(odd, f"ran on {tidy(', '.join(sorted(hosts)))}")
    yield from (tidy(line.text) for line in job.facts.evidence(Fact.HOST_UNREACHABLE))
    if any(process.inferred for process in job.tree.ranks):
        yield "Ranks are inferred from the order of process ids."


def _on_motion(job: Job) -> Iterator[str]:
    facts = job.facts
    if facts.holds(Fact.PROGRESS):
        from triage.read.measurements import TAG  # Slow to import, and plain logs never need it.

        sign = facts.evidence(Fact.PROGRESS)[0].text.removeprefix(TAG)
        yield f"Something still advances: {tidy(sign)}."
    elif facts.holds(Fact.SUSPECT_COUNTING):
        yield "An integer variable changed between the dumps, so it may be slow rather than stuck."
    elif job.motion == "unclear" and (job.tree.processes or job.measured):
        yield "A healthy job can look like this for a moment."
    elif facts.holds(Fact.STACKS_STILL):
        yield "Nothing moved between the dumps."
    elif facts.holds(Fact.SUSPECT_BUSY) and all(len(p.rounds) == 1 for p in job.blockers):
        yield "It was seen only once, so it may be slow rather than stuck."
    elif facts.holds(Fact.SUSPECT_MOVING):
        yield "Its stack changed between the dumps, so it is running, not blocked."
    elif facts.holds(Fact.ONE_RAS_REPORT) and not (job.timeouts or job.tree.ranks):
        yield "A healthy job can show a mismatch for a moment. Two RAS reports would settle it."


def _on_the_log(job: Job) -> Iterator[str]:
    silence = job.ending.silence
    # Where something outside ended the run, the summary says it.
    if silence and silence.long and (not job.ending.agent or job.ending.failure):
        yield f"The output had stopped {duration(silence.seconds)} before the job was ended."
    if job.ending.kind == "ended" and not job.measured:
        yield "Check that it was still working by then: a job that hangs often ends the same way."
    training = job.ending.kind == "stops" and job.progress.phase in ("training", "serving")
    if training and not (job.measured or job.prose.sentences or job.facts.holds(Fact.CAPTURED)):
        yield "The log of a job that is still running looks the same."
    by_step = grouped(last_steps(job), lambda pair: pair[1])
    if 1 < len(by_step) <= 3:
        parts = (f"{rank_list(r for r, _ in pairs)} at {step}" for step, pairs in by_step.items())
        yield f"Last logged step: {'; '.join(parts)}."
    for start in job.log.run_starts.values():
        file, number = job.log.document_at(start).place(job.log.lines[start])
        yield f"{tidy(file)} holds several runs. This is about the last, from line {number}."

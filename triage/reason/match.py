"""Decide conditions against a job: true with its evidence, false, or unknown."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from triage.job.facts import MOST_EVIDENCE
from triage.job.frames import StackTrace, fits
from triage.job.model import Job
from triage.job.processes import Process
from triage.knowledge.conditions import Condition, FrameTest
from triage.knowledge.entries import Symptom
from triage.knowledge.patterns import Pattern
from triage.read.model import Line


class Truth(NamedTuple):
    holds: bool | None
    evidence: tuple[Line, ...] = ()


TRUE, FALSE, UNKNOWN = Truth(True), Truth(False), Truth(None)


def seen_symptoms(symptoms: Iterable[Symptom], matcher: Matcher) -> dict[str, tuple[Line, ...]]:
    seen = {}
    for symptom in symptoms:
        truth = matcher.decide(symptom.when)
        if truth.holds and not (symptom.unless and matcher.decide(symptom.unless).holds):
            seen[symptom.id] = truth.evidence
    return seen


class Matcher:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._not_in_log = UNKNOWN if job.log.clipped else FALSE
        self._blockers = set(job.blockers)
        self._views: dict[str | None, list[tuple[StackTrace, list[Process]]]] = {}

    def decide(self, condition: Condition) -> Truth:
        if condition.kind in ("all", "any"):
            return self._combine(condition.parts, condition.kind == "all")
        if condition.kind == "not":
            holds = self.decide(condition.parts[0]).holds
            return UNKNOWN if holds is None else Truth(not holds)
        if condition.frame:
            return self._frame(condition.frame, condition.ranks)
        if condition.pattern:
            return self._text(condition, condition.pattern)
        if condition.kind == "fact":
            return self._fact(condition)
        if condition.kind == "doing":
            return self._doing(condition)
        said = getattr(self._job.attempts, condition.kind)  # tried or helped
        return _found([said[condition.name]], TRUE) if condition.name in said else UNKNOWN

    def _combine(self, parts: tuple[Condition, ...], needs_all: bool) -> Truth:
        truths = []
        for part in parts:
            truths.append(self.decide(part))
            if truths[-1].holds is not needs_all and truths[-1].holds is not None:
                return truths[-1]
            if needs_all and truths[-1].holds is None:
                break  # it cannot come true, and the rest may be costly
        if any(truth.holds is None for truth in truths):
            return UNKNOWN
        lines = dict.fromkeys(line for truth in truths for line in truth.evidence)
        return Truth(needs_all, tuple(lines)[:MOST_EVIDENCE])

    def _text(self, condition: Condition, pattern: Pattern) -> Truth:
        job = self._job
        if condition.kind == "prose":
            return _found(job.prose.saying(pattern), UNKNOWN)
        if condition.kind in ("last_line", "near_end"):
            depth = 1 if condition.kind == "last_line" else None
            recent = (line for ending in job.progress.endings for line in ending[:depth])
            otherwise = FALSE if job.progress.endings else UNKNOWN
            return _found((line for line in recent if pattern.search(line.text)), otherwise)
        if condition.after:
            return self._absent(pattern, condition.after)
        lines = (
            line
            for _, line in job.log.matches(pattern)
            if not job.prose.denies(pattern, line)
            and not job.log.means("tests-for-text", line.text)
        )
        if condition.ranks == "any":
            old: list[Line] = []
            for line in lines:
                if not job.log.outlived(line):
                    return _found(chain([line], lines), FALSE)
                old.append(line)
            return _found(old, self._not_in_log)
        by_rank = {job.roster.rank_of(line): line for line in lines}
        by_rank.pop(None, None)
        return _share(list(by_rank.values()), job.roster.size, condition.ranks)

    def _absent(self, pattern: Pattern, after: Pattern) -> Truth:
        anchors = list(self._job.log.matches(after))
        if not anchors:
            return self._not_in_log
        start, anchor = anchors[-1]
        later = self._job.log.matches(pattern)
        if any(position > start and line.file == anchor.file for position, line in later):
            return FALSE
        return UNKNOWN if self._job.log.clipped else Truth(True, (anchor,))

    def _fact(self, condition: Condition) -> Truth:
        fact = self._job.facts.get(condition.name)
        if fact is None or (condition.below and not fact.value):
            return UNKNOWN
        if not fact.holds or (condition.value and not condition.value.search(fact.value)):
            return FALSE
        if condition.below and not is_below(fact.value, condition.below):
            return FALSE
        return Truth(True, fact.evidence)

    def _doing(self, condition: Condition) -> Truth:
        job = self._job
        if job.motion == "moving":
            return FALSE
        pool = (job.blockers or job.ranks) if condition.ranks == "any" else job.ranks
        lines = [p.line for p in pool if p.main.activity.name == condition.name and not p.raised]
        return _share(lines, len(pool), condition.ranks)

    def _frame(self, test: FrameTest, ranks: str) -> Truth:
        if not self._job.processes:
            return UNKNOWN
        lines: dict[Process, Line] = {}
        for standing, processes in self._view(test.process):
            if test.state and standing.thread.active is not (test.state == "active"):
                continue
            for depth, frame in enumerate(standing.frames):
                if fits(test, standing.frames, depth) and (
                    frame in standing.own or not test.own_code
                ):
                    lines |= dict.fromkeys(processes, frame.at)
                    break
        if ranks == "any":
            return _found(dict.fromkeys(lines.values()), FALSE)
        on_ranks = [lines[process] for process in self._job.ranks if process in lines]
        return _share(on_ranks, len(self._job.ranks), ranks)

    def _view(self, role: str | None) -> list[tuple[StackTrace, list[Process]]]:
        """The distinct stacks that a frame test looks at, each with the processes that have it."""
        if role not in self._views:
            stacks: dict[object, tuple[StackTrace, list[Process]]] = {}
            for process in self._job.processes:
                for standing in self._threads(process, role):
                    key = (standing.thread.active, *(frame[:3] for frame in standing.frames))
                    stacks.setdefault(key, (standing, []))[1].append(process)
            self._views[role] = list(stacks.values())
        return self._views[role]

    def _threads(self, process: Process, role: str | None) -> Iterator[StackTrace]:
        if role == "any" or role == process.role == "launcher":
            yield from process.threads
            return
        blocking = process in self._blockers
        if role is None:
            wanted = blocking or (process.role == "rank" and self._job.motion != "moving")
        else:
            wanted = blocking if role == "suspect" else role == process.role
            wanted &= self._job.motion != "moving" or process.idle
        if wanted:
            # A library's own background threads are noise. gdb does not say which thread is main.
            everything = process.dump.format == "gdb" or bool(process.dump.earlier)
            for thread in process.threads:
                if (
                    everything
                    or thread is process.main
                    or thread.own
                    or thread.activity.needs_peers
                ):
                    yield thread


def is_below(version: str, limit: str) -> bool:
    first, second = ([int(n) for n in re.findall(r"\d{1,9}", text)] for text in (version, limit))
    return bool(first) and first < second


def _found(lines: Iterable[Line | None], otherwise: Truth) -> Truth:
    evidence = tuple(islice(filter(None, lines), MOST_EVIDENCE))
    return Truth(True, evidence) if evidence else otherwise


def _share(lines: list[Line], out_of: int, ranks: str) -> Truth:
    if not out_of or (ranks != "any" and out_of < 2):
        return UNKNOWN
    holds = {"any": True, "all": len(lines) >= out_of, "some": len(lines) < out_of}[ranks]
    return _found(lines if holds else (), FALSE)

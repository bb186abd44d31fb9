"""Decide conditions against a job: true with its evidence, false, or unknown."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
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


FALSE, UNKNOWN = Truth(False), Truth(None)
Seen = dict[str, tuple[Line, ...]]  # the evidence, by symptom id


def prove(
    condition: Condition, wanted: bool, decide: Callable[[Condition], Truth]
) -> tuple[Line, ...] | None:
    """The evidence that a condition is `wanted`, in three-valued logic; None if it is not.

    `decide` answers for single conditions. Asking for one value lets `all` and `any` stop early.
    """
    if condition.kind == "not":
        return None if prove(condition.parts[0], not wanted, decide) is None else ()
    if condition.kind not in ("all", "any"):
        truth = decide(condition)
        return truth.evidence if truth.holds is wanted else None
    proofs = (prove(part, wanted, decide) for part in condition.parts)
    if (condition.kind == "any") == wanted:
        return next((proof for proof in proofs if proof is not None), None)
    lines: list[Line] = []
    for proof in proofs:
        if proof is None:
            return None
        lines += proof
    return tuple(dict.fromkeys(lines))[:MOST_EVIDENCE]


class Matcher:
    def __init__(self, job: Job, with_prose: bool = True) -> None:
        """Without prose, whatever a person wrote is unknown."""
        self._job = job
        self._with_prose = with_prose
        self._not_in_log = UNKNOWN if job.log.clipped else FALSE
        self._blockers = set(job.blockers)
        self._views: dict[str | None, list[tuple[StackTrace, list[Process]]]] = {}

    def holds(self, condition: Condition) -> bool:
        return prove(condition, True, self._decide) is not None

    def seen(self, symptoms: Iterable[Symptom]) -> Seen:
        return {
            symptom.id: evidence
            for symptom in symptoms
            if (evidence := prove(symptom.when, True, self._decide)) is not None
            and not (symptom.unless and self.holds(symptom.unless))
        }

    def _decide(self, condition: Condition) -> Truth:
        if condition.frame:
            return self._frame(condition.frame, condition.ranks)
        if condition.pattern:
            return self._text(condition, condition.pattern)
        if condition.kind == "fact":
            return self._fact(condition)
        if condition.kind == "doing":
            return self._doing(condition)
        said = getattr(self._job.attempts, condition.kind)  # tried or helped
        if condition.name not in said:
            return UNKNOWN
        lines = tuple(filter(None, [said[condition.name]]))
        return Truth(True, lines) if all(map(self._counts, lines)) else UNKNOWN

    def _counts(self, line: Line) -> bool:
        return self._with_prose or not line.prose

    def _text(self, condition: Condition, pattern: Pattern) -> Truth:
        job = self._job
        if condition.kind == "prose":
            return _found(job.prose.saying(pattern) if self._with_prose else (), UNKNOWN)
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
            if self._counts(line)
            and not job.prose.denies(pattern, line)
            and not self._only_names(pattern, line)
        )
        if condition.ranks == "any":
            old: list[Line] = []
            for line in lines:
                if not job.log.outlived(line):
                    return _found(chain([line], lines), FALSE)
                old.append(line)
            return _found(old, self._not_in_log)
        by_rank = {job.rank_map.rank_of(line): line for line in lines}
        by_rank.pop(None, None)
        return _share(list(by_rank.values()), job.rank_map.size, condition.ranks)

    def _only_names(self, pattern: Pattern, line: Line) -> bool:
        """Whether output holds a message that did not occur: in source code, or in a warning."""
        log, match = self._job.log, None if line.prose else pattern.search(line.text)
        before = match.string[: match.start()] if match else ""
        return log.means("tests-for-text", line.text) or log.means("names-an-error", before)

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
        findings = [
            f for f in self._job.facts.named(condition.name) if self._with_prose or not f.said
        ]
        true = [f for f in findings if f.holds and (f.value or not condition.below)]
        if not true:
            return FALSE if findings and not any(f.holds for f in findings) else UNKNOWN
        if condition.value:
            true = [finding for finding in true if condition.value.search(finding.value)]
        if condition.below:
            true = [finding for finding in true if is_below(finding.value, condition.below)]
        lines = dict.fromkeys(line for finding in true for line in finding.evidence)
        return Truth(bool(true), tuple(lines)[:MOST_EVIDENCE])

    def _doing(self, condition: Condition) -> Truth:
        job = self._job
        if job.motion == "moving":
            return FALSE
        pool = (job.blockers or job.tree.ranks) if condition.ranks == "any" else job.tree.ranks
        lines = [p.line for p in pool if p.main.activity.name == condition.name and not p.raised]
        return _share(lines, len(pool), condition.ranks)

    def _frame(self, test: FrameTest, ranks: str) -> Truth:
        if not self._job.tree.processes:
            return UNKNOWN
        lines: dict[Process, Line] = {}
        for stack, processes in self._view(test.process):
            if test.state and stack.thread.active is not (test.state == "active"):
                continue
            for depth, frame in enumerate(stack.frames):
                if fits(test, stack.frames, depth) and (frame in stack.own or not test.own_code):
                    lines |= dict.fromkeys(processes, frame.at)
                    break
        if ranks == "any":
            return _found(dict.fromkeys(lines.values()), FALSE)
        on_ranks = [lines[process] for process in self._job.tree.ranks if process in lines]
        return _share(on_ranks, len(self._job.tree.ranks), ranks)

    def _view(self, role: str | None) -> list[tuple[StackTrace, list[Process]]]:
        """The distinct stacks that a frame test looks at, each with the processes that have it."""
        if role not in self._views:
            stacks: dict[object, tuple[StackTrace, list[Process]]] = {}
            for process in self._job.tree.processes:
                for stack in self._threads(process, role):
                    key = (stack.thread.active, *(frame[:3] for frame in stack.frames))
                    stacks.setdefault(key, (stack, []))[1].append(process)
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

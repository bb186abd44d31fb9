"""Tell apart the jobs whose files were given together, and choose the newest."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from typing import NamedTuple

from triage.read.model import Document
from triage.read.times import Span, span_of

_SCHEDULED = (
    r"(?:^|/)slurm[-_]?(\d+)(?:_(\d+)(?=\.))?|\.[oe](\d{3,})$|(?<![a-z])job[-_]?(\d{3,})(?!\w)"
)
_NUMBERED = (  # perhaps a job's number, but perhaps a process's
    r"(?:^|[/_.-])(\d{4,9})(?:_\d+_log)?\.(?:out|err)$"
    r"|(?<![a-z])(?:run|version|exp|trial|try)[-_]?(\d{1,7})(?!\d)"
)
_MAYBE_NUMBERED = r"(?:^|[/_.-])(\d{4,9})\.(?:log|txt)$"
_DATED = r"(20\d\d)-?(\d\d)-?(\d\d)(?:[-_T/](\d\d)[-_:]?(\d\d))?"
_WRITER = r"(?i)(?:rank|node|host|worker|proc\w*|pid|gpu|task|replica|algo|attempt_\d+/)[-_.]?\d+"
_SAME_LAUNCH = 2  # minutes between the dates in the names of one job's files

Label = tuple[int, ...]


class Choice(NamedTuple):
    left_out: set[str]  # the names of other jobs' files
    note: str


class _Job(NamedTuple):
    logs: list[Document]
    label: Label
    ranks: set[int | None]
    span: Span | None

    @classmethod
    def of(cls, log: Document, label: Label = ()) -> _Job:
        return cls([log], label, {line.origin.rank for line in log.lines} - {None}, span_of(log))

    def joined(self, other: _Job) -> _Job:
        a, b = self.span, other.span
        span = Span(min(a.start, b.start), max(a.end, b.end)) if a and b else a or b
        return _Job(self.logs + other.logs, self.label, self.ranks | other.ranks, span)


def newest_job(
    documents: Sequence[Document], snapshots: Container[str], names: Iterable[str]
) -> Choice | None:
    """Which of all the `names` to leave out, if the `documents` among them are of several jobs.

    `snapshots` name the documents that are dumps rather than logs; they may have no lines.
    """
    logs = [document for document in documents if document.name not in snapshots]
    jobs = _by_scheduler(documents)
    for split in (_by_number, _by_date, _by_time):
        jobs = jobs if len(jobs) > 1 else split(logs)
    if len(jobs) < 2:
        return None
    dated = all(job.span for job in jobs)
    *others, newest = sorted(jobs, key=lambda job: (job.span if dated else (), job.label))
    start = newest.span
    own = {log.name for log in newest.logs}
    theirs = {log.name for job in others for log in job.logs}
    theirs |= {
        log.name for log in logs if start and (span := span_of(log)) and span.end < start.start
    }
    folders = _folders(others) - _folders([newest])
    numbers = {str(job.label[0]) for job in others if job.label and job.label[0] > 999}
    numbers -= set(re.findall(r"\d+", newest.logs[0].name))

    left_out = {
        name
        for name in names
        if name not in own
        and (
            name in theirs
            or not numbers.isdisjoint(re.findall(r"\d+", name))
            or not folders.isdisjoint(_above(name))
        )
    }
    note = (
        f"These files are of {len(jobs)} jobs, and only the newest was read:"
        f" {newest.logs[0].name}. To choose another, pass only its files,"
        f" such as {others[-1].logs[0].name}."
    )
    return Choice(left_out, note)


def _by_scheduler(logs: Sequence[Document]) -> list[_Job]:
    """A scheduler's number settles it. `slurm-7_2.out` is of an array, unless it is one rank's."""
    jobs = _labelled(logs, _SCHEDULED)
    ranks = [job.ranks for job in jobs if job.ranks]
    tasks = len(set().union(*ranks)) == sum(map(len, ranks)) and (
        len(ranks) > 1 or (len(ranks) == 1 and len(ranks[0]) == 1)
    )
    return _merged(jobs, lambda a, b: tasks and a.label[0] == b.label[0])


def _by_number(logs: Sequence[Document]) -> list[_Job]:
    unsigned = [log for log in logs if not re.search(r"worker-|pid", log.name)]
    jobs = _merged(_labelled(unsigned, _NUMBERED), _have_other_ranks)
    if len(jobs) > 1:
        return jobs
    # So many programs name a log for their process that only a rank in two of them tells.
    return _merged(_labelled(unsigned, _MAYBE_NUMBERED), lambda a, b: a.ranks.isdisjoint(b.ranks))


def _by_date(logs: Sequence[Document]) -> list[_Job]:
    def minute(job: _Job) -> int:
        hour, minutes = (*job.label[3:], 0, 0)[:2]
        return 60 * hour + minutes

    def one_launch(a: _Job, b: _Job) -> bool:
        close = a.label[:3] == b.label[:3] and minute(b) - minute(a) <= _SAME_LAUNCH
        together = a.span and b.span and a.span.overlaps(b.span) and a.ranks.isdisjoint(b.ranks)
        return bool(close or together)

    return _merged(_labelled(logs, _DATED), one_launch)


def _by_time(logs: Sequence[Document]) -> list[_Job]:
    """Logs of one program, of which one ends before the next begins."""
    timed = [job for job in map(_Job.of, logs) if job.span and job.span.start < job.span.end]
    timed.sort(key=lambda job: job.span or ())
    together = _merged(timed, lambda a, b: bool(a.span and b.span and b.span.start <= a.span.end))
    return _merged(together, lambda a, b: not _is_rerun(a, b))


def _labelled(logs: Iterable[Document], pattern: str) -> list[_Job]:
    jobs = [
        _Job.of(log, tuple(int(group[:18]) for group in found.groups() if group))
        for log in logs
        if (found := re.search(pattern, log.name))
    ]
    return _merged(sorted(jobs, key=lambda job: job.label), lambda a, b: a.label == b.label)


def _merged(jobs: list[_Job], same: Callable[[_Job, _Job], bool]) -> list[_Job]:
    merged = jobs[:1]
    for job in jobs[1:]:
        if same(merged[-1], job):
            merged[-1] = merged[-1].joined(job)
        else:
            merged.append(job)
    return merged


def _have_other_ranks(a: _Job, b: _Job) -> bool:
    return bool(a.ranks and b.ranks) and a.ranks.isdisjoint(b.ranks)


def _is_rerun(a: _Job, b: _Job) -> bool:
    """Whether a log of each has the same kind of name or opening, and is no other writer's."""

    def kinds(job: _Job) -> set[Hashable]:
        return {
            (kind, tuple(re.findall(_WRITER, log.name)), log.lines[0].origin.rank)
            for log in job.logs
            for text in (log.name.rpartition("/")[2], log.lines[0].text)
            for kind in [re.sub(r"\d+", "", text)]
        }

    return not kinds(a).isdisjoint(kinds(b))


def _folders(jobs: Iterable[_Job]) -> set[str]:
    return {folder for job in jobs for log in job.logs for folder in _above(log.name)}


def _above(name: str) -> list[str]:
    return [name[: slash.end()] for slash in re.finditer("/", name)]

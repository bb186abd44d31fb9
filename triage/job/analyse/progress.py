"""How far the job got: its phase, its last lines, and each rank's last step."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from triage.job.facts import Finding, shown, stated
from triage.job.grouping import grouped
from triage.job.log import Log, Mark, Meaning
from triage.job.rank_map import RankMap
from triage.knowledge.facts import Fact
from triage.read.model import Inputs, Line

PHASES: tuple[Meaning, ...] = (
    "phase-startup",
    "phase-checkpoint-load",
    "phase-epoch-start",
    "phase-epoch-end",
    "phase-validation",
    "phase-saving",
    "phase-serving",
)
ENDING_LINES = 8
FARTHEST_BACK = 3000
RECENT_STEPS = 5000
MIDDLE_OF_AN_EPOCH = 0.7


class Progress(NamedTuple):
    endings: list[list[Line]]  # for each log, its last meaningful lines, the very last first
    last_steps: dict[int, Mark]  # by rank
    steps: list[Mark]
    phase: str  # empty where no line shows one
    phase_line: Line | None


def find_progress(log: Log, ranks: RankMap, inputs: Inputs) -> Progress:
    steps = log.printed("step")
    last_steps = {
        rank: mark
        for mark in steps[-max(RECENT_STEPS, ranks.size) :]
        if (rank := ranks.rank_of(mark.line)) is not None
    }
    endings = _endings(log, inputs, steps)
    return Progress(endings, last_steps, steps, *_phase(log, endings))


def progress_findings(progress: Progress, log: Log, ranks: RankMap) -> Iterator[Finding]:
    yield shown(Fact.STEPPED, (mark.line for mark in reversed(progress.steps) if counts(mark)))
    yield shown(Fact.PHASE, filter(None, [progress.phase_line]), progress.phase)
    if progress.endings and not log.clipped:
        yield stated(Fact.STEPPED, False)
    yield from _mid_epoch(progress)
    yield from _compare_ranks(log, ranks, progress)


def counts(step: Mark) -> bool:
    """A bar at 0 of N shows no step yet, unless earlier epochs lie behind it."""
    return step.fields.get("bar") != "0" or (step.number("epoch") or 0) > 1


def elapsed_seconds(bar: Mark) -> int:
    """The time on a progress bar's own clock."""
    hours, minutes, seconds = (bar.number(unit) or 0 for unit in ("hours", "minutes", "seconds"))
    return 3600 * hours + 60 * minutes + seconds


def _numbers_in_dumps(inputs: Inputs) -> dict[str, set[int]]:
    """The line numbers that dumps span, by file. Thousands may overlap, so each is added once."""
    spans = [
        (report.at.file, report.at.number, report.last_number) for report in inputs.ras_reports
    ]
    for dump in inputs.dumps:
        first = min(part.at.number for part in (*dump.earlier, dump))
        spans.append((dump.at.file, first + 1, dump.last_number))
    numbers: dict[str, set[int]] = defaultdict(set)
    reached: dict[str, int] = defaultdict(int)
    for file, first, last in sorted(spans):
        numbers[file].update(range(max(first, reached[file]), last + 1))
        reached[file] = max(reached[file], last + 1)
    return numbers


def _endings(log: Log, inputs: Inputs, steps: list[Mark]) -> list[list[Line]]:
    in_dump = _numbers_in_dumps(inputs)
    openings = (
        {m.at for m in inputs.measurements}
        | {dump.at for dump in inputs.dumps}
        | {row.at for row in inputs.processes}
    )
    stepping = {mark.position for mark in steps if counts(mark)}
    # What follows a timeout or the launcher's shutdown is aftermath.
    marks = log.marks("timeout") + log.marks("missing-ranks") + log.marks("told-to-stop")
    aftermath = sorted(marks, reverse=True)
    stops = {mark.line.file: mark.position for mark in aftermath if not mark.line.prose}
    endings = []
    for document, span in log.spans():
        ending: dict[str, Line] = {}
        stop = stops.get(document.name, span.stop)
        for position in range(stop - 1, max(span.start, stop - FARTHEST_BACK) - 1, -1):
            line = log.lines[position]
            if line.prose or line.number in in_dump[line.file] or line in openings:
                continue
            if line.text not in ending and not log.means("noise", line.text):
                ending[line.text] = line
                if position in stepping or len(ending) == ENDING_LINES:
                    break
        if ending:
            endings.append(list(ending.values()))
    return endings


def _phase(log: Log, endings: list[list[Line]]) -> tuple[str, Line | None]:
    """The phase of the latest line that has one, and that line."""
    last = {ending[0].file: ending[0].number for ending in endings}
    marks = [(mark, name.removeprefix("phase-")) for name in PHASES for mark in log.marks(name)]
    marks += [(mark, "training") for mark in log.marks("step")[-50:] if counts(mark)]
    usable = [
        (mark.position, phase != "training", phase, mark)
        for mark, phase in marks
        if not mark.line.prose and mark.line.number <= last.get(mark.line.file, 0)
    ]
    if not usable:
        return "", None
    *_, phase, mark = max(usable, key=lambda row: row[:2])
    return "epoch-end" if phase == "training" and at_total(mark) else phase, mark.line


def _mid_epoch(progress: Progress) -> Iterator[Finding]:
    """Steps are logged at intervals, so the job may have got up to one interval further."""
    steps = progress.steps
    recent = (mark for mark in steps[-3:] if progress.phase == "training")
    yield shown(Fact.STOPPED_MID_EPOCH, (mark.line for mark in recent if "midway" in mark.fields))
    if len(steps) < 2 or progress.phase != "training" or "epoch" not in steps[-1].fields:
        return
    own = [mark for mark in steps[-RECENT_STEPS:] if mark.line.origin == steps[-1].line.origin]
    done = sorted({mark.number("step") or mark.number("bar") or 0 for mark in own[-3:]})
    interval, total = done[-1] - done[-2:][0], steps[-1].number("total") or 0
    if interval and done[-1] + interval < MIDDLE_OF_AN_EPOCH * total:
        yield shown(Fact.STOPPED_MID_EPOCH, [steps[-1].line])


def at_total(step: Mark) -> bool:
    done, total = step.number("step") or step.number("bar"), step.number("total")
    return done is not None and total is not None and done >= total - (total > 10)


def _compare_ranks(log: Log, ranks: RankMap, progress: Progress) -> Iterator[Finding]:
    steps = list(progress.last_steps.values())
    totals = grouped((m for m in steps if "total" in m.fields), lambda m: m.fields["total"])
    lengths = grouped(log.marks("loader-length"), lambda mark: ranks.rank_of(mark.line))
    lengths.pop(None, None)
    sizes = grouped((marks[0] for marks in lengths.values()), lambda mark: mark.fields["total"])
    for groups in (totals, sizes):
        if len(groups) > 1:
            yield shown(Fact.RANKS_DIFFER_IN_TOTALS, (group[0].line for group in groups.values()))
    reached = grouped(steps, lambda m: (m.number("epoch"), m.number("step") or m.number("bar")))
    sampled = any(document.thinned for document in log.documents)
    if len(reached) > 1 and not sampled:
        yield shown(Fact.RANKS_DIFFER_IN_STEPS, (group[0].line for group in reached.values()))
    limits = [limit for mark in log.marks("timeout")[:1] if (limit := mark.number("limit_ms"))]
    # Only the last redraws say how long a bar ran, and one that never moved shows no work.
    for mark in (mark for mark in log.marks("elapsed")[-2:] if limits and mark.number("bar")):
        if 0.9 * limits[0] <= 1000 * elapsed_seconds(mark) <= 1.15 * limits[0]:
            yield shown(Fact.PROGRESS_LASTS_AS_LONG_AS_TIMEOUT, [mark.line])

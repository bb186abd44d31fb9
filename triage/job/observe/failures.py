"""Which ranks failed by themselves, and which only complained about their peers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from triage.job.facts import Finding, shown
from triage.job.log import Log, Mark
from triage.job.observe.state import Failure, Observation, RankState
from triage.job.processes import Process
from triage.job.rank_map import RankMap
from triage.knowledge.facts import Fact
from triage.read.model import Line

STEPS_THAT_PROVE_RECOVERY = 30
_SIGNALS = {4: "SIGILL", 6: "SIGABRT", 7: "SIGBUS", 8: "SIGFPE", 9: "SIGKILL", 11: "SIGSEGV"}
_SIGNALS |= {1: "SIGHUP", 15: "SIGTERM"}


class Exit(NamedTuple):
    rank: int | None
    code: int  # negative for a signal
    line: Line


class Failures(NamedTuple):
    own: list[Failure]
    complaints: dict[int | None, Line]  # timeouts and lost connections, by rank
    exits: list[Exit]  # those that the launcher did not bring about
    interrupted: bool
    blamed_by_launcher: int | None
    alike: int = 0  # how many ranks raised the first exception, where most or all of them did
    aborted: Mapping[int, Line] = {}  # by the watchdog, with their output filtered out of the log

    def __bool__(self) -> bool:
        return bool(self.own or self.complaints or self.interrupted)


def read_tracebacks(processes: list[Process], log: Log, ranks: RankMap) -> list[Process]:
    """The processes with `raised` set for their own exceptions, and stale tracebacks set aside."""
    complaints = _complaints(log, ranks, processes)
    aftermath = _aftermath(log)
    timed_out = {ranks.rank_of(mark.line) for mark in log.marks("timeout")} - {None}

    limits = log.printed("time-limit")[:1] + log.printed("preemption")[:1]

    def judged(process: Process) -> Process:
        dump, errors = process.dump, _errors(process)
        if dump.error and log.means("outside-signal", dump.error.text):
            return replace(process, role="launcher")  # only a launcher raises on a signal
        if dump.error is None or log.means("interrupt", dump.error.text):
            return process
        if log.means("consequence", errors[0].text):
            # NCCL's abort releases a rank, which then fails further on than it had stood.
            released = process.rank in timed_out and log.means("aborted", errors[0].text)
            return replace(process, role="helper") if released else process
        last = next(e for e in reversed(errors) if not log.means("consequence", e.text))
        late = dump.at.number > aftermath.get(dump.at.file, dump.at.number)
        doomed = any(m.line.file == dump.at.file and m.line.number < dump.at.number for m in limits)
        if _recovered(process, log) or doomed or (late and process.rank in complaints):
            return replace(process, role="helper")
        if process.role in ("rank", "main") and not log.means("normal-exit", last.text):
            return replace(process, raised=last)
        return process

    return [judged(process) for process in processes]


def find_failures(processes: list[Process], log: Log, ranks: RankMap) -> Failures:
    complaints, aftermath = _complaints(log, ranks, processes), _aftermath(log)
    own = [
        Failure(
            p.rank,
            p.raised,
            "exception",
            p.raised.text.strip().partition(":")[0].rpartition(".")[2],
        )
        for p in processes
        if p.raised
    ]
    own += [
        Failure(ranks.rank_of(line), line, "error")
        for _, line, _ in log.marks("own-failure")
        if line.number <= aftermath.get(line.file, line.number)
    ]
    if complaints and not own:
        own = _without_traceback(log, processes, complaints)
    exits = _exits(log, ranks)
    own += [
        Failure(rank, line, "signal", _SIGNALS[-code])
        for rank, code, line in exits
        # The watchdog ends a waiting rank with SIGABRT, and a teardown can end in any signal.
        if -code in _SIGNALS and rank not in complaints and not (code == -6 and (complaints or own))
    ]
    alike = 0 if complaints else _raised_alike(own, log, ranks)
    if own and all(failure.rank is None for failure in own) and not (complaints or alike):
        # One worker exited by itself and the launcher ended the rest.
        exited = {rank for rank, code, _ in exits if code > 0}
        if len(exited) == 1 and log.marks("told-to-stop"):
            own[0] = own[0]._replace(rank=exited.pop())
    interrupted = any(p.dump.error and log.means("interrupt", p.dump.error.text) for p in processes)
    aborted = _aborted_unseen(log, ranks, exits)
    return Failures(own, complaints, exits, interrupted, _root_cause(log, ranks), alike, aborted)


def observe_failures(failures: Failures, ranks: RankMap, others_went_on: bool) -> Observation:
    """A failure marks its rank only where some other rank did not fail."""
    failed = {failure.rank for failure in failures.own} - {None}
    everyone = len(failed) >= ranks.size + (len(failed) == 1 and not ranks.stated_size)
    states = [
        RankState(failure.rank, failure.line, failure=failure)
        for failure in failures.own
        if failure.rank is not None and others_went_on and not (everyone or failures.alike)
    ]
    states += [
        RankState(rank, line, complained=True)
        for rank, line in (*failures.complaints.items(), *failures.aborted.items())
        if rank is not None
    ]
    return Observation(states, stuck=bool(failures))


def failure_findings(failures: Failures, ranks: RankMap) -> Iterator[Finding]:
    raised = [failure for failure in failures.own if failure.kind == "exception"]
    count = len({failure.rank for failure in raised} - {None}) or len(raised)
    lines = [failure.line for failure in raised]
    if failures.alike or (count > 1 and count >= ranks.size and not failures.complaints):
        yield shown(Fact.ALL_RANKS_RAISED, lines)
    elif ranks.size > 1 or failures.complaints:
        yield shown(Fact.RANK_RAISED, lines)
    for failure in failures.own:
        if failure.kind == "signal":
            yield shown(Fact.RANK_KILLED_BY_SIGNAL, [failure.line], failure.name)
    if not failures.own:
        yield shown(Fact.RANK_EXITED, (line for _, code, line in failures.exits if code > 0))


def _raised_alike(own: list[Failure], log: Log, ranks: RankMap) -> int:
    """A launcher ends the last ranks before they can print, so most of them stand for all."""
    raised = [failure for failure in own if failure.kind == "exception"]
    if not raised or len({failure.name for failure in raised}) > 1:
        return 0
    count = len({failure.rank for failure in raised} - {None})
    if not count and ranks.size > 1:  # bare tracebacks get mixed up, but their last lines stay
        text = raised[0].line.text
        count = max(len(raised), sum(mark.line.text == text for mark in log.marks("exception")))
    return min(count, ranks.size) if count > 1 and 2 * count > ranks.size else 0


def _aborted_unseen(log: Log, ranks: RankMap, exits: list[Exit]) -> dict[int, Line]:
    """After a timeout, SIGABRT on a rank that never wrote a line is that rank's own timeout."""
    aborted = {rank: line for rank, code, line in exits if code == -6 and rank is not None}
    if not aborted or not log.marks("timeout"):
        return {}
    writers = set(map(ranks.rank_of, log.lines))
    return {rank: line for rank, line in aborted.items() if rank not in writers}


def _errors(process: Process) -> list[Line]:
    """The exceptions of a chain of tracebacks, the oldest first."""
    return [part.error for part in (*process.dump.earlier, process.dump) if part.error]


def _complaints(log: Log, ranks: RankMap, processes: list[Process]) -> dict[int | None, Line]:
    marks = log.marks("timeout") + log.marks("peer-lost")
    found = [(ranks.rank_of(mark.line), mark.line) for mark in marks if not mark.line.prose]
    found += [
        (process.rank, error)
        for process in processes
        if process.role == "rank"
        and (error := process.dump.error)
        and not log.means("interrupt", error.text)
        and log.means("consequence", _errors(process)[0].text)
    ]
    return dict(reversed(found))


def _aftermath(log: Log) -> dict[str, int]:
    """By file, the line after which failures are consequences."""
    marks: list[Mark] = sorted(log.marks("timeout") + log.marks("told-to-stop"), reverse=True)
    return {mark.line.file: mark.line.number for mark in marks}


def _without_traceback(
    log: Log, processes: list[Process], complaints: dict[int | None, Line]
) -> list[Failure]:
    """An excerpt may keep only a traceback's last line, just before the others' complaints."""
    traced = {error for process in processes for error in _errors(process)}
    last_step = max((mark.position for mark in log.marks("step")), default=-1)
    first_complaint = min(complaints.values(), key=lambda line: line.number)
    return [
        Failure(rank, line, "exception", fields["name"])
        for position, line, fields in log.marks("exception")
        if (rank := line.origin.rank) is not None
        and rank not in complaints
        and line not in traced
        and position > last_step
        and line.file == first_complaint.file
        and line.number < first_complaint.number
        and not log.means("consequence", line.text)
    ]


def _recovered(process: Process, log: Log) -> bool:
    """Whether the job printed the traceback and went on training."""
    dump = process.dump
    if dump.error and log.outlived(dump.error):
        return True
    later = [
        mark
        for mark in log.marks("step")[-STEPS_THAT_PROVE_RECOVERY:]
        if mark.line.file == dump.at.file and mark.line.number > dump.last_number
    ]
    # Buffered steps can follow a crash, but a crash's traceback reaches the top of the script.
    caught = not process.main.has("program-entry")
    finishes = (mark.line for mark in log.marks("finish")[-1:])
    if caught and any(f.file == dump.at.file and f.number > dump.last_number for f in finishes):
        return True
    return len(later) >= (1 if caught else STEPS_THAT_PROVE_RECOVERY)


def _exits(log: Log, ranks: RankMap) -> list[Exit]:
    stopped = {mark.number("pid") for mark in log.marks("told-to-stop")} - {None}
    numbers = {name: -number for number, name in _SIGNALS.items()}
    named = [(ranks.named_by(mark), mark) for mark in log.marks("exit")]
    # torchrun's table also lists the ranks that it terminated, and a scheduler terminates all.
    table = [row for row in ranks.failure_table if row[1].number("code") not in (-1, -15)]
    if any("pid" not in mark.fields for mark in log.marks("told-to-stop")):
        named = [row for row in named if row[1].number("code") not in (-1, -15)]
    return [
        Exit(rank, code, mark.line)
        for rank, mark in table + named
        if (code := mark.number("code") or numbers.get(mark.fields.get("signal", "")))
        and mark.number("pid") not in stopped
    ]


def _root_cause(log: Log, ranks: RankMap) -> int | None:
    """The rank under torchrun's "Root Cause" heading."""
    for heading in log.marks("root-cause")[-1:]:
        below = (m.number("rank") for m in log.marks("exit-rank") if m.position > heading.position)
        return next(below, next(map(ranks.named_by, log.marks("exit")), None))
    return None

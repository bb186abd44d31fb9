"""How the run ended."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from triage.job.analyse.progress import Progress, at_total, counts
from triage.job.analyse.silence import Silence, silence_before
from triage.job.facts import Finding, shown, stated
from triage.job.log import Log, Mark
from triage.job.observe.failures import Failures
from triage.job.observe.state import Failure
from triage.job.processes import Process, ProcessTree
from triage.job.rank_map import RankMap
from triage.knowledge.facts import Fact
from triage.read.model import Line

Kind = Literal[
    "finished",
    "crashed",
    "interrupted",  # by Ctrl-C
    "ended-working",  # from outside, while it worked
    "ended-stalled",  # from outside, after it had stalled
    "ended",  # from outside, and the output does not tell which
    "timed-out",
    "stops",  # the output just stops
]
# Who ends a job from outside, the most telling first. Each is a meaning of the vocabulary.
Agent = Literal["time-limit", "preemption", "cancellation", "outside-signal"]
AGENTS: tuple[Agent, ...] = ("time-limit", "preemption", "cancellation", "outside-signal")
MOVING_BAR = 3  # steps; the first ones can be slow
BUFFERED_STEPS = 5
NEARLY_ALL = 0.97


class Ending(NamedTuple):
    kind: Kind
    line: Line | None = None  # where the output shows it
    failure: Failure | None = None  # the first one
    agent: Agent | None = None
    silence: Silence | None = None  # before an agent or Ctrl-C ended it
    at_work: bool = False  # Ctrl-C found nothing out of the ordinary


def find_ending(
    log: Log, ranks: RankMap, progress: Progress, failures: Failures, tree: ProcessTree
) -> Ending:
    """The first thing that went wrong decides, since a launcher or a scheduler only follows."""
    finish = _finish(log, ranks, progress)
    failure = next((f for f in failures.own if not _survived(f, finish, progress, tree)), None)
    complaints = list(failures.complaints.values())
    agent, order = next(((a, m) for a in AGENTS for m in log.printed(a)), (None, None))
    if agent and order:
        silence = silence_before(order.line, log, progress)
        long = bool(silence and silence.long)
        before = [line for line in complaints if not _follows(line, order.line)]
        timed_out = any(log.means("expired", line.text) for line in before)
        if failure and agent == "time-limit" and _worked_past(failure, silence, progress):
            failure = None
        failure = None if failure and _follows(failure.line, order.line) else failure
        # A failure makes a launcher cancel the rest at once, but it brings no time limit nearer.
        if failure and not timed_out and (long or agent == "time-limit"):
            return Ending("ended-stalled", order.line, failure, agent, silence)
        if not failure and not before and not (finish and not long):
            kind = _from_outside(silence, progress, ranks)
            return Ending(kind, order.line, None, agent, silence)
    if failure:
        return Ending("crashed", failure.line, failure)
    if expired := [line for line in complaints if log.means("expired", line.text)]:
        return Ending("timed-out", expired[-1])
    if stopped := [p for p in tree.processes if _ctrl_c(p, log)]:
        line = stopped[0].dump.error or stopped[0].line
        silence = silence_before(line, log, progress)
        at_work = not complaints and _at_work(stopped, silence, progress, tree)
        return Ending("interrupted", line, silence=silence, at_work=at_work)
    if finish:
        return Ending("finished", finish[0])
    exits = [*complaints, *(mark.line for mark in log.printed("run-end"))]
    return Ending("crashed", exits[0]) if exits else Ending("stops")


def ending_findings(
    ending: Ending, log: Log, ranks: RankMap, progress: Progress
) -> Iterator[Finding]:
    yield Finding(Fact.ENDING, True, tuple(filter(None, [ending.line])), ending.kind)
    # The work may be done although the run then hangs, or is ended.
    yield shown(Fact.FINISHED, [] if ending.failure else _finish(log, ranks, progress))
    if progress.endings and not log.clipped:
        yield stated(Fact.FINISHED, False)
    if ending.line and ending.silence and ending.silence.long:
        lines = [ending.silence.since, ending.line]
        yield shown(Fact.SILENT_BEFORE_END, lines, round(ending.silence.seconds / 60))
    if ending.kind == "ended-stalled" and ending.failure:
        yield shown(Fact.HUNG_AFTER_FAILURE, [ending.failure.line])


def _follows(line: Line, other: Line) -> bool:
    return line.file == other.file and line.number > other.number


def _survived(failure: Failure, finish: list[Line], progress: Progress, tree: ProcessTree) -> bool:
    """Whether the run finished in spite of it. A tracker's or a script's footer proves nothing."""
    if not finish or failure.kind != "exception":
        return bool(finish)  # a teardown can end in any signal
    if progress.steps and _follows(progress.steps[-1].line, failure.line):
        return True
    uncaught = any(p.raised == failure.line and p.main.has("program-entry") for p in tree.processes)
    return not uncaught and not any(_follows(failure.line, line) for line in finish)


def _worked_past(failure: Failure, silence: Silence | None, progress: Progress) -> bool:
    """Whether steps went on to the end, or more of them followed it than a buffer holds."""
    later = [step for step in progress.steps[-BUFFERED_STEPS:] if _follows(step.line, failure.line)]
    return len(later) == BUFFERED_STEPS or bool(progress.steps and silence and silence.brief)


def _from_outside(silence: Silence | None, progress: Progress, ranks: RankMap) -> Kind:
    if silence and silence.long:
        return "ended-stalled"
    if silence and silence.brief:
        return "ended-working" if any(map(counts, progress.steps)) else "ended"
    return "ended-stalled" if _stuck_in_first_step(progress, ranks) else "ended"


def _stuck_in_first_step(progress: Progress, ranks: RankMap) -> bool:
    """A bar never left 0, or some ranks logged a pass's first step and the others never did."""
    steps = progress.steps
    if steps and not any(map(counts, steps)):
        return progress.endings[0][0] == steps[-1].line if len(progress.endings) == 1 else False
    reached = {mark.number("step") for mark in progress.last_steps.values()} - {None}
    one_file = len({mark.line.file for mark in progress.last_steps.values()}) == 1
    apart = len(reached) > 1 or 1 < len(progress.last_steps) < ranks.size
    return one_file and apart and steps[-1].number("step") in (0, 1)


def _ctrl_c(process: Process, log: Log) -> bool:
    return bool(process.dump.error and log.means("ctrl-c", process.dump.error.text))


def _at_work(
    stopped: list[Process], silence: Silence | None, progress: Progress, tree: ProcessTree
) -> bool:
    """Whether a bar was advancing, and Ctrl-C found every process where healthy steps pass."""
    moving = any((step.number("bar") or 0) >= MOVING_BAR for step in progress.steps[-1:])
    if not moving or progress.phase != "training" or (silence and not silence.brief):
        return False
    leaders = [process.main for process in stopped if process.role in ("rank", "main")]
    # Ranks that hang in NCCL print no traceback, so a launcher's alone shows nothing.
    ordinary = bool(leaders) and all(
        main.in_step or main.activity.has("waits-for-loader") or main.activity.generic
        for main in leaders
    )
    resting = any(p.main.activity.at_rest and not p.idle for p in stopped if p in tree.live)
    return ordinary and not resting and all(process.dump.error for process in tree.processes)


def _finish(log: Log, ranks: RankMap, progress: Progress) -> list[Line]:
    """The lines that show the run to have finished."""
    step = progress.steps[-1] if progress.steps else None
    stepped = any(map(counts, progress.steps))
    closing = log.printed("finish")
    exited = {mark.fields.get("pid") for mark in closing}
    if None not in exited and len(exited) < ranks.stated_size and not ranks.many_nodes:
        closing = []  # some ranks have ended, and the others have not
    if closing and step and step.line.file == closing[-1].line.file:
        carried_on = [m for m in log.marks("step")[-5:] if m.position > closing[-1].position]
        if len(carried_on) == 5 and not at_total(step):
            closing = []
    lines = [mark.line for mark in closing[-1:]]
    for ending in progress.endings:
        # "Done" ends many start-up steps too, so before training only the very last line counts.
        recent = ending[: 3 if stepped else 1]
        lines += [line for line in recent if log.means("closing-word", line.text)]
    if step and _last_of_all(log, step):
        lines.append(step.line)
    closed = {line.file for line in lines}
    cut = any(_cut_short(log, ending) for ending in progress.endings if ending[0].file in closed)
    failed = any(not step or mark.position > step.position for mark in log.printed("run-failed"))
    return [] if cut or failed else lines


def _cut_short(log: Log, ending: list[Line]) -> bool:
    """Whether the log ends in the middle of some work that began after its training."""
    fields = log.fields("unfinished", ending[0].text)
    if fields is None:
        return False
    return "bar" not in fields or float(fields["bar"]) < NEARLY_ALL * float(fields["total"])


def _last_of_all(log: Log, step: Mark) -> bool:
    """Whether this is the last step of the last epoch."""
    epochs = log.marks("epoch-count")[-1:] or log.marks("epoch-limit")[-1:]
    if not epochs:
        return at_total(step) and "epoch" not in step.fields and "bar" not in step.fields
    epoch = epochs[0].number("epoch") or step.number("epoch") or 0
    done, total = step.number("step") or step.number("bar") or 0, step.number("total") or 0
    # Steps are logged at intervals, so the last one printed falls a little short.
    return epoch >= (epochs[0].number("total") or 1) > 1 and done >= NEARLY_ALL * total

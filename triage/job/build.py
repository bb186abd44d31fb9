"""Observe each source, merge the records and analyse them: from `Inputs` to one `Job`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from triage.job.analyse.ending import ending_findings, find_ending
from triage.job.analyse.graph import States, Waits, follow_waits
from triage.job.analyse.motion import motion
from triage.job.analyse.process_facts import find_blockers, measured_findings, stack_findings
from triage.job.analyse.progress import find_progress, progress_findings
from triage.job.analyse.wait_facts import graph_findings, operation_findings, signs_of_life
from triage.job.facts import Facts, Finding, shown, stated
from triage.job.frames import FrameReader
from triage.job.log import Log
from triage.job.model import Job
from triage.job.observe.failures import (
    Failures,
    failure_findings,
    find_failures,
    observe_failures,
    read_tracebacks,
)
from triage.job.observe.ras import observe_ras
from triage.job.observe.stacks import observe_capture, observe_stacks
from triage.job.observe.state import Observation, merge
from triage.job.observe.traces import observe_traces
from triage.job.observe.watchdog import (
    first_timeouts,
    may_name_absentee,
    observe_log,
    silent_nodes,
    silent_ranks,
)
from triage.job.processes import ProcessTree
from triage.job.prose import Attempts, Prose
from triage.job.rank_map import RankMap
from triage.job.roles import find_processes
from triage.knowledge.base import KnowledgeBase
from triage.knowledge.facts import Fact
from triage.read.model import Inputs


def build_job(inputs: Inputs, base: KnowledgeBase, tried: Iterable[str] = ()) -> Job:
    """`tried` are the ids of fixes that the user says did not help."""
    log = Log(inputs.documents, base.vocabulary, (m.at for m in inputs.measurements))
    prose = Prose(log, base.vocabulary)
    ranks = RankMap(log, inputs)
    reader = FrameReader(base.vocabulary)
    written = [*ranks.findings(), *log.findings(), *prose.findings()]
    so_far = Facts(written)

    processes = find_processes(inputs, log, ranks, reader, so_far.holds(Fact.DISTRIBUTED))
    tree = ProcessTree(read_tracebacks(processes, log, ranks), inputs.processes)
    failures = find_failures(tree.processes, log, ranks)
    timeouts = first_timeouts(log, ranks)
    failed = bool(failures or timeouts)
    observations = (
        observe_stacks(tree),
        observe_failures(failures, ranks, _others_went_on(log, failures, so_far)),
        observe_traces(inputs.traces, log, reader, failed),
        observe_log(log, ranks, timeouts),
        observe_ras(log.in_order(inputs.ras_reports), ranks),
        observe_capture(inputs, ranks, tree),
    )
    states = merge(observations)

    progress = find_progress(log, ranks, inputs)
    ending = find_ending(log, ranks, progress, failures, tree)
    moves = motion(tree, observations, failed, progress.phase == "training")
    everyone_seen = (
        failed or inputs.processes or any(p.dump.pid for p in tree.with_role("launcher"))
    )
    lone_absentee = bool(everyone_seen) and may_name_absentee(log, ranks, states)
    unheard = silent_nodes(log, ranks, failures.complaints.keys())
    most_absent = max(lone_absentee, len(unheard))
    waits = _waits(observations, states, ranks, most_absent) if moves == "stuck" else Waits()
    blockers = [] if moves == "moving" else find_blockers(tree, waits)
    silent = tuple(r for r in silent_ranks(log, ranks, timeouts) if r not in failures.aborted)

    def findings() -> Iterator[Finding]:
        yield from measured_findings(inputs, tree)
        yield from written
        yield from progress_findings(progress, log, ranks)
        yield from ending_findings(ending, log, ranks, progress)
        yield from failure_findings(failures, ranks)
        yield from operation_findings(timeouts, states if moves == "stuck" else {})
        yield from graph_findings(waits, ranks.size)
        yield from signs_of_life(waits, failures, progress.endings, ranks)
        yield from stack_findings(tree, waits, blockers, moves, ranks)
        yield shown(Fact.RANKS_SILENT, [wait.line for wait in timeouts.values()][: bool(silent)])
        yield shown(Fact.NODE_SILENT, list(failures.complaints.values())[-1:] if unheard else ())
        yield stated(Fact.TIMED_OUT, None if log.clipped else False)

    dumped = len(tree.ranks) > 1 or any(p.dump.pid for p in tree.processes)
    return Job(
        log,
        prose,
        _with_trials(prose.attempts(base.fixes.values(), log, tried), inputs, base),
        ranks,
        tree,
        failures,
        timeouts,
        silent,
        states,
        progress,
        ending,
        moves,
        waits,
        blockers,
        bool(dumped or inputs.traces or inputs.ras_reports or any(s.process for s in waits.odd)),
        _variables(inputs, log),
        Facts(findings()),
    )


def _waits(
    observations: Sequence[Observation], states: States, ranks: RankMap, most_absent: int
) -> Waits:
    members = {group: listed for each in observations for group, listed in each.members.items()}
    most_absent = max(most_absent, *(each.most_absent for each in observations))
    return follow_waits(states, members, ranks.size, most_absent)


def _others_went_on(log: Log, failures: Failures, facts: Facts) -> bool:
    """People paste one rank's traceback of an error that every rank raised."""
    killed = any(failure.kind == "signal" for failure in failures.own)
    said = facts.holds(Fact.SAYS_STUCK) or facts.holds(Fact.TOLD_TO_STOP)
    return log.has_files or bool(failures.complaints) or killed or said


def _with_trials(said: Attempts, inputs: Inputs, base: KnowledgeBase) -> Attempts:
    """A trial's outcome replaces what anybody says of that fix."""
    worked, failed = (
        {m.value: m.at for m in inputs.measurements if m.kind == kind and m.value in base.fixes}
        for kind in ("fix-worked", "fix-failed")
    )
    return Attempts(
        {fix: line for fix, line in (said.tried | failed).items() if fix not in worked},
        {fix: line for fix, line in said.helped.items() if fix not in failed} | worked,
    )


def _variables(inputs: Inputs, log: Log) -> dict[str, str]:
    pairs = [m.value.partition("=")[::2] for m in inputs.measurements if m.kind == "variable"]
    pairs += [(m.fields["name"], m.fields["value"]) for m in log.marks("nccl-variable")[:200]]
    return dict(reversed(pairs))

"""What to collect next."""

from __future__ import annotations

from collections.abc import Iterable

from triage.job.model import Job
from triage.knowledge.facts import Fact
from triage.report import Check, Remedy

CAPTURE = (
    "Stacks from every rank usually decide: run `triage capture` while it hangs, or start the job"
    " with `triage run -- COMMAND`."
)
SECOND_DUMP = (
    "These dumps cannot tell stuck from slow. Dump every process again some seconds later and pass"
    " both sets, or run `triage capture`, which does that."
)
FULLER_DUMP = "`triage capture` shows more than a plain dump: source lines and native frames."
WORKERS = (
    "The DataLoader's workers were not dumped, and the answer is in them: run `triage capture`,"
    " or `py-spy dump --subprocesses --pid PID`."
)


def next_steps(
    job: Job, check: Check | None, at_hand: Iterable[tuple[Remedy, str]], sure: bool
) -> tuple[str, ...]:
    """`at_hand` are checks that fetch evidence without another run."""
    steps = [f"{check.title}: `triage explain {check.id}`."] if check else []
    for fix, versions in at_hand:
        step = f"{fix.title}: `{fix.command}`. {versions}".strip()
        steps = [step, *steps[1:]] if check and check.id == fix.id else [*steps, step]
    if job.facts.holds(Fact.CAPTURED):
        return tuple(steps)
    loading = any(process.main.activity.has("waits-for-loader") for process in job.blockers)
    if loading and not job.tree.with_role("worker", "child"):
        steps.append(WORKERS)
    elif job.motion == "unclear" and job.tree.processes:
        steps.append(SECOND_DUMP)
    elif not sure:
        steps.append(FULLER_DUMP if job.facts.holds(Fact.DUMPED) else CAPTURE)
    return tuple(steps)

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
PICTURES = "Pictures cannot be read: paste the text that they show, above all the log's last lines."
AFTER_CTRL_C = (
    "If its bar had stopped before that, run `triage capture` while it stands still, or start the"
    " job with `triage run -- COMMAND`."
)
UNDER_RUN = "start the job with `triage run -- COMMAND`, which needs no privileges."
FOR_STACKS = {
    "denied": "To get stacks, capture again with sudo, or in a container that has"
    f" `--cap-add SYS_PTRACE`. Or {UNDER_RUN}",
    "py-spy-missing": f"To get stacks, run `pip install py-spy` and capture again. Or {UNDER_RUN}",
    "psutil-missing": "To get stacks, install `hang-triage[capture]` where the job runs.",
    "no-python": "For a native stack, run `gdb -p PID -batch -ex 'thread apply all bt'`.",
    "no-node": "To get stacks, run `triage capture` on each of the job's nodes.",
}


def missing_evidence(job: Job) -> tuple[str, ...]:
    """How to get what the input should have held. This applies whatever the verdict."""
    if job.lacks_stacks:
        return (FOR_STACKS.get(job.facts.value(Fact.NO_STACKS), f"To get stacks, {UNDER_RUN}"),)
    if job.ending.at_work and not job.facts.holds(Fact.SAYS_STUCK):
        return (AFTER_CTRL_C,)
    pictured = any(document.has_pictures for document in job.log.documents)
    return (PICTURES,) if pictured and not job.log.has_files else ()


def next_steps(
    job: Job, check: Check | None, at_hand: Iterable[tuple[Remedy, str]], sure: bool
) -> tuple[str, ...]:
    """`at_hand` are checks that fetch evidence without another run."""
    steps = [f"{check.title}: `triage explain {check.id}`."] if check else []
    for fix, versions in at_hand:
        step = f"{fix.title}: `{fix.command}`. {versions}".strip()
        steps = [step, *steps[1:]] if check and check.id == fix.id else [*steps, step]
    steps += [] if sure else missing_evidence(job)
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

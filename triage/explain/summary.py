"""The report's first sentences."""

from __future__ import annotations

from triage.explain.ending import crashed, ended_from_outside
from triage.explain.ranks import doing, location, operation_words, sentence
from triage.explain.waits import positions, who_waits
from triage.job.model import Job
from triage.knowledge.facts import Fact
from triage.reason.trouble import SAID

WHERE = {
    "startup": "during start-up, with no step logged",
    "checkpoint-load": "after loading a checkpoint",
    "epoch-start": "at the start of an epoch",
    "training": "during training",
    "epoch-end": "at the end of an epoch",
    "validation": "during evaluation",
    "saving": "around saving a checkpoint",
    "serving": "while serving requests",
}
SAID_WHERE = {
    "said-at-exit": "after its work is done",
    "said-in-saving": WHERE["saving"],
    "said-at-epoch-end": "between two epochs",
    "said-in-evaluation": WHERE["validation"],
    "said-mid-run": "after running for a while",
    "said-before-first-step": "before its first step",
    "said-at-startup": "during start-up",
}
WHY_NO_STACKS = {
    "denied": "ptrace was denied",
    "py-spy-missing": "py-spy is missing",
    "psutil-missing": "psutil is missing",
    "no-python": "no process of the job runs Python",
    "no-node": "no node was captured",
}


def summary(job: Job, lead: str | None) -> str:
    """`lead` is the title of the weightiest symptom, where one is firm."""
    if named := who_waits(job):
        return named
    if job.motion == "moving":
        return all_clear(job)
    said = _timeouts(job) or _by_ending(job, lead) or _by_stacks(job, lead)
    if job.lacks_stacks:
        known = said or (_by_place(job, lead) if lead or _where(job) else "")
        return f"{_no_stacks(job)} {known}".strip()
    return said or _by_place(job, lead)


def all_clear(job: Job) -> str:
    ending = job.ending
    if job.motion == "moving":
        return "The job is moving: it is at work, not waiting."
    if ending.failure:
        return f"No sign of a hang. {crashed(job, ending.failure)}"
    if ending.at_work:
        return "No sign of a hang. The job was interrupted with Ctrl-C in the middle of its steps."
    if job.facts.holds(Fact.FINISHED):
        return "The run finished. Nothing here points to a hang."
    return "Nothing here points to a stuck or killed job."


def _no_stacks(job: Job) -> str:
    why = WHY_NO_STACKS.get(job.facts.value(Fact.NO_STACKS))
    return f"No stack could be read, since {why}." if why else "No stack could be read."


def _where(job: Job) -> str:
    """Many collectives without a logged step mean that the steps were logged elsewhere."""
    phase = job.facts.value(Fact.PHASE)
    early = phase in ("startup", "checkpoint-load")
    late = job.facts.holds(Fact.TIMEOUT_AFTER_MANY_COLLECTIVES) or job.facts.holds(Fact.STEPPED)
    return "" if early and late else WHERE.get(phase, "")


def _timeouts(job: Job) -> str:
    reported = {rank for rank in job.timeouts if rank is not None}
    if not reported:
        return ""
    operations = {operation_words(wait) for wait in job.timeouts.values() if wait.name}
    inside = f"in {operations.pop()}" if len(operations) == 1 else ""
    text = sentence(reported, " ".join(filter(None, ("timed out", inside, _where(job)))))
    return f"{text} {sentence(job.silent, 'did not report')}" if job.silent else text


def _by_ending(job: Job, lead: str | None) -> str:
    """Empty where live stacks, or the word that it hangs, say more than its end does."""
    ending = job.ending
    if any(process.dump.error is None for process in job.tree.live):
        return ""
    said = job.facts.holds(Fact.SAYS_STUCK)
    if ending.agent and not (said and ending.kind == "ended"):
        return ended_from_outside(job, _where(job))
    if ending.failure and (job.log.has_files or not said):
        return crashed(job, ending.failure, lead)
    if ending.kind == "timed-out" and not lead:
        return " ".join(filter(None, ("A wait for other ranks timed out", _where(job)))) + "."
    return ""


def _by_stacks(job: Job, lead: str | None) -> str:
    dumped = [(state, p) for state in job.states.values() if (p := state.process) and not p.raised]
    if dumped[1:] and not (lead and dumped[0][1].dump.error):
        interrupted = job.ending.kind == "interrupted" and dumped[0][1].dump.error
        start = "The job was interrupted. " if interrupted else ""
        return start + positions([state for state, _ in dumped])
    waiting = [p for p in job.blockers if not p.raised and p.role != "worker"]
    if not waiting or not job.facts.holds(Fact.PROCESS_BLOCKED):
        return ""
    # A child's Ctrl-C traceback comes before its parent's.
    first = min(reversed(waiting), key=lambda process: process.role == "child")
    who = "A child process" if first.role == "child" else "The job"
    at = f", at {location(first.main.shown)}" if first.main.shown else ""
    interrupted = job.ending.kind == "interrupted" and first.dump.error
    verb = "was interrupted while" if interrupted else "is"
    return f"{who} {verb} {doing(first)}{at}."


def _by_place(job: Job, lead: str | None) -> str:
    facts, where = job.facts, _where(job)
    if lead:
        return f"{lead.rstrip('.')}."
    if job.ending.kind == "interrupted" and not job.prose.sentences:
        return " ".join(filter(None, ("The job was interrupted with Ctrl-C", where))) + "."
    if job.ending.kind == "crashed" and not job.prose.sentences:
        return "The job failed, and its output does not show the first error."
    if facts.holds(Fact.FINISHED):
        return "The job stops after its work has finished."
    if not job.prose.sentences:
        return " ".join(filter(None, ("The output ends", where))) + ", and does not say why."
    where = next((words for fact, words in SAID_WHERE.items() if facts.named(fact)), where)
    verb = "is said to stop" if any(map(facts.holds, SAID)) else "seems to stop"
    return f"The job {verb} {where}".rstrip() + "."

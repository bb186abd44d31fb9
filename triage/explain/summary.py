"""The report's first sentences."""

from __future__ import annotations

from triage.explain.quote import tidy
from triage.explain.ranks import doing, location, operation_words, sentence
from triage.explain.waits import positions, who_waits
from triage.job.model import Job
from triage.knowledge.facts import Fact

WHERE = {
    "startup": "during start-up, before the first step",
    "checkpoint-load": "after loading a checkpoint",
    "epoch-start": "at the start of an epoch",
    "training": "during training",
    "epoch-end": "at the end of an epoch",
    "validation": "during evaluation",
    "saving": "around saving a checkpoint",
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


def summary(job: Job, lead: str | None) -> str:
    """`lead` is the title of the weightiest symptom, where one is firm."""
    facts = job.facts
    where = WHERE.get(facts.value(Fact.PHASE), "")
    if named := who_waits(job):
        return named
    if job.motion == "moving":
        return all_clear(job)
    if reported := {rank for rank in job.timeouts if rank is not None}:
        operations = {operation_words(wait) for wait in job.timeouts.values() if wait.name}
        inside = f"in {operations.pop()}" if len(operations) == 1 else ""
        text = sentence(reported, " ".join(filter(None, ("timed out", inside, where))))
        return f"{text} {sentence(job.silent, 'did not report')}" if job.silent else text
    dumped = [(state, p) for state in job.states.values() if (p := state.process) and not p.raised]
    if dumped[1:] and not (lead and dumped[0][1].dump.error):
        return positions([state for state, _ in dumped])
    waiting = [p for p in job.blockers if not p.raised and p.role != "worker"]
    if waiting and facts.holds(Fact.PROCESS_BLOCKED):
        # A child's Ctrl-C traceback comes before its parent's.
        first = min(reversed(waiting), key=lambda process: process.role == "child")
        who = "A child process" if first.role == "child" else "The job"
        at = f", at {location(first.main.shown)}" if first.main.shown else ""
        return f"{who} is {doing(first)}{at}."
    if lead:
        return f"{lead.rstrip('.')}."
    if facts.holds(Fact.FINISHED):
        return "The job stops after its work has finished."
    if where and not job.prose.sentences:
        return f"The output ends {where}, and does not say why."
    where = next((words for fact, words in SAID_WHERE.items() if facts.named(fact)), where)
    if where:
        return f"The job stops {where}."
    return "Something stops the job, and the evidence does not show where."


def all_clear(job: Job) -> str:
    if job.motion == "moving":
        return "The job is moving: it is at work, not waiting."
    raised = next((process.raised for process in job.tree.processes if process.raised), None)
    if raised and not job.facts.holds(Fact.FINISHED):
        return f"No sign of a hang. The job ended with an ordinary error: {tidy(raised.text)}"
    if job.facts.holds(Fact.FINISHED):
        return "The run finished. Nothing here points to a hang."
    return "Nothing here points to a stuck or killed job."

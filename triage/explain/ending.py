"""Put how the run ended into a sentence or two."""

from __future__ import annotations

from triage.explain.quote import tidy
from triage.job.analyse.ending import Agent
from triage.job.model import Job
from triage.job.observe.state import Failure

LONGEST_ERROR = 160
ENDED: dict[Agent | None, str] = {
    "time-limit": "reached its time limit",
    "preemption": "was preempted",
    "cancellation": "was cancelled",
    "outside-signal": "was ended by a signal from outside",
}


def ended_from_outside(job: Job, where: str) -> str:
    """`where` says at what stage the output stops, and may be empty."""
    ending = job.ending
    ended = ENDED[ending.agent]
    if ending.failure:
        return f"A process {_failed(ending.failure)} The job did not exit, and later {ended}."
    if ending.kind == "ended-working":
        return f"The job {ended} while it was still working."
    if ending.kind == "ended":
        return f"The job {ended}." + (f" Its output stops {where}." if where else "")
    if ending.silence and ending.silence.long:
        stopped = " ".join(filter(None, ("The output stopped", where)))
        return f"{stopped}, {duration(ending.silence.seconds)} before the job {ended}."
    return f"The job stalled at a first step, and later {ended}."


def crashed(job: Job, failure: Failure, lead: str | None = None) -> str:
    """`lead` is the title of a symptom, which says more than an exception's own words."""
    count = job.failures.alike
    who = "The job" if failure.rank is None else f"Rank {failure.rank}"
    if count == job.rank_map.stated_size > 0:
        who = "Both ranks" if count == 2 else f"All {count} ranks"
    elif count:
        who = f"{count} ranks"
    if lead and failure.name:
        verb = "was killed by" if failure.kind == "signal" else "crashed with"
        return f"{who} {verb} {tidy(failure.name)}. {lead.rstrip('.')}."
    return f"{who} {_failed(failure)}"


def duration(seconds: int) -> str:
    units = (("days", 86400), ("hours", 3600), ("minutes", 60))
    name, size = next((unit for unit in units if seconds >= 2 * unit[1]), ("seconds", 1))
    return f"{round(seconds / size)} {name}"


def _failed(failure: Failure) -> str:
    if failure.kind == "signal":
        return f"was killed by {failure.name}."
    text = tidy(failure.line.text).rstrip(":")
    if len(text) > LONGEST_ERROR:
        text = text[:LONGEST_ERROR].rsplit(" ", 1)[0] + "..."
    return f"crashed with {text}{'' if text.endswith(('.', '?', '!')) else '.'}"

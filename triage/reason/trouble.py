"""Whether anything is wrong at all."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

from triage.job.model import Job
from triage.knowledge.facts import Fact
from triage.knowledge.terms import TROUBLE

SAID = (Fact.SAYS_STUCK, Fact.SAYS_KILLED, Fact.SAYS_TIMEOUT)
SUSPICION = 0.5  # in log-odds: enough to rank causes, never enough to diagnose
TROUBLED_WORDS = 0.3


class Signs(NamedTuple):
    """What the symptoms say about trouble, whatever its cause."""

    proved: bool  # the output has a symptom that occurs only when a job is in trouble
    firm: bool  # some symptom, shown or described, points firmly to a cause


def description_features(job: Job, signs: Signs, words: Mapping[str, float]) -> dict[str, float]:
    said = [line for fact in SAID for line in job.facts.evidence(fact)]
    opening = job.prose.sentences[0]
    flags = {"bias": True, "said": bool(said), "said-in-title": opening in said, **signs._asdict()}
    # Only in a title: the steps to reproduce a hang are imperatives too.
    asked = job.facts.evidence(Fact.ASKS_FOR_A_CHANGE)
    flags["asks-for-a-change"] = opening in asked and not signs.proved
    scores = {"words": words.get(TROUBLE, 0.0), "cause-words": _best_cause(words)}
    return scores | {name: float(flag) for name, flag in flags.items()}


def trouble_odds(
    job: Job, signs: Signs, words: Mapping[str, float], weights: Mapping[str, float]
) -> float:
    """The log-odds that the job is stuck or was killed, by its output or else by the account."""
    if (job.log.has_files or not job.prose.sentences) and _shown_trouble(job, signs):
        return math.inf
    if not job.prose.sentences:
        return SUSPICION if _reads_like_trouble(job, words) else -math.inf
    if job.suspects or job.facts.holds(Fact.TIMED_OUT):
        return math.inf
    features = description_features(job, signs, words)
    odds = sum(weights[name] * value for name, value in features.items())
    return max(odds, SUSPICION) if _insists(job) and not features["asks-for-a-change"] else odds


def _insists(job: Job) -> bool:
    """Whether the reporter plainly says that it is stuck, or says so over a picture of it."""
    said = any(map(job.facts.holds, SAID))
    pictured = any(document.has_pictures for document in job.log.documents)
    return said and (pictured or job.facts.holds(Fact.PLAINLY_STUCK))


def _best_cause(words: Mapping[str, float]) -> float:
    return max((score for name, score in words.items() if name != TROUBLE), default=0.0)


def _shown_trouble(job: Job, signs: Signs) -> bool:
    """From machine output alone."""
    facts, ending = job.facts, job.ending
    if facts.holds(Fact.FINISHED):
        return _stuck_after_finishing(job)
    if job.motion == "moving" or ending.at_work:
        return False
    if _ordinary_crash(job):
        return signs.proved or (signs.firm and facts.holds(Fact.RUN_END))
    if (
        signs.proved
        or job.lacks_stacks
        or ending.kind != "stops"
        or job.waits.outcome != "unknown"
        or any(state.waits for state in job.states.values())
        or job.failures.interrupted
    ):
        return True
    # Nothing failed and nothing finished: the log simply stops.
    return bool(job.blockers or job.tree.ranks) or (
        bool(job.progress.endings) and (facts.holds(Fact.PHASE) or facts.holds(Fact.DISTRIBUTED))
    )


def _ordinary_crash(job: Job) -> bool:
    """An exception that left nobody waiting and explains itself."""
    ending = job.ending
    raised = ending.kind == "crashed" and ending.failure and ending.failure.kind == "exception"
    waited = job.failures.complaints or job.waits.outcome != "unknown"
    alive = any(process.dump.error is None for process in job.tree.live)
    return bool(raised) and not (waited or alive or job.facts.holds(Fact.RANK_RAISED))


def _reads_like_trouble(job: Job, words: Mapping[str, float]) -> bool:
    """Unknown output that just stops, and resembles others' hangs."""
    if job.ending.kind != "stops" or job.motion == "moving":
        return False
    score = words.get(TROUBLE, 0.0)
    return score > TROUBLED_WORDS and score + _best_cause(words) > 1


def _stuck_after_finishing(job: Job) -> bool:
    """Errors during a teardown are noise, but a live process or a failed exit is not."""
    facts = job.facts
    if job.motion != "moving" and any(
        p.dump.error is None and p.dump.pid for p in job.blockers + job.tree.ranks
    ):
        return True
    return job.failures.interrupted or any(
        map(facts.holds, (Fact.TIMED_OUT, Fact.RUN_END, Fact.RANK_RAISED, Fact.PROCESS_BLOCKED))
    )

"""Measure the answers on a set of cases. Only totals leave this module, never a case."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from triage.evaluation.predictions import Answer
from triage.knowledge.entries import Cause

MEASURES = {
    "first": "right cause first",
    "top3": "in the top three",
    "sure": "diagnosed",
    "sure_right": "diagnoses that are right",
    "noticed": "troubles noticed",
    "quiet": "unrelated: nothing found",
    "no_alarm": "healthy: not diagnosed",
    "ranks": "exactly the culprit ranks",
    "no_blame": "no innocent rank named",
}
BANDS = (0.0, 0.3, 0.5, 0.7, 0.85, 1.0)


class Share(NamedTuple):
    held: int
    out_of: int

    @property
    def value(self) -> float:
        return self.held / self.out_of

    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        z, n, p = 1.96, self.out_of, self.value
        spread = z * math.sqrt(p * (1 - p) / n + z * z / (4 * n * n))
        centre, scale = p + z * z / (2 * n), 1 + z * z / n
        return max(0.0, (centre - spread) / scale), (centre + spread) / scale

    def __str__(self) -> str:
        low, high = self.interval()
        return f"{self.held:>4}/{self.out_of:<4} {self.value:>4.0%} ({low:.0%}-{high:.0%})"


def measure(answers: list[Answer]) -> dict[str, Share]:
    marks: dict[str, list[bool]] = defaultdict(list)
    for found in answers:
        for name, held in judge(found).items():
            marks[name].append(held)
    return {name: Share(sum(marks[name]), len(marks[name])) for name in MEASURES if name in marks}


def judge(found: Answer) -> dict[str, bool]:
    """Each measure that applies to this case, and whether it holds."""
    trial, labels = found.trial, found.trial.case.labels
    trouble, diagnosed = bool(found.ranked), found.judgement.verdict == "diagnosed"
    suspects = trial.weighing.job.suspects if trouble else frozenset()
    marks: dict[str, bool] = {}
    if trial.case.causes:
        marks |= {"first": found.right(), "top3": found.right(3), "sure": diagnosed}
    if diagnosed and trial.case.causes is not None:
        marks["sure_right"] = found.right()
    if trial.case.causes == []:
        marks |= {"no_alarm": not diagnosed, "no_blame": not suspects}
        if not labels.get("still_running"):
            marks["quiet"] = not trouble
    else:
        marks["noticed"] = trouble
    if culprits := set(labels.get("culprit_ranks", ())):
        marks |= {"ranks": suspects == culprits, "no_blame": suspects <= culprits}
    return marks


def table(answers: list[Answer], causes: Mapping[str, Cause]) -> Iterator[str]:
    for name, share in measure(answers).items():
        yield f"  {MEASURES[name]:<27}{share}"
    parts: dict[str, list[Answer]] = defaultdict(list)
    for found in answers:
        for name in (found.trial.case.causes or ())[:1]:
            parts[f"family {causes[name].family}"].append(found)
            decidable = found.trial.case.labels.get("decidable", True)
            parts[f"input {'decidable' if decidable else 'not decidable'}"].append(found)
            parts[f"label {found.trial.case.labels.get('basis', 'confirmed')}"].append(found)
    yield f"  {'':<27}{MEASURES['first']:<27}{MEASURES['top3']}"
    for name, part in sorted(parts.items()):
        shares = measure(part)
        yield f"  {name:<27}{shares['first']!s:<27}{shares['top3']}"
    yield f"  {'stated probability':<27}first cause right"
    judged = [found for found in answers if found.ranked and found.trial.case.causes is not None]
    for low, high in pairwise(BANDS):
        if band := [found for found in judged if low < found.probability <= high]:
            mean = sum(found.probability for found in band) / len(band)
            right = Share(sum(found.right() for found in band), len(band))
            yield f"  {f'{low:.0%}-{high:.0%}, mean {mean:.0%}':<27}{right}"

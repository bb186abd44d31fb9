"""Measure the predictions on a set of cases. Only totals leave this module, never a case."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from triage.evaluation.predictions import Prediction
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


def measure(predictions: list[Prediction]) -> dict[str, Share]:
    marks: dict[str, list[bool]] = defaultdict(list)
    for found in predictions:
        for name, held in judge(found).items():
            marks[name].append(held)
    return {name: Share(sum(marks[name]), len(marks[name])) for name in MEASURES if name in marks}


def judge(found: Prediction) -> dict[str, bool]:
    """Each measure that applies to this case, and whether it holds."""
    scored, labels = found.scored, found.scored.case.labels
    trouble, diagnosed = bool(found.ranked), found.judgement.verdict == "diagnosed"
    suspects = scored.evidence.job.suspects if trouble else frozenset()
    marks: dict[str, bool] = {}
    if scored.case.causes and not labels.get("rank_only"):
        marks |= {"first": found.right(), "top3": found.right(3), "sure": diagnosed}
    if diagnosed and scored.case.causes is not None:
        marks["sure_right"] = found.right()
    if scored.case.causes == []:
        marks |= {"no_alarm": not diagnosed, "no_blame": not suspects}
        if not labels.get("still_running"):
            marks["quiet"] = not trouble
    else:
        marks["noticed"] = trouble
    if labels.get("no_culprit"):
        marks["no_blame"] = not suspects
    if culprits := set(labels.get("culprit_ranks", ())):
        marks |= {"ranks": suspects == culprits, "no_blame": suspects <= culprits}
    return marks


def table(predictions: list[Prediction], causes: Mapping[str, Cause]) -> Iterator[str]:
    for name, share in measure(predictions).items():
        yield f"  {MEASURES[name]:<27}{share}"
    parts: dict[str, list[Prediction]] = defaultdict(list)
    for found in predictions:
        for name in (found.scored.case.causes or ())[:1]:
            parts[f"family {causes[name].family}"].append(found)
            decidable = found.scored.case.labels.get("decidable", True)
            parts[f"input {'decidable' if decidable else 'not decidable'}"].append(found)
            parts[f"label {found.scored.case.labels.get('basis', 'confirmed')}"].append(found)
    yield f"  {'':<27}{MEASURES['first']:<27}{MEASURES['top3']}"
    for name, part in sorted(parts.items()):
        if "first" in (shares := measure(part)):
            yield f"  {name:<27}{shares['first']!s:<27}{shares['top3']}"
    yield f"  {'stated probability':<27}first cause right"
    judged = [
        found for found in predictions if found.ranked and found.scored.case.causes is not None
    ]
    for low, high in pairwise(BANDS):
        if band := [found for found in judged if low < found.probability <= high]:
            mean = sum(found.probability for found in band) / len(band)
            right = Share(sum(found.right() for found in band), len(band))
            yield f"  {f'{low:.0%}-{high:.0%}, mean {mean:.0%}':<27}{right}"

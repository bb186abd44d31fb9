"""How entries relate to each other, in the order that pages show them."""

from __future__ import annotations

from collections.abc import Iterable

from triage.api import diagnose
from triage.knowledge.base import KnowledgeBase
from triage.knowledge.entries import (
    KINDS,
    PRIORS,
    WEIGHTS,
    Case,
    Cause,
    Fix,
    Result,
    Symptom,
)
from triage.reason.advise import by_record, remedy
from triage.report import Remedy
from triage.site.checks import Separation, separating_checks

AGAINST = ("against", "rules-out")


class Catalogue:
    def __init__(self, base: KnowledgeBase) -> None:
        self.base = base
        self.addresses = {
            name: f"{folder}/{name}/" for folder in KINDS.values() for name in getattr(base, folder)
        }
        self._reports: dict[str, dict[str, Case]] = {name: {} for name in base.causes}
        for case in base.cases.values():
            for name in self._reports.keys() & case.causes if case.source != "recorded" else ():
                self._reports[name].setdefault(case.source, case)
        self.causes = sorted(
            base.causes.values(),
            key=lambda cause: (PRIORS.index(cause.prior), -len(self._reports[cause.id])),
        )

    def reports(self, cause: Cause) -> list[Case]:
        """Solved reports, one for each thread."""
        return list(self._reports[cause.id].values())

    def causes_for(self, symptom: Symptom, against: bool = False) -> list[tuple[Cause, str]]:
        weighed = [(c, c.symptoms[symptom.id]) for c in self.causes if symptom.id in c.symptoms]
        weighed.sort(key=lambda pair: WEIGHTS.index(pair[1]))
        return [pair for pair in weighed if (pair[1] in AGAINST) == against]

    def ranked_for(self, symptom: Symptom, example: str) -> list[tuple[Cause, str]]:
        """Its causes as a diagnosis of `example` ranks them, and then the rest by their weight."""
        causes = self.causes_for(symptom)
        if example and causes[1:]:
            ranked = diagnose(text=example, signatures=self.base).causes
            place = {cause.id: number for number, cause in enumerate(ranked)}
            causes.sort(key=lambda pair: place.get(pair[0].id, len(place)))
        return causes

    def families(self, order: Iterable[str]) -> list[str]:
        """Those that have causes: first the ones in `order`, then any others."""
        used = [cause.family for cause in self.causes]
        return [family for family in dict.fromkeys([*order, *used]) if family in used]

    def by_family(self, symptoms: list[Symptom], order: Iterable[str]) -> dict[str, list[Symptom]]:
        """Each under the family of the cause that it points to most, if any."""
        families: dict[str, list[Symptom]] = {family: [] for family in order}
        for symptom in symptoms:
            family = next((cause.family for cause, _ in self.causes_for(symptom)), "")
            families.setdefault(family, []).append(symptom)
        return {family: members for family, members in families.items() if members}

    def symptoms_of(self, cause: Cause, weights: Iterable[str]) -> list[Symptom]:
        return [
            self.base.symptoms[name]
            for wanted in weights
            for name, weight in cause.symptoms.items()
            if weight == wanted and name in self.base.symptoms
        ]

    def fixes_of(self, cause: Cause) -> list[Fix]:
        return by_record(cause, self.base)

    def causes_helped_by(self, fix: Fix) -> list[Cause]:
        return [cause for cause in self.causes if fix.id in cause.fixes]

    def named(self, ids: Iterable[str]) -> list[Cause]:
        return [self.base.causes[name] for name in ids if name in self.base.causes]

    def remedy(self, fix: Fix, cause: Cause | None = None) -> Remedy:
        return remedy(fix, self.base, fix.command, cause)

    def threads(self, fix: Fix) -> list[Result]:
        """The reports behind a fix's counts, the most telling first."""
        counted = [result for result in self.base.results(fix.id) if result.worked or result.failed]
        return sorted(counted, key=lambda result: -result.worked - result.failed)

    def stopping_at(self, stop: str) -> list[Cause]:
        """Common causes first, and among them those that stop in few other places."""
        causes = [cause for cause in self.causes if stop in cause.stops]
        return sorted(causes, key=lambda c: (PRIORS.index(c.prior), len(c.stops)))

    def checks_among(self, causes: list[Cause], most: int) -> list[Separation]:
        return separating_checks(causes, self.base.fixes.values(), most)

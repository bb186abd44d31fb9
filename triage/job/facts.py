"""The facts found about one job, each with the lines that show it."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from triage.job.grouping import grouped
from triage.knowledge.facts import Fact
from triage.read.model import Line

MOST_EVIDENCE = 3


class Finding(NamedTuple):
    """One source's word on one fact: true, false, or None for nothing to say."""

    name: str
    holds: bool | None = True
    evidence: tuple[Line, ...] = ()
    value: str = ""

    @property
    def said(self) -> bool:
        """Whether it rests only on what a person wrote."""
        return bool(self.evidence) and all(line.prose for line in self.evidence)


def shown(fact: Fact, lines: Iterable[Line], value: str | int = "") -> Finding:
    """A finding that the fact holds if there are any lines, and is otherwise unknown."""
    evidence = tuple(islice(lines, MOST_EVIDENCE))
    return Finding(fact, True if evidence else None, evidence, str(value))


def stated(fact: Fact, holds: bool | None, value: str | int = "") -> Finding:
    """A finding that has no line to quote."""
    return Finding(fact, holds, (), str(value))


class Facts:
    """Findings by name. A fact holds if any finding says so, and is unknown if there is none."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self._by_name = grouped((f for f in findings if f.holds is not None), lambda f: f.name)

    def named(self, name: str) -> list[Finding]:
        """For entries, which also use the vocabulary's names."""
        return self._by_name.get(name, [])

    def holds(self, fact: Fact) -> bool:
        return any(finding.holds for finding in self.named(fact))

    def value(self, fact: Fact) -> str:
        """The first value found, or an empty string."""
        return next((finding.value for finding in self.named(fact) if finding.value), "")

    def evidence(self, fact: Fact) -> tuple[Line, ...]:
        return tuple(line for finding in self.named(fact) for line in finding.evidence)

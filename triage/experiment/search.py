"""The loop: diagnose, try the best change, and make sure of one that works."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Literal, NamedTuple, Protocol

from triage.capture.bundle import Bundle
from triage.experiment import choose
from triage.experiment.model import Change, Run, Stopped
from triage.experiment.usage import IN_FORCE
from triage.explain.report import diagnosis
from triage.job.build import build_job
from triage.knowledge.base import KnowledgeBase
from triage.knowledge.entries import Fix
from triage.read.inputs import read_inputs
from triage.read.model import Inputs
from triage.reason.match import Matcher
from triage.report import Report

# The chance that a fix's runs passed by luck: the most that is aimed for, and that is credited.
SURE, CREDIBLE = Fraction(1, 10), Fraction(1, 4)
MOST_CONTROLS = 3  # unchanged runs in a row that do not stall, before the hang counts as gone

Ending = Literal[
    "never-stalled",
    "crashed",
    "in-code",
    "fixed",
    "unrepeatable",
    "nothing-left",
    "out-of-trials",
    "out-of-time",
    "interrupted",
]


class Runner(Protocol):
    @property
    def placeholders(self) -> Mapping[str, str]: ...

    def run(self, change: Change | None) -> Run: ...


class Tally(NamedTuple):
    passes: int  # of the runs under a change
    stalls_without: int
    passes_without: int

    @property
    def luck(self) -> Fraction:
        """The chance of that many passes in a row if the change does nothing, by Laplace's rule."""
        others = self.stalls_without + self.passes_without
        chances = (
            Fraction(self.passes_without + 1 + n, others + 2 + n) for n in range(self.passes)
        )
        return Fraction(math.prod(chances))


class Search:
    """`run` fills in the results, and keeps those so far if it is stopped."""

    def __init__(
        self,
        runner: Runner,
        base: KnowledgeBase,
        most_trials: int,
        wanted: Callable[[Fix], bool] = bool,
    ) -> None:
        self.ending: Ending = "interrupted"
        self.runs: list[Run] = []
        self.other_runs: list[Run] = []  # the caller's, which count for no fix
        self.fixed: Change | None = None
        self.unconfirmed: Change | None = None  # it worked, and then the search ended
        self.untried: list[Change] = []
        self.skipped: dict[str, str] = {}
        self.evidence: Bundle | None = None
        self._runner, self._base, self._most_trials = runner, base, most_trials
        self._fixes = [fix for fix in base.fixes.values() if fix.trial and wanted(fix)]

    def run(self) -> Ending:
        try:
            self.ending = self._search()
        except Stopped as stop:
            self.ending = "fixed" if self.fixed else stop.reason
        return self.ending

    @property
    def failed(self) -> list[Change]:
        """The changes under which the same trouble came back."""
        return [run.change for run in self.runs if run.change and run.relapsed]

    def bundle(self) -> Bundle:
        """The evidence of the stall, with each trial's outcome as one more measurement."""
        bundle, fixes = Bundle(), self._base.fixes
        bundle.merge(self.evidence or Bundle())
        kinds = {c.fix: "fix-failed" for c in self.failed if fixes[c.fix].kind != "check"}
        if self.fixed:
            kinds = {f: k for f, k in kinds.items() if not self._overlaps(f, self.fixed)}
            kinds[self.fixed.fix] = "fix-worked"
        for node in bundle.nodes[:1]:
            for fix, kind in kinds.items():
                bundle.add_measurement(node["host"], {"kind": kind, "value": fix})
        return bundle

    @property
    def in_force(self) -> list[str]:
        """The fixes that the job had applied itself. Every job leaves most variables unset."""
        return [
            fix
            for fix, reason in self.skipped.items()
            if reason == IN_FORCE
            and any(Change(fix, self._base.fixes[fix].trial).variables({}).values())
        ]

    def report(self) -> Report:
        return diagnosis(self._read(self.bundle()), self._base, self.in_force)

    def tally(self, change: Change) -> Tally:
        under = [run for run in self.runs if run.change and run.change.includes(change)]
        others = [run for run in self.runs if not (run.change and run.change.includes(change))]
        passes = sum(run.worked for run in under)
        return Tally(passes, sum(run.relapsed for run in others), sum(run.worked for run in others))

    def _search(self) -> Ending:
        first = self._run(None)
        self.evidence = first.bundle
        if first.worked:
            return "never-stalled"
        if first.outcome == "failed" and self.report().verdict == "nothing-found":
            return "crashed"
        matcher = Matcher(build_job(self._read(self.bundle()), self._base))
        self.untried, self.skipped = choose.candidates(
            self._fixes, self._base, first.usage, self._runner.placeholders, matcher
        )
        while True:
            report = self.report()
            if choose.is_in_code(report, self.untried, self._base):
                return "in-code"
            fresh = [change for change in self.untried if not self._known_to_fail(change)]
            self.untried = choose.ranked(fresh, report, self._base)
            if not self.untried:
                return "nothing-left"
            if not self._trials_left:
                return "out-of-trials"
            change = self.untried.pop(0)
            run = self._run(change)
            if run.worked and (ending := self._confirm(change)):
                return ending
            if self._base.fixes[change.fix].kind == "check" and run.bundle:
                checked = diagnosis(self._read(run.bundle), self._base)
                if choose.is_in_code(checked, self.untried, self._base):
                    self.evidence = run.bundle

    def _confirm(self, change: Change) -> Ending | None:
        """Run the change and the unchanged job by turns. None if the change fails after all."""
        self.unconfirmed = change
        self.unconfirmed = change = self._narrow(change)
        while True:
            # Twice in a row, so that a job which hangs on every other run is found out.
            while self._trials_left and not self._passed_twice(change):
                if not self._run(change).worked:
                    self.fixed = self.unconfirmed = None
                    return None
            if not any(self._run(None).relapsed for _ in range(MOST_CONTROLS)):
                self.fixed = None
                return "unrepeatable"
            luck = self.tally(change).luck
            self.fixed = change if luck <= CREDIBLE else None
            if luck <= SURE or not self._trials_left:
                return "fixed" if self.fixed else "out-of-trials"

    def _passed_twice(self, change: Change) -> bool:
        return all(r.worked and r.change and r.change.includes(change) for r in self.runs[-2:])

    def _narrow(self, change: Change) -> Change:
        """The one setting that is enough, if there is one."""
        for setting in change.settings if len(change.settings) > 1 else ():
            part = choose.as_own_fix(change._replace(settings=(setting,)), self._base)
            if self._trials_left and not self._known_to_fail(part) and self._run(part).worked:
                return part
        return change

    def _run(self, change: Change | None) -> Run:
        self.runs.append(self._runner.run(change))
        return self.runs[-1]

    @property
    def _trials_left(self) -> bool:
        return sum(run.change is not None for run in self.runs) < self._most_trials

    def _known_to_fail(self, change: Change) -> bool:
        return any(failed.includes(change) for failed in self.failed)

    def _overlaps(self, fix: str, change: Change) -> bool:
        return bool(set(self._base.fixes[fix].trial) & set(change.settings))

    def _read(self, bundle: Bundle) -> Inputs:
        first = self.runs[0]
        name = str(first.bundle_file.name) if first.bundle_file else "evidence"
        return read_inputs(texts={name: bundle.packed()}, literals=self._base.scan_literals())

"""A change, a run under it, and the report that lists the runs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Literal, NamedTuple

from triage.capture.bundle import Bundle
from triage.experiment.usage import Usage
from triage.knowledge.entries import Setting
from triage.report import Report

Outcome = Literal["stalled", "failed", "progressed", "finished"]


class Change(NamedTuple):
    """The parts of one fix that bear on this job."""

    fix: str
    settings: tuple[Setting, ...]

    @property
    def switches(self) -> list[str]:
        return [setting.switch for setting in self.settings if setting.switch]

    def variables(self, placeholders: Mapping[str, str]) -> dict[str, str | None]:
        return {
            name: value and Template(value).safe_substitute(placeholders)
            for setting in self.settings
            for name, value in setting.variables
        }

    def words(self, placeholders: Mapping[str, str]) -> str:
        variables = self.variables(placeholders).items()
        parts = [f"unset {name}" if v is None else f"{name}={v}" for name, v in variables]
        return ", ".join([*parts, *self.switches])

    def includes(self, other: Change) -> bool:
        return set(self.settings) >= set(other.settings)


class Run(NamedTuple):
    change: Change | None
    words: str  # the change, as it was applied
    outcome: Outcome
    detail: str
    seconds: float
    log: Path
    usage: Usage
    relapsed: bool  # it met the job's own trouble, and not some error of the change's making
    bundle: Bundle | None = None
    bundle_file: Path | None = None

    @property
    def worked(self) -> bool:
        return self.outcome in ("progressed", "finished")


class Stopped(Exception):
    """No run can be finished any more."""

    def __init__(self, reason: Literal["interrupted", "out-of-time"]) -> None:
        self.reason = reason


@dataclass(frozen=True)
class Trial:
    """A run, as the JSON gives it."""

    fix: str | None
    outcome: Outcome
    log: str
    bundle: str | None
    change: str
    detail: str
    seconds: float

    @classmethod
    def of(cls, run: Run) -> Trial:
        fix = run.change.fix if run.change else None
        bundle = str(run.bundle_file) if run.bundle_file else None
        seconds = round(run.seconds, 1)
        return cls(fix, run.outcome, str(run.log), bundle, run.words, run.detail, seconds)


@dataclass(frozen=True)
class TrialReport(Report):
    trials: tuple[Trial, ...] = ()
    fixed_by: str | None = None

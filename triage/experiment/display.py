"""The plan and the results, for a terminal."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from pathlib import Path

from triage.experiment.conclusion import Conclusion
from triage.experiment.model import Change, Trial
from triage.experiment.session import duration
from triage.knowledge.base import KnowledgeBase
from triage.render import wording
from triage.render.screen import Screen, clipped
from triage.render.terminal import render_terminal
from triage.safe_text import shareable

COLOURS = {"stalled": "red", "failed": "yellow", "progressed": "green", "finished": "green"}


def plan(
    screen: Screen, command: Sequence[str], stall_after: float, most_trials: int, budget: float
) -> None:
    screen.wrap(shareable(shlex.join(command)), "Job   ", "bold")
    screen.wrap(
        f"Run it until it makes no progress for {duration(stall_after)}, diagnose it and end it."
        f" Rerun it under one change after another, up to {most_trials} times, and unchanged to"
        f" check one that works. Stop after {duration(budget)} at most.",
        "Plan  ",
    )
    screen.wrap(
        "Each run is your real job: it costs GPU time, and may overwrite its checkpoints and"
        " other outputs.",
        "Note  ",
        "yellow",
    )


def catalogue(screen: Screen, base: KnowledgeBase) -> None:
    screen.add()
    screen.wrap("The first run's diagnosis chooses among these, and skips what cannot matter:")
    fixes = [fix for fix in base.fixes.values() if fix.trial]
    width = max(len(fix.id) for fix in fixes)
    for fix in fixes:
        words = shareable(Change(fix.id, fix.trial).words({}))
        screen.wrap(words, "  " + fix.id.ljust(width + 2))


def results(screen: Screen, conclusion: Conclusion, folder: Path, verbose: bool) -> str:
    report = conclusion.diagnosis
    screen.wrap(conclusion.headline, style="bold")
    screen.add()
    table(screen, conclusion.trials)
    for order, cause in enumerate(wording.leading_causes(report) if conclusion.fixed_by else ()):
        label = "Or     " if order else "Cause  "
        screen.wrap(f"{cause.title} ({wording.likelihood(report, cause)})", label)
        screen.wrap(f"triage explain {cause.id}", " " * len(label), "cyan")
    screen.add()
    _outcome(screen, conclusion, folder)
    if report.causes and (verbose or not conclusion.fixed_by):
        return render_terminal(report, screen, verbose)
    return screen.text()


def table(screen: Screen, trials: Sequence[Trial]) -> None:
    changes = [clipped(shareable(t.change) or "unchanged", screen.width - 30) for t in trials]
    width = max(map(len, changes), default=0)
    if trials:
        screen.add(screen.paint(f"  Run  {'Change':<{width}}  {'Outcome':<10}    Time", "dim"))
    for number, (trial, change) in enumerate(zip(trials, changes, strict=True), 1):
        outcome = screen.paint(trial.outcome.ljust(10), COLOURS[trial.outcome])
        screen.add(f"  {number:>3}  {change:<{width}}  {outcome} {duration(trial.seconds):>7}")
        if trial.outcome == "failed":
            screen.clip(trial.detail, " " * 9, "dim", rows=2)
    screen.add()


def examination(screen: Screen, conclusion: Conclusion, verbose: bool) -> str:
    """The doctor's report, and its runs if the first went wrong."""
    report, after = conclusion.diagnosis, Screen(screen.width, screen.colour)
    if not (conclusion.trials and (report.causes or verbose)):
        return render_terminal(report, screen, verbose)
    table(after, conclusion.trials)
    _outcome(after, conclusion, Path(conclusion.trials[0].log).parent)
    return f"{render_terminal(report, screen, verbose)}\n{after.text()}"


def _outcome(screen: Screen, conclusion: Conclusion, folder: Path) -> None:
    if conclusion.lasting:
        screen.wrap("To make it last", style="bold")
        for line in conclusion.lasting:
            style = {"- ": "red", "+ ": "green"}.get(line[:2], "cyan")
            screen.add(f"  {screen.paint(line, style)}")
        screen.add()
    for remark in conclusion.remarks:
        screen.wrap(remark)
    screen.wrap(shareable(f"Each run is kept in {folder}/"), style="dim")
    screen.add()

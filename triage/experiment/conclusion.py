"""What the trials come to, in sentences and as a report."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from triage.experiment.lasting import lasting
from triage.experiment.model import Change, Trial, TrialReport
from triage.experiment.search import Ending, Search
from triage.experiment.usage import IN_FORCE, NO_GUARD, NO_HOOK
from triage.knowledge.base import KnowledgeBase
from triage.render import wording
from triage.report import Report

HEADLINES: dict[Ending, str] = {
    "never-stalled": "The job did not stall, so there was nothing to try.",
    "crashed": "The job did not stall: it ended with an error, so there was nothing to try.",
    "in-code": "The fault is in the code, where no switch can end it.",
    "unrepeatable": "The unchanged job no longer stalls, so no fix is credited.",
    "nothing-left": "No change that `triage try` can make ends the stall.",
    "out-of-trials": "No fix was found within --max-trials.",
    "out-of-time": "No fix was found within --budget.",
    "interrupted": "Interrupted. These are the results so far.",
}
MOST_NAMED = 4


class Conclusion(NamedTuple):
    headline: str
    remarks: tuple[str, ...]
    lasting: tuple[str, ...]  # lines of shell, or of an edit
    diagnosis: Report
    trials: tuple[Trial, ...]
    fixed_by: str | None

    def report(self) -> TrialReport:
        """The diagnosis with all this added, for the JSON."""
        diagnosis = self.diagnosis
        steps = ("To make the fix last:\n" + "\n".join(self.lasting),) if self.lasting else ()
        added: dict[str, Any] = {
            "summary": f"{self.headline} {diagnosis.summary}".strip(),
            "notes": (*self.remarks, *diagnosis.notes),
            "next_steps": (*steps, *diagnosis.next_steps),
        }
        return TrialReport(**vars(diagnosis) | added, trials=self.trials, fixed_by=self.fixed_by)


def conclude(search: Search, base: KnowledgeBase, placeholders: Mapping[str, str]) -> Conclusion:
    report = search.report() if search.evidence else Report("nothing-found", "")
    unsafe = [
        f"{fix} was not tried, since {reason}: `triage explain {fix}`."
        for fix, reason in search.skipped.items()
        if reason == NO_GUARD and any(fix in base.causes[c.id].fixes for c in report.causes[:1])
    ]
    trials = tuple(map(Trial.of, [*search.runs, *search.other_runs]))
    if not (change := search.fixed):
        remarks = (*_without_a_fix(search, report, base), *unsafe)
        return Conclusion(HEADLINES[search.ending], remarks, (), report, trials, None)
    fix = base.fixes[change.fix]
    under = (run for run in search.runs if run.change and run.change.includes(change))
    usages = [run.usage for run in (search.runs[0], *under)]
    lines = tuple(lasting(change, fix, usages, placeholders))
    remarks = (_how_sure(search, change), *filter(None, [wording.cost(fix.cost)]), *unsafe)
    return Conclusion(f"This works: {fix.title}.", remarks, lines, report, trials, fix.id)


def _how_sure(search: Search, change: Change) -> str:
    tally = search.tally(change)
    others = tally.stalls_without + tally.passes_without
    return (
        f"It got through in {tally.passes} of {tally.passes} runs with this change, and"
        f" in {tally.passes_without} of {others} without it. Luck would give that about 1 time in"
        f" {round(1 / tally.luck)}."
    )


def _without_a_fix(search: Search, report: Report, base: KnowledgeBase) -> Iterator[str]:
    ending = search.ending
    if not search.runs:
        yield "The first run had not yet counted as stalled: see --stall-after."
    if search.unconfirmed and ending == "unrepeatable":
        yield (
            f"It ran with {search.unconfirmed.fix}, but also without. The hang is random, or a run"
            " left something behind that avoids it, such as a cache or a checkpoint."
        )
    elif search.unconfirmed:
        yield f"It ran with {search.unconfirmed.fix}, but too few runs followed to rule out luck."
    failed = list(dict.fromkeys(c.fix for c in search.failed if c != search.unconfirmed))
    if failed:
        yield f"Ruled out as fixes: {', '.join(failed)}."
    leading = {cause.id for cause in report.causes[:1]}
    unlikely = [
        cause.title
        for cause in base.causes.values()
        if cause.fixes[0] in failed and cause.id not in leading
    ]
    if unlikely:
        yield f"Their usual fix failed, so these causes are unlikely: {'; '.join(unlikely)}."
    crashed = (run.change for run in search.runs if run.change and not run.worked)
    if open_ := dict.fromkeys(change.fix for change in crashed if change not in search.failed):
        yield f"Not ruled out, since the job failed in another way: {', '.join(open_)}."
    if ending in ("out-of-trials", "out-of-time", "interrupted") and search.untried:
        yield f"Next in line: {', '.join(c.fix for c in search.untried[:MOST_NAMED])}."
    if ending == "nothing-left" and (in_force := search.in_force):
        yield f"{IN_FORCE.capitalize()}: {', '.join(in_force)}."
    if NO_HOOK in search.skipped.values():
        yield "Only variables could be tried, since no Python of the job ran the start-up hook."

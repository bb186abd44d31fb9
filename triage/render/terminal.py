"""The report for a terminal: the answer first, on one screen."""

from __future__ import annotations

import re
from dataclasses import replace

from triage.render import wording
from triage.render.screen import PLAIN_WIDTH, Screen, cells, clipped, wrapped
from triage.report import Evidence, Group, RankedCause, Remedy, Report

MOST_ROWS = 7
ONE_SCREEN = 40  # rows
MARGIN = 12
LEAD_IN = 8  # characters that are kept before the part of a quote that matched
SHARE_OF_PLACE = 0.35  # of the width, for a file's path
WORTH_A_FIX = 0.15
# A logger's date, level and source would fill the room that the message needs.
_PREAMBLE = re.compile(
    r"^\W?[A-Z]?\d[\d :.,/T-]{7}.{0,50}?(?:INFO|WARN\w*|ERROR|\])\W+|^\[[EWIF] .*?\] "
)


def render_terminal(report: Report, screen: Screen | None = None, verbose: bool = False) -> str:
    """Where it would not fit one screen, the check shrinks to the line that names it."""
    screen = screen or Screen()
    if report.check and not verbose and _page(report, Screen(), False).count("\n") > ONE_SCREEN:
        report = replace(report, check=None, similar=())
    return _page(report, screen, verbose)


def _page(report: Report, screen: Screen, verbose: bool) -> str:
    screen.wrap(report.summary, style="bold")
    if report.verdict == "uncertain":
        screen.wrap(wording.verdict_line(report), style="yellow")
    screen.add()
    if report.causes or verbose:
        _groups(screen, report, verbose)
    for note in report.notes:
        screen.wrap(note, "  ")
    leading = wording.leading_causes(report)
    if report.causes and report.last_line and (verbose or not (report.groups and leading)):
        _quote(screen, report.last_line, "  Last line ", verbose)
    screen.add()
    causes = list(report.causes) if verbose else leading
    for number, cause in enumerate(causes, 1):
        _cause(screen, report, cause, number, verbose)
    screen.wrap("" if verbose else wording.usual_causes(report))
    _next(screen, report, verbose)
    _harmless(screen, report, verbose)
    _footnotes(screen, report, verbose)
    _questions(screen, report, verbose)
    return screen.text()


def _groups(screen: Screen, report: Report, verbose: bool) -> None:
    rows = [row for group in report.groups for row in _flatten(group, 1)]
    shown = rows if verbose or len(rows) <= MOST_ROWS else rows[: MOST_ROWS - 1]
    crowd = max(rows, key=lambda row: row[1].count * (row[0] == 1), default=None)
    if crowd and crowd not in shown:
        shown[-1] = crowd
    labels = [clipped("  " * depth + group.label, screen.width // 3) for depth, group in shown]
    left = max(map(len, labels), default=0) + 2
    middle = max((len(group.doing) for _, group in shown), default=0) + 2
    for label, (depth, group) in zip(labels, shown, strict=True):
        head = screen.paint(label.ljust(left), "red" if group.suspect else "")
        if left + middle + cells(group.where) <= screen.width:
            screen.add(head + group.doing.ljust(middle) + screen.paint(group.where, "cyan"))
        else:
            for number, part in enumerate(wrapped(group.doing, screen.width - left)):
                screen.add((" " * left if number else head) + part)
            screen.clip(group.where, " " * (left + 2), "cyan", rows=2)
        if verbose:
            screen.clip(_place(screen, group.evidence), " " * (left + 2), "dim")
            for frame in group.stack:
                screen.clip(frame, " " * (left + 2), "dim")
        elif group.source and (group.suspect or depth > 1 or len(report.groups) == 1):
            screen.clip(group.source, " " * (left + 2) + "> ", rows=1 + screen.narrow)
    if len(rows) > len(shown):
        screen.clip(f"and {len(rows) - len(shown)} more places; -v shows them", "  ", "dim")


def _flatten(group: Group, depth: int) -> list[tuple[int, Group]]:
    return [
        (depth, group),
        *(row for child in group.children for row in _flatten(child, depth + 1)),
    ]


def _cause(screen: Screen, report: Report, cause: RankedCause, number: int, verbose: bool) -> None:
    odds = wording.likelihood(report, cause)
    room = screen.prose_width - len(odds) - 2
    title, *rest = wrapped(f"{number}. {cause.title}", room)
    style = "bold" if number == 1 else ""
    colour = "green" if odds.startswith("likely") else "dim"
    screen.add(screen.paint(title.ljust(room + 2), style) + screen.paint(odds, colour))
    screen.wrap(" ".join(rest), "   ", style)
    if number > 1 and not verbose:
        if cause.probability >= WORTH_A_FIX and cause.fixes:
            screen.wrap(cause.fixes[0].title, _head("Fix"))
        return
    if verbose:
        screen.wrap(cause.summary, _head("Why"))
    for order, (signature, line) in enumerate(wording.cause_evidence(report, cause)):
        if order < 2 or verbose:
            screen.wrap(signature.title, _head("" if order else "Seen"))
            if line and (
                verbose or not order or (signature.role != "context" and not report.groups)
            ):
                _quote(screen, line, _head(""), verbose, "dim")
    for order, label in enumerate(cause.answers):
        screen.wrap(label, _head("" if order else "You said"))
    screen.wrap(cause.confirm, _head("Confirm"))
    for order, fix in enumerate(cause.fixes if verbose else cause.fixes[:2]):
        _fix(screen, fix, "Or" if order else "Fix", verbose or not order)
    screen.wrap(f"triage explain {cause.id}", _head("More"), "cyan")
    if verbose:
        screen.add()


def _fix(screen: Screen, fix: Remedy, label: str, in_full: bool) -> None:
    screen.wrap(f"{fix.title} ({wording.record(fix)})", _head(label))
    if in_full:
        screen.code(fix.command, MARGIN)
        screen.wrap(wording.cost(fix.cost), _head(""), "dim")


def _next(screen: Screen, report: Report, verbose: bool) -> None:
    screen.add()
    if report.check:
        screen.wrap(f"To decide: {report.check.title}", style="bold")
        screen.code(report.check.command, 3)
        for outcome in report.check.outcomes:
            causes = wording.cause_titles(report, outcome.causes[: None if verbose else 1])
            screen.wrap(f"{outcome.result}: {causes}", "   - ")
    for step in report.next_steps[bool(report.check) :]:
        screen.wrap(step, "   " if report.check else "Next: ")
    if report.similar and (verbose or report.verdict == "uncertain"):
        screen.add()
        screen.wrap("Similar solved reports", style="bold")
        for similar in report.similar if verbose else report.similar[:2]:
            screen.add(f"   {similar.source}")
            if verbose:
                screen.wrap(similar.resolution, "     ", "dim")


def _questions(screen: Screen, report: Report, verbose: bool) -> None:
    if report.questions:
        screen.add()
        screen.wrap("To narrow it down, add --ask, or --answer ID=VALUE", style="bold")
    for question in report.questions:
        screen.wrap(f"{question.text} {wording.choices(question)}", "   - ")
        for answer in question.answers if verbose else ():
            screen.wrap(answer.label, f"       {answer.value}: ", "dim")


def _harmless(screen: Screen, report: Report, verbose: bool) -> None:
    signatures = wording.harmless(report)
    if signatures:
        screen.add()
        screen.wrap("Not the cause" if report.causes else "Safe to ignore", style="bold")
    for signature in signatures if verbose else signatures[:3]:
        where = "".join(f"{_place(screen, line)}  " for line in signature.evidence[:1])
        screen.clip(where + signature.title, "   ", rows=1 + screen.narrow)
        if verbose:
            screen.wrap(signature.summary, "     ", "dim")
    if signatures[3:] and not verbose:
        screen.clip(f"and {len(signatures) - 3} more; -v shows them", "   ", "dim")


def _footnotes(screen: Screen, report: Report, verbose: bool) -> None:
    screen.add()
    if report.tried and report.causes:
        screen.wrap(", ".join(report.tried), "Already tried: ")
    if verbose and report.environment:
        screen.wrap(", ".join(f"{name} {value}" for name, value in report.environment), "Job: ")
    for label, items, style in (
        ("Warning", report.warnings, "yellow"),
        ("Skipped", report.skipped, ""),
    ):
        for item in items if verbose else items[:3]:
            screen.wrap(item, f"{label}: ", style)
        if items[3:] and not verbose:
            screen.wrap(f"and {len(items) - 3} more; -v shows them", f"{label}: ", "dim")


def _quote(screen: Screen, evidence: Evidence, head: str, verbose: bool, style: str = "") -> None:
    where, text = _place(screen, evidence), evidence.text
    if len(head) + cells(where + text) + 2 > screen.width:
        text = _PREAMBLE.sub("...", text, count=1)
    # At the usual width, one row a quote keeps the report on one screen.
    rows = 1 if screen.width == PLAIN_WIDTH else 4 if screen.narrow else 3
    room = rows * (screen.width - len(head)) - cells(where) - 5
    start = text.find(evidence.match)
    if not verbose and start > LEAD_IN and start + len(evidence.match) > room:
        text = "..." + text[start - LEAD_IN :]
    screen.clip(f"{where}  {text}", head, style, len(text) + 2 if verbose else rows)


def _place(screen: Screen, evidence: Evidence) -> str:
    """Drop leading folders from a long path; the other formats give it whole."""
    parts = wording.place(evidence).split("/")
    kept = len(parts)
    while kept > 1 and len("/".join(parts[-kept:])) > screen.width * SHARE_OF_PLACE:
        kept -= 1
    return "/".join(parts if kept == len(parts) else ["...", *parts[-kept:]])


def _head(label: str) -> str:
    return f"   {label}".ljust(MARGIN)

"""One entry, for a terminal."""

from __future__ import annotations

from markdown_it import MarkdownIt

from triage.knowledge.base import KnowledgeBase
from triage.knowledge.entries import WEIGHTS, Cause, Fix, Symptom
from triage.reason.advise import by_record, remedy
from triage.render import wording
from triage.render.screen import Screen
from triage.safe_text import shareable


def render_entry(entry_id: str, base: KnowledgeBase, screen: Screen) -> str:
    entry = base.entry(entry_id)
    kind = entry.role if isinstance(entry, Symptom) else getattr(entry, "kind", "cause")
    screen.wrap(shareable(entry.title), style="bold")
    screen.wrap(f"{entry.id} ({kind})", style="dim")
    screen.add()
    _page(screen, base.body(entry_id))
    if isinstance(entry, Symptom):
        _symptom(screen, entry, base)
    elif isinstance(entry, Cause):
        _cause(screen, entry, base)
    else:
        _fix(screen, entry, base)
    _section(screen, "Sources", list(entry.sources))
    return screen.text()


def _page(screen: Screen, body: str) -> None:
    head, style = "", ""
    for token in MarkdownIt().parse(body):
        if token.type in ("fence", "code_block"):
            screen.code("\n".join(map(shareable, token.content.splitlines())), 4)
            screen.add()
        elif token.type == "inline":
            screen.wrap(shareable(token.content.replace("\n", " ")), head, style)
            if not head and not style:
                screen.add()
            head, style = "", ""
        elif token.type == "heading_open":
            style = "bold"
        elif token.type == "list_item_open":
            head = f"  {token.info}{token.markup} "
        elif token.type.endswith("list_close"):
            screen.add()


def _symptom(screen: Screen, symptom: Symptom, base: KnowledgeBase) -> None:
    weighing = [cause for cause in base.causes.values() if symptom.id in cause.symptoms]
    weighing.sort(key=lambda cause: WEIGHTS.index(cause.symptoms[symptom.id]))
    rows = [f"{cause.id} ({cause.symptoms[symptom.id]}): {cause.title}" for cause in weighing]
    _section(screen, "Causes", rows)
    for example in symptom.examples[:1]:
        _section(screen, "It looks like this", example.splitlines())


def _cause(screen: Screen, cause: Cause, base: KnowledgeBase) -> None:
    _section(screen, "Confirm", [cause.confirm])
    _heading(screen, "Fixes")
    for fix in by_record(cause, base):
        record = wording.record(remedy(fix, base, fix.command, cause))
        screen.wrap(f"{fix.id}: {fix.title} ({record})", "  ")
        screen.code(fix.command, 6)
    ordered = sorted(cause.symptoms.items(), key=lambda pair: WEIGHTS.index(pair[1]))
    _section(screen, "Symptoms", [f"{name} ({weight})" for name, weight in ordered])


def _fix(screen: Screen, fix: Fix, base: KnowledgeBase) -> None:
    _heading(screen, "Do this")
    screen.code(fix.command, 2)
    if fix.older_than:
        _heading(screen, f"Before PyTorch {fix.older_than}")
        screen.code(fix.older_command, 2)
    _section(screen, "Cost", [fix.cost])
    _section(screen, "Versions", [fix.versions] if fix.versions else [])
    _section(screen, "Results", [f"{o.result}: {', '.join(o.causes)}" for o in fix.outcomes])
    reports = [
        f"worked for {result.worked}, failed for {result.failed}: {result.source}"
        for result in base.results(fix.id)
        if result.worked or result.failed
    ]
    _section(screen, "Record", [wording.record(remedy(fix, base, fix.command)), *reports])


def _heading(screen: Screen, title: str) -> None:
    screen.add()
    screen.wrap(title, style="bold")


def _section(screen: Screen, title: str, rows: list[str]) -> None:
    if rows:
        _heading(screen, title)
    for row in rows:
        screen.wrap(shareable(row), "  ")

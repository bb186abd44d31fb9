"""The report as Markdown. Whatever came from the input stands in code, where it stays text."""

from __future__ import annotations

import re
from collections.abc import Iterator

from triage.render import wording
from triage.report import Group, RankedCause, Report


def render_markdown(report: Report, verbose: bool = False) -> str:
    return "\n\n".join(_blocks(report, verbose)) + "\n"


def code_span(text: str) -> str:
    ticks = "`" * (_longest_run(text) + 1)
    padding = " " if "`" in text else ""
    return f"{ticks}{padding}{' '.join(text.split()) or ' '}{padding}{ticks}"


def code_block(text: str) -> str:
    fence = "`" * max(3, _longest_run(text) + 1)
    return f"{fence}text\n{text}\n{fence}"


def plain_sentence(text: str) -> str:
    """A sentence of ours that may quote the input: any word that could be markup goes in code."""
    harmless = re.compile(r"[(\"]?[^\W_]+(?:[-',][^\W_]+)*[)\"]?[.,;:]?\"?,?")
    linked = re.compile(r"(?i)gh-\d|[0-9a-f]{7}")
    return " ".join(
        word if harmless.fullmatch(word) and not linked.search(word) else code_span(word)
        for word in text.split()
    )


def group_table(groups: tuple[Group, ...], indent: str = "") -> Iterator[str]:
    for group in groups:
        yield f"{indent + group.label:<16} {group.doing:<32} {group.where}"
        yield from group_table(group.children, indent + "  ")


def question_list(report: Report) -> str:
    return "\n".join(
        f"{number}. {question.text}"
        + "".join(f"\n   - `{question.id}={a.value}`: {a.label}" for a in question.answers)
        for number, question in enumerate(report.questions, 1)
    )


def _longest_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _blocks(report: Report, verbose: bool) -> Iterator[str]:
    yield f"**{plain_sentence(report.summary)}**"
    if report.verdict == "uncertain":
        yield wording.verdict_line(report)
    if report.groups and report.causes:
        yield code_block("\n".join(group_table(report.groups)))
    yield from map(plain_sentence, report.notes)
    causes = report.causes if verbose else wording.leading_causes(report)
    if report.causes and not causes and (last := report.last_line):
        yield "Last line:\n\n" + code_block(f"{wording.place(last)}  {last.text}")
    for number, cause in enumerate(causes, 1):
        yield f"### {number}. {cause.title} ({wording.likelihood(report, cause)})"
        yield from _cause(report, cause, verbose or number == 1)
    if report.usual_causes and not verbose:
        yield wording.usual_causes(report)
    if report.next_steps:
        yield "### Next"
    if report.check:
        yield f"{report.check.title}:"
        yield code_block(report.check.command)
        yield "\n".join(
            f"- {outcome.result}: {wording.cause_titles(report, outcome.causes)}"
            for outcome in report.check.outcomes
        )
    yield from report.next_steps[bool(report.check) :]
    if report.similar:
        yield "### Similar solved reports"
        yield "\n".join(f"- <{s.source}>: {plain_sentence(s.resolution)}" for s in report.similar)
    if harmless := wording.harmless(report):
        yield "### Not the cause" if report.causes else "### Safe to ignore"
        yield "\n".join(
            " ".join(["-", *(code_span(wording.place(e)) for e in s.evidence[:1]), s.summary])
            for s in harmless
        )
    for label, items in (("Warnings", report.warnings), ("Skipped", report.skipped)):
        if items:
            yield f"### {label}\n\n" + code_block("\n".join(items))
    if report.questions:
        yield "### Questions"
        yield question_list(report)
        yield "To rank the causes again, add `--answer ID=VALUE` for each answer."


def _cause(report: Report, cause: RankedCause, in_full: bool) -> Iterator[str]:
    yield cause.summary
    quoted = [line for _, line in wording.cause_evidence(report, cause) if line]
    if quoted and in_full:
        yield code_block("\n".join(f"{wording.place(line)}  {line.text}" for line in quoted[:4]))
    if cause.answers:
        yield f"**You said:** {'. '.join(cause.answers)}."
    yield f"**Confirm:** {cause.confirm}"
    for fix in cause.fixes[: 3 if in_full else 1]:
        yield f"**Fix:** {fix.title} ({wording.record(fix)}). {wording.cost(fix.cost)}".rstrip()
        if in_full:
            yield code_block(fix.command)

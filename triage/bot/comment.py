"""The bot's comment. Whatever came from the issue stands in code, where it stays text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from triage.bot.markup import MOST_ROWS, bullets, entry_text, rows, thread_link
from triage.explain.next_steps import FOR_STACKS, PICTURES, SECOND_DUMP, WORKERS
from triage.explain.quote import tidy
from triage.render import wording
from triage.render.markdown import code_block, group_table, plain_sentence
from triage.report import Question, RankedCause, Remedy, Report

MARKER = "<!-- hang-triage -->"
LARGEST = 60_000  # bytes; GitHub allows 65,536 characters

FOOTER = (
    "<sub>This is an automatic reply from hang-triage, and it can be wrong. It is updated when the"
    " reporter adds logs, or on `/triage`.</sub>"
)
REVISED = "The earlier diagnosis no longer holds, given what the issue says now."
LOG_OR_DUMPS = "Paste the last lines of the log, and attach the stacks of every process."
CAPTURE = (
    "If you have triage, run `triage capture` while the job hangs and attach the file that it"
    " saves: it holds every rank's stacks."
)
ASK = "**Questions.** Reply with the answers that you know, written as they are here:"
DUMPS = """pip install py-spy   # while it hangs, on each machine; py-spy may need sudo
py-spy dump --subprocesses --pid LAUNCHER_PID > stacks-1.txt; sleep 10
py-spy dump --subprocesses --pid LAUNCHER_PID > stacks-2.txt"""

_NOTHING, _UNDECIDED = "nothing-found", "uncertain"


@dataclass(frozen=True)
class State:
    """What a comment concluded. It is hidden in the comment, since the bot stores nothing else."""

    finding: str  # the diagnosed cause, or else the verdict
    revised: bool = False

    @classmethod
    def of(cls, body: str) -> State | None:
        found = re.match(rf"{MARKER}\s*<!-- finding: ([\w-]+)(, revised)? -->", body)
        return cls(found[1], bool(found[2])) if found else None

    @classmethod
    def after(cls, earlier: State | None, report: Report) -> State:
        finding = report.causes[0].id if report.verdict == "diagnosed" else report.verdict
        if earlier is None or earlier.finding == _NOTHING != finding:
            return cls(finding)
        if earlier.finding == finding:
            return earlier
        return cls(finding, revised=earlier.finding != _UNDECIDED or finding == _NOTHING)


def write_comment(report: Report, state: State, unread: Sequence[str] = (), site: str = "") -> str:
    writer = _Writer(report, site)
    head = f"{MARKER}\n<!-- finding: {state.finding}{', revised' * state.revised} -->"
    shown = [REVISED] * state.revised + list(writer.answer())
    if problems := [*unread, *report.warnings]:
        shown.append("Not read, or read only in part:\n\n" + rows(problems))
    folded = list(writer.details())
    while True:
        details = ["<details><summary>Details</summary>", *folded, "</details>"] if folded else []
        body = "\n\n".join([head, *shown, *details, FOOTER]) + "\n"
        if len(body.encode()) <= LARGEST:
            return body
        # Whole blocks go, since a cut could leave a fence open.
        blocks = max(shown, folded, key=lambda blocks: sum(map(len, blocks)))
        blocks.remove(max(blocks, key=len))


def _question(question: Question) -> str:
    choices = (f"`{question.id}={answer.value}`" for answer in question.answers)
    return f"{entry_text(question.text)} {' or '.join(choices)}"


@dataclass(frozen=True)
class _Writer:
    report: Report
    site: str

    def answer(self) -> Iterator[str]:
        report = self.report
        yield f"**{plain_sentence(tidy(report.summary))}**"
        if not report.causes:
            yield "If a job is stuck, paste the end of its log, or attach its stacks:"
            yield code_block(DUMPS)
            return
        if report.groups:
            yield rows(group_table(report.groups))
        first = report.causes[0]
        if report.verdict == "diagnosed":
            yield f"**Cause:** {self._cause(first)}. {entry_text(first.summary)}"
            yield from self._evidence(first)
            for fix in first.fixes[:1]:
                yield self._fix("**Try first:**", fix)
            return
        if candidates := wording.leading_causes(report):
            yield f"{wording.UNDECIDED} The candidates:\n\n" + bullets(map(self._cause, candidates))
            yield from self._evidence(candidates[0])
        else:
            yield f"{wording.UNKNOWN} {self._usual_causes()}".strip()
        yield from (step for step in report.next_steps if step in (PICTURES, *FOR_STACKS.values()))
        if candidates:
            yield self._request()
        else:
            yield f"**What would decide:** {LOG_OR_DUMPS}\n\n{code_block(DUMPS)}"
        if report.questions:
            yield f"{ASK}\n\n" + bullets(map(_question, report.questions))

    def details(self) -> Iterator[str]:
        report = self.report
        sure = report.verdict == "diagnosed"
        candidates = wording.leading_causes(report)
        if report.answers:
            given = (f"`{name}={value}`" for name, value in report.answers)
            yield f"**Answers taken:** {', '.join(given)}"
        if report.notes:
            yield " ".join(plain_sentence(tidy(note)) for note in report.notes[:MOST_ROWS])
        for number, cause in enumerate(candidates):
            if sure and number == 0:
                yield f"**Confirm:** {entry_text(cause.confirm)}"
                yield from (self._fix("**Or try:**", fix) for fix in cause.fixes[1:3])
                continue
            words = entry_text(f"{cause.summary} To confirm: {cause.confirm}")
            yield f"**{self._cause(cause)}.** {words}"
            yield from (self._fix("Try:", fix) for fix in cause.fixes[:1])
        if seen := [report.signature(name) for c in candidates[:1] for name in c.signatures]:
            links = (self._link("symptoms", s.id, s.title) for s in seen[:MOST_ROWS])
            yield "**Seen:**\n\n" + bullets(links)
        if harmless := wording.harmless(report)[:MOST_ROWS]:
            yield "**Safe to ignore:**\n\n" + bullets(
                f"{self._link('symptoms', s.id, s.title)}. {entry_text(s.summary)}"
                for s in harmless
            )
        if report.similar and candidates:
            yield "**Similar solved reports:**\n\n" + bullets(
                f"{entry_text(case.resolution)} ({thread_link(case.source)})"
                for case in report.similar
            )
        if report.skipped:
            yield "**Skipped:**\n\n" + rows(report.skipped)
        if report.verdict == "uncertain":
            yield CAPTURE

    def _usual_causes(self) -> str:
        usual = (c for c in self.report.causes if c.id in self.report.usual_causes)
        links = ", ".join(self._link("causes", cause.id, cause.id) for cause in usual)
        return f"Usual causes at this point, with no evidence here: {links}." if links else ""

    def _cause(self, cause: RankedCause) -> str:
        link = self._link("causes", cause.id, cause.title)
        return f"{link} ({wording.likelihood(self.report, cause)})"

    def _evidence(self, cause: RankedCause) -> Iterator[str]:
        """A line for each symptom, or two for a lone one, which may rest on both."""
        pairs = wording.cause_evidence(self.report, cause)
        pairs = [pair for pair in pairs if pair[0].role != "context"] or pairs
        # A message is often printed twice, behind different prefixes.
        lines = list({line.text[-60:]: line for _, line in pairs[::-1] if line}.values())[::-1][:3]
        if len(pairs) == 1:
            lines = list(dict.fromkeys(pairs[0][0].evidence[:1] + pairs[0][0].evidence[-1:]))
        if lines := lines or list(filter(None, [self.report.last_line])):
            yield rows(f"{wording.place(line)[-80:]}  {line.text}" for line in lines)

    def _fix(self, label: str, fix: Remedy) -> str:
        link = self._link("fixes", fix.id, fix.title)
        sentences = f"{label} {link} ({wording.record(fix)}). {entry_text(wording.cost(fix.cost))}"
        return f"{sentences.rstrip()}\n\n{code_block(fix.command)}"

    def _request(self) -> str:
        """The one thing that would decide. Stacks that are only half there come before a check."""
        check = self.report.check
        if check is None or {WORKERS, SECOND_DUMP} & set(self.report.next_steps):
            ask = "Dump the stacks of every process twice, and attach the files here."
            return f"**What would decide:** {ask}\n\n{code_block(DUMPS)}"
        ask = f"{self._link('fixes', check.id, check.title)}, and reply with the result."
        outcomes = bullets(
            entry_text(f"{outcome.result} → {wording.cause_titles(self.report, outcome.causes)}")
            for outcome in check.outcomes
        )
        # The reporter need not have triage: the bot reads what they attach.
        command = re.sub(r"\ntriage .*", "", check.command)
        return f"**What would decide:** {ask}\n\n{code_block(command)}\n\n{outcomes}"

    def _link(self, kind: str, entry_id: str, title: str) -> str:
        text = entry_text(title)
        return f"[{text}]({self.site}/{kind}/{entry_id}/)" if self.site else text

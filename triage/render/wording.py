"""Words that every format of the report shares."""

from __future__ import annotations

import re

from triage.report import Evidence, Question, RankedCause, Remedy, Report, Signature

SHOWN_PROBABILITY = 0.05
UNDECIDED = "The evidence does not decide the cause."
UNKNOWN = "The cause is not known."


def leading_causes(report: Report) -> list[RankedCause]:
    """The causes worth a reader's time: of the first three, those with evidence of their own."""
    return [
        cause
        for cause in report.causes[:3]
        if cause.supported and (cause is report.causes[0] or cause.probability >= SHOWN_PROBABILITY)
    ]


def verdict_line(report: Report) -> str:
    """What stands under the summary of an uncertain report."""
    return UNDECIDED if leading_causes(report) else UNKNOWN


def usual_causes(report: Report) -> str:
    """One sentence on the causes that only the place suggests, or nothing."""
    if not report.usual_causes:
        return ""
    return f"{usual_heading(report)}: {', '.join(report.usual_causes)} (`triage explain ID`)."


def usual_heading(report: Report) -> str:
    start = "Other usual causes" if leading_causes(report) else "Usual causes"
    return f"{start} at this point, with no evidence here"


def likelihood(report: Report, cause: RankedCause) -> str:
    if not cause.supported:
        return "no evidence"
    sure = report.verdict == "diagnosed" and cause is report.causes[0]
    word = (
        "likely" if sure else "possible" if cause.probability >= SHOWN_PROBABILITY else "unlikely"
    )
    return f"{word}, {'over 99%' if cause.probability > 0.99 else f'{cause.probability:.0%}'}"


def cost(text: str) -> str:
    """A fix's cost as a sentence. Of "None, but ..." only the caveat is left."""
    caveat = re.match(r"None(?:\.$|[,;:] (?:but )?)", text)
    if not caveat or "as long as" in text:
        return f"Cost: {text}"
    rest = text[caveat.end() :]
    return rest[:1].upper() + rest[1:]


def record(fix: Remedy) -> str:
    parts = (
        [f"worked for {fix.worked}, failed for {fix.failed}"] if fix.worked or fix.failed else []
    )
    parts += ["verified in the lab"] if fix.verified else []
    return "; ".join(parts) or "no reports yet"


def cause_evidence(report: Report, cause: RankedCause) -> list[tuple[Signature, Evidence | None]]:
    """Its symptoms, each with a line that no weightier one has quoted."""
    quoted: set[Evidence] = set()
    pairs = []
    for signature in map(report.signature, cause.signatures):
        fresh = next((line for line in signature.evidence if line not in quoted), None)
        quoted.update(filter(None, [fresh]))
        pairs.append((signature, fresh))
    return pairs


def harmless(report: Report) -> list[Signature]:
    """Alarming lines to ignore, unless they count for the leading cause."""
    counted = {name for cause in report.causes[:1] for name in cause.signatures}
    return [s for s in report.signatures if s.role == "harmless" and s.id not in counted]


def choices(question: Question) -> str:
    return f"{question.id}={'|'.join(answer.value for answer in question.answers)}"


def place(evidence: Evidence) -> str:
    return f"{evidence.file}:{evidence.line}" if evidence.line else evidence.file


def cause_titles(report: Report, ids: tuple[str, ...]) -> str:
    titles = {cause.id: cause.title for cause in report.causes}
    return "; ".join(titles.get(name, name) for name in ids)

"""Words that every format of the report shares."""

from __future__ import annotations

from triage.report import Evidence, Question, RankedCause, Remedy, Report, Signature

SHOWN_PROBABILITY = 0.05
UNDECIDED = "The evidence does not decide the cause."


def leading_causes(report: Report) -> list[RankedCause]:
    """The causes worth a reader's time: the first, and up to two real rivals."""
    least = SHOWN_PROBABILITY if report.verdict == "diagnosed" else 0
    rivals = [cause for cause in report.causes[1:3] if cause.probability >= least]
    return [*report.causes[:1], *rivals]


def likelihood(report: Report, cause: RankedCause) -> str:
    sure = report.verdict == "diagnosed" and cause is report.causes[0]
    word = (
        "likely" if sure else "possible" if cause.probability >= SHOWN_PROBABILITY else "unlikely"
    )
    return f"{word}, {cause.probability:.0%}"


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

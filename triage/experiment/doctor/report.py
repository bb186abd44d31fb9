"""The doctor's report: the usual diagnosis of its findings, with what it read and ran."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from triage.capture.bundle import Bundle, host_name
from triage.capture.system.machine import Machine
from triage.experiment.conclusion import Conclusion, conclude
from triage.experiment.doctor.findings import Findings
from triage.experiment.doctor.team import PyTorch
from triage.experiment.search import Search
from triage.explain.report import diagnosis
from triage.knowledge.base import KnowledgeBase
from triage.knowledge.entries import WEIGHTS
from triage.knowledge.facts import Fact
from triage.read.findings import WHOLE_TEST
from triage.read.inputs import read_inputs
from triage.read.measurements import TAG
from triage.report import Report
from triage.safe_text import shareable

NOT_THE_CODE = "It is this machine or its set-up, and not your code"
MEASURED = (Fact.DOCTOR, Fact.GPU_UNRESPONSIVE)


class _Finding(NamedTuple):
    words: str
    entry: str  # the cause that it speaks for most
    is_fault: bool  # and not only a risk


def doctor_conclusion(
    found: Findings,
    torch: PyTorch,
    search: Search | None,
    base: KnowledgeBase,
    placeholders: Mapping[str, str],
) -> Conclusion:
    """`search` is None where the test could not run."""
    if search and search.runs:
        conclusion = conclude(search, base, placeholders)
    else:
        bundle = Bundle()
        # A bundle with no record at all would be no input.
        records = [*found.records, {"kind": "process-count", "value": 0}]
        bundle.add_node(host_name(), [], Machine(), records)
        report = diagnosis(read_inputs(texts={"doctor": bundle.packed()}), base)
        conclusion = Conclusion("", (), (), report, (), None)
    report = conclusion.diagnosis
    if not any(base.symptoms[signature.id].proves_trouble for signature in report.signatures):
        report = replace(report, verdict="nothing-found", causes=())
        conclusion = conclusion._replace(diagnosis=report)
    findings = list(_findings(report, base))
    where = f"PyTorch {torch.version}, {torch.gpus or 'no'} GPU(s); " * bool(torch.version)
    report = replace(
        report,
        summary=_headline(conclusion, search, torch, findings),
        notes=(
            *(f"Found: {f.words}. See `triage explain {f.entry}`." for f in findings),
            shareable(f"Read on {found.host}: {where}{'; '.join(found.readings)}."),
        ),
        next_steps=(),
        check=None,
        questions=(),
        similar=(),
        last_line=None,
        skipped=tuple(map(shareable, found.skipped)),
    )
    return conclusion._replace(headline="", diagnosis=report)


def _headline(
    conclusion: Conclusion, search: Search | None, torch: PyTorch, findings: list[_Finding]
) -> str:
    fault = next((f": {each.words}" for each in findings if each.is_fault), "")
    worries = f"{len(findings)} finding(s) below could stall a job." if findings else ""
    if not (search and search.runs):
        if fault:
            return f"{NOT_THE_CODE}{fault}."
        why = "was interrupted" if search else "was not run"
        return f"The collective test {why}. {worries or 'The other checks found nothing.'}"
    first = search.runs[0]
    test = f"The built-in broadcast and all-reduce over {'NCCL' if torch.gpus else 'Gloo'}"
    if first.worked:
        return f"{test} work here. {worries or 'If a job hangs, look at its code first.'}"
    if search.ending == "unrepeatable":
        return f"{test} {first.outcome} once, and then worked. Run the doctor again."
    fixed = f" {conclusion.headline}" * bool(conclusion.fixed_by)
    return f"{NOT_THE_CODE}{fault}. {test} {first.outcome}.{fixed}"


def _findings(report: Report, base: KnowledgeBase) -> Iterator[_Finding]:
    """Those that are not about the test as a whole."""
    for signature in report.signatures:
        symptom = base.symptoms[signature.id]
        if symptom.role != "symptom" or not any(p.name in MEASURED for p in symptom.when.walk()):
            continue
        weights = [
            (WEIGHTS.index(cause.symptoms[symptom.id]), cause.id)
            for cause in base.causes.values()
            if symptom.id in cause.symptoms
        ]
        for words in (evidence.text.removeprefix(TAG) for evidence in signature.evidence):
            if not words.startswith(WHOLE_TEST):
                entry = min(weights)[1] if weights else symptom.id
                yield _Finding(words, entry, symptom.proves_trouble)

"""Write the report."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from triage.explain import summary
from triage.explain.groups import stack_groups
from triage.explain.next_steps import missing_evidence, next_steps
from triage.explain.notes import last_steps, notes
from triage.explain.quote import Quoter, tidy
from triage.job.build import build_job
from triage.job.log import ENVIRONMENT
from triage.job.model import Job
from triage.knowledge.base import KnowledgeBase
from triage.knowledge.entries import Cause, Symptom
from triage.knowledge.facts import Fact
from triage.read.model import Inputs, Line
from triage.reason import advise, rank
from triage.reason.evidence import Evidence, WordScores, gather_evidence
from triage.reason.questions import NO_ANSWERS, Answers, best_questions, open_questions
from triage.reason.verdict import Judgement, judge
from triage.report import Answer, Question, RankedCause, Report, Signature

MOST_CAUSES = 5
MOST_USUAL = 3
TELLING_ANSWER = 0.4  # in log-odds


def diagnosis(
    inputs: Inputs, base: KnowledgeBase, tried: Iterable[str] = (), answers: Answers = NO_ANSWERS
) -> Report:
    job = build_job(inputs, base, tried)
    evidence = gather_evidence(job, base, answers)
    seen = evidence.seen
    words = WordScores.of(evidence.wording, lambda wording: base.resemblance(wording).scores)
    judgement = judge(evidence, words, rank.Fitted.from_json(base.setting("weights")))
    quoter = Quoter(inputs.documents)
    signatures = tuple(_signature(base.symptoms[n], lines, quoter) for n, lines in seen.items())
    left_out = [f"{file}: {problem}" for file, problem in base.setting("faults")[:3]]
    ending = next(iter(job.progress.endings), None)
    report = Report(
        "nothing-found",
        summary.all_clear(job),
        signatures=signatures,
        groups=stack_groups(job, quoter),
        world_size=job.rank_map.size or len(job.tree.ranks) or None,
        phase=job.facts.value(Fact.PHASE) or None,
        last_line=quoter.quote(ending[0]) if ending else None,
        last_steps=last_steps(job),
        environment=_environment(job),
        tried=tuple(job.attempts.tried),
        warnings=tuple(map(tidy, inputs.warnings + left_out)),
        skipped=tuple(map(tidy, inputs.skipped)),
        answers=tuple(answers.items()),
        ending=job.ending.kind if job.ending.line or job.progress.endings else None,
        next_steps=missing_evidence(job),
    )
    if judgement.verdict == "nothing-found":
        return report
    similar = advise.similar_reports(
        base.resemblance(evidence.wording), judgement.probabilities, base
    )
    return _with_causes(replace(report, similar=similar), evidence, judgement, base)


def _with_causes(
    report: Report, evidence: Evidence, judgement: Judgement, base: KnowledgeBase
) -> Report:
    job, matcher, seen = evidence.job, evidence.matcher, evidence.seen
    probabilities = judgement.probabilities
    causes = tuple(
        RankedCause(
            *(cause.id, cause.title, cause.family, cause.summary),
            round(probabilities[cause.id], 3),
            tuple(rank.supporting(cause, seen)),
            _confirm(cause, job, base),
            advise.remedies(cause, job, matcher, base),
            tuple(
                base.questions[name].answer(value).label
                for name, value in report.answers
                if evidence.answers[name][cause.id] >= TELLING_ANSWER
            ),
            cause.id in evidence.supported,
        )
        for cause in (base.causes[name] for name in list(probabilities)[:MOST_CAUSES])
    )
    first = causes[0]
    sure = judgement.verdict == "diagnosed"
    blind = job.lacks_stacks
    usual = [cause.id for cause in causes[:MOST_USUAL] if not cause.supported]
    check = None if sure or blind else advise.best_check(probabilities, job, matcher, base)
    placed = job.facts.holds(Fact.PHASE) or evidence.kind == "said"
    failed = job.facts.holds(Fact.RUN_END) or (evidence.signs.proved and evidence.kind != "said")
    weighty = rank.FIRM if placed and not failed else rank.WEIGHTY
    firm = [
        base.symptoms[name].title
        for name in first.signatures
        if base.causes[first.id].symptoms[name] in weighty
        and base.symptoms[name].role == "symptom"
        and not base.symptoms[name].generic
        and not any(map(job.log.outlived, seen[name]))
    ]
    return replace(
        report,
        verdict=judgement.verdict,
        summary=tidy(summary.summary(job, next(iter(firm), None))),
        suspect_ranks=tuple(sorted(job.suspects)),
        silent_ranks=job.silent,
        causes=causes,
        check=check,
        next_steps=next_steps(job, check, advise.evidence_at_hand(job, matcher, base, sure), sure),
        notes=notes(job),
        usual_causes=() if sure or blind else tuple(usual),
        questions=() if sure else _questions(evidence, judgement, base),
    )


def _signature(symptom: Symptom, lines: Iterable[Line], quoter: Quoter) -> Signature:
    patterns = [part.pattern for part in symptom.when.walk() if part.pattern]
    quotes = tuple(quoter.quote(line, patterns) for line in lines)
    return Signature(symptom.id, symptom.role, symptom.title, symptom.summary, quotes)


def _questions(
    evidence: Evidence, judgement: Judgement, base: KnowledgeBase
) -> tuple[Question, ...]:
    unanswered = open_questions(
        base.questions.values(), evidence.answers, evidence.seen, evidence.matcher
    )
    return tuple(
        Question(q.id, q.text, tuple(Answer(answer.value, answer.label) for answer in q.answers))
        for q in best_questions(unanswered, judgement.probabilities)
    )


def _confirm(cause: Cause, job: Job, base: KnowledgeBase) -> str:
    """The cause's test, unless it asks for a fix that was tried or is in force."""
    for fix in (base.fixes[name] for name in cause.fixes if name in job.attempts.tried):
        if fix.kind != "check" and fix.mentions and fix.mentions.search(cause.confirm):
            return f"Its usual test was tried, or is in force already: {fix.title}."
    return cause.confirm


def _environment(job: Job) -> tuple[tuple[str, str], ...]:
    values = {name: found[0].value for name in ENVIRONMENT if (found := job.facts.named(name))}
    pairs = (*values.items(), *sorted(job.variables.items()))
    return tuple((tidy(name), tidy(value)) for name, value in pairs if value)

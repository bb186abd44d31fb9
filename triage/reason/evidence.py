"""Match a job against the entries, and lay out what speaks for each cause."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from triage.job.model import Job
from triage.job.prose import Attempts
from triage.knowledge.base import KnowledgeBase
from triage.knowledge.facts import Fact
from triage.knowledge.terms import Wording
from triage.reason import rank
from triage.reason.match import Matcher, Seen
from triage.reason.questions import NO_ANSWERS, Answers, support
from triage.reason.trouble import Signs

MOST_PASTED_LINES = 300
SHORT_LOG = 60
TELLING_ANSWERS = 1.5  # in log-odds, about what a moderate symptom is worth
VAGUE = 0.8  # the most that a cause scores in the model of words for a bare "it hangs"

# The strongest kind of evidence that a job has: stacks and counts, its output, or an account.
Kind = Literal["measured", "printed", "said"]
Scores = Mapping[str, float]


class WordScores(NamedTuple):
    """From the model of words, by cause."""

    whole: Scores
    printed: Scores
    said: Scores

    @classmethod
    def of(cls, wording: Wording, score: Callable[[Wording], Scores]) -> WordScores:
        whole = score(wording)
        if not wording.said:
            return cls(whole, whole, {})
        printed = Wording(Counter(), Counter(), wording.printed)
        return cls(whole, score(printed), score(wording._replace(printed=Counter())))


class Evidence(NamedTuple):
    job: Job
    matcher: Matcher
    kind: Kind
    seen: Seen
    signs: Signs
    features: rank.Table  # from all symptoms
    shown: rank.Table  # from those that do not rest on what somebody says
    wording: Wording
    answers: Mapping[str, Scores]  # by question id, what its answer says for each cause
    supported: frozenset[str]  # the causes that have evidence of their own

    def table(self, words: WordScores, weights: Scores) -> rank.Table:
        """Each cause's features, from the input and from the answers."""
        table = self._input_table(words, weights)
        if not self.answers:
            return table
        support = {name: sum(each[name] for each in self.answers.values()) for name in table}
        return rank.with_answers(table, support, self.kind == "measured", weights)

    def _input_table(self, words: WordScores, weights: Scores) -> rank.Table:
        """Beside output or measurements, prose only breaks ties."""
        if self.kind == "said":
            return rank.with_words(self.features, "words", words.whole)
        printed = words.printed if self.kind == "printed" else {}
        shown = rank.with_words(self.shown, "output-words", printed)
        if not self.job.prose.sentences:
            return shown
        specific = {name: max(0.0, score - VAGUE) for name, score in words.said.items()}
        heard = rank.with_words(self.features, "output-words", printed)
        return rank.break_ties(shown, rank.with_words(heard, "words", specific), weights)


def gather_evidence(job: Job, base: KnowledgeBase, answers: Answers = NO_ANSWERS) -> Evidence:
    described = bool(job.prose.sentences)
    kind: Kind = "printed" if job.log.has_files or not described else "said"
    kind = "measured" if job.measured or job.facts.holds(Fact.DOCTOR) else kind
    matcher = Matcher(job)
    seen = matcher.seen(base.symptoms.values())
    unsaid, attempts = seen, job.attempts
    if described and kind != "said":
        unsaid = Matcher(job, with_prose=False).seen(base.symptoms.values())
        # Prose may explain a message away, as a hang does a time limit, but not a measurement.
        seen = unsaid | seen if kind == "measured" else seen
        unsaid = {name: lines for name, lines in unsaid.items() if name in seen}
        tried = {fix: line for fix, line in attempts.tried.items() if not (line and line.prose)}
        attempts = Attempts(tried, {fix: at for fix, at in attempts.helped.items() if not at.prose})
    features = _features(job, base, seen, job.attempts)
    shown = features if unsaid is seen else _features(job, base, unsaid, attempts)
    told = {
        name: support(base.questions[name], value, base.causes) for name, value in answers.items()
    }
    signs, wording = _signs(base, seen), _wording(job, seen)
    supported = _supported(base, seen, features, told)
    return Evidence(job, matcher, kind, seen, signs, features, shown, wording, told, supported)


def _features(job: Job, base: KnowledgeBase, seen: Seen, attempts: Attempts) -> rank.Table:
    outlived = [
        name
        for name, lines in seen.items()
        if base.symptoms[name].role == "symptom" and lines and all(map(job.log.outlived, lines))
    ]
    return rank.features(base.causes, seen, attempts, outlived)


def _supported(
    base: KnowledgeBase, seen: Seen, features: rank.Table, told: Mapping[str, Scores]
) -> frozenset[str]:
    """By a symptom of some weight that is more than a place, a fix that helped, or answers."""
    particular = {name for name in seen if not base.symptoms[name].generic}
    return frozenset(
        name
        for name, cause in base.causes.items()
        if any(cause.symptoms.get(symptom) in rank.WEIGHTY for symptom in particular)
        or features[name]["helped"]
        or sum(each[name] for each in told.values()) >= TELLING_ANSWERS
        if not features[name]["rules-out"]
    )


def _signs(base: KnowledgeBase, seen: Seen) -> Signs:
    proved = any(
        base.symptoms[name].proves_trouble and not (lines and all(line.prose for line in lines))
        for name, lines in seen.items()
    )
    troubles = {name for name in seen if base.symptoms[name].role == "symptom"}
    firm = any(
        cause.symptoms[name] in rank.FIRM
        for cause in base.causes.values()
        for name in troubles & cause.symptoms.keys()
    )
    return Signs(proved, firm)


def _wording(job: Job, seen: Seen) -> Wording:
    """The words that count: all of a short paste, but only the last and matching lines of a log."""
    lines = [line for ending in job.progress.endings[:20] for line in ending]
    lines += [line for found in seen.values() for line in found if not job.log.outlived(line)]
    lines += [frame.at for process in job.blockers[:20] for frame in process.main.frames[:12]]
    files = [document for document in job.log.documents if not document.pasted]
    short = sum(len(document.lines) for document in files) < SHORT_LOG and not job.tree.processes
    for document in job.log.documents[:20]:
        if document.pasted or short:
            lines += document.lines[:MOST_PASTED_LINES]
    if job.prose.sentences:
        title = next(iter(job.prose.lines))
        lines = [ln for ln in lines if ln == title or not job.log.means("boilerplate", ln.text)]
    # A quoted sentence is part of a line that is already here.
    chosen = set(lines)
    said = (line.text[:2000] for line in job.prose.lines if line in chosen)
    printed = (line.text[:2000] for line in lines if not line.prose)
    return Wording.of("\n".join(said), "\n".join(printed))

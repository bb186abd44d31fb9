"""Search the entries by words, or by a pasted line."""

from __future__ import annotations

from triage.job.build import build_job
from triage.knowledge.base import Hit, KnowledgeBase
from triage.read.model import Inputs
from triage.reason.match import Matcher
from triage.reason.rank import FIRM


def search(words: str, as_output: Inputs, base: KnowledgeBase, limit: int) -> list[Hit]:
    """Symptoms whose patterns match come first, then their firm causes, then matches by words."""
    seen = Matcher(build_job(as_output, base)).seen(base.symptoms.values())
    # A search has no "last line" or "first step": only entries that quote the text itself count.
    matched = [
        symptom
        for symptom in map(base.symptoms.__getitem__, seen)
        if any(part.pattern or part.frame for part in symptom.when.walk())
        or (symptom.role == "symptom" and symptom.proves_trouble)
    ]
    matched.sort(key=lambda symptom: symptom.role == "context")
    hits = [Hit(symptom.id, "symptom", symptom.title) for symptom in matched]
    hits += [
        Hit(cause.id, "cause", cause.title)
        for symptom in matched
        for cause in base.causes.values()
        if cause.symptoms.get(symptom.id) in FIRM
    ]
    return list(dict.fromkeys(hits + base.search(words, limit)))[:limit]

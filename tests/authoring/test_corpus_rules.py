"""The exam stays apart from what the entries were written from. No test prints an exam case."""

from tests.support import ROOT, STUDY
from triage.api import load_knowledge
from triage.authoring.corpus import read_cases
from triage.evaluation.metrics import Share


def threads(folder):
    return {
        case.labels["source"].lower().replace("/pull/", "/issues/") for case in read_cases(folder)
    }


def test_the_exam_shares_no_thread_with_the_study_corpus_or_the_entries():
    base = load_knowledge()
    entries = [*base.symptoms.values(), *base.causes.values(), *base.fixes.values()]
    cited = {source.lower().replace("/pull/", "/issues/") for e in entries for source in e.sources}
    shared = len(threads(ROOT / "corpus" / "exam") & (threads(STUDY) | cited))
    assert shared == 0


def test_intervals_are_wilsons():
    low, high = Share(72, 100).interval()
    assert (round(low, 3), round(high, 3)) == (0.625, 0.799)

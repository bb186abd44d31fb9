"""The ranking, the verdict and the choice of the next check."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import BACKWARD, BATCH, WATCHDOG, WORKER, dump, recording, steps, timeout
from triage import diagnose
from triage.api import load_knowledge
from triage.job.build import build_job
from triage.job.prose import Attempts
from triage.knowledge.entries import Cause
from triage.read.inputs import read_inputs
from triage.reason import rank
from triage.reason.advise import best_check
from triage.reason.evidence import WordScores, gather_evidence
from triage.reason.match import Matcher
from triage.reason.verdict import judge

BASE = load_knowledge()
FITTED = rank.Fitted.from_json(BASE.setting("weights"))
NO_WORDS = WordScores({}, {}, {})
seeded = settings(derandomize=True, deadline=None, database=None)


def cause(name, leads_to=(), fixes=(), **symptoms):
    return name, Cause(name, name, "", "test", "usual", (), symptoms, leads_to, "", fixes, ())


def ranked(causes, seen, tried=(), outlived=()):
    table = rank.features(dict(causes), seen, Attempts(dict.fromkeys(tried), {}), outlived)
    return list(rank.shares(table, FITTED.weights))


def test_one_decisive_symptom_outweighs_several_weak_ones():
    weak = dict.fromkeys("vwxyz", "weak")
    assert ranked([cause("many", **weak), cause("one", a="decisive")], "avwxyz")[0] == "one"


def test_a_consequence_gives_way_to_a_firmly_shown_cause():
    causes = [cause("effect", b="strong", c="weak"), cause("root", ("effect",), a="strong")]
    assert ranked(causes, "abc")[0] == "root"


def test_a_fix_that_failed_lowers_its_cause():
    causes = [cause("first", fixes=("switch",), a="strong"), cause("second", a="strong")]
    assert (ranked(causes, "a")[0], ranked(causes, "a", ["switch"])[0]) == ("first", "second")


def test_a_message_that_the_job_outlived_counts_for_less():
    causes = [cause("old", a="decisive"), cause("new", b="strong")]
    assert (ranked(causes, "ab")[0], ranked(causes, "ab", outlived="a")[0]) == ("old", "new")


scores = st.lists(st.floats(-20, 20), min_size=5, max_size=5)


@seeded
@given(scores, scores)
def test_words_never_put_first_a_cause_that_the_measurements_do_not_allow(measured, words):
    shown = {str(n): {"measured": score} for n, score in enumerate(measured)}
    heard = {name: row | {"words": words[int(name)]} for name, row in shown.items()}
    weights = {"measured": 1.0, "words": 1.0}
    first = next(iter(rank.shares(rank.break_ties(shown, heard, weights), weights)))
    assert measured[int(first)] >= max(measured) - rank.TIE - 1e-9


def test_words_break_a_tie():
    shown = {"a": {"measured": 4.0}, "b": {"measured": 3.5}}
    heard = shown | {"b": {"measured": 3.5, "words": 1.0}}
    weights = {"measured": 1.0, "words": 1.0}
    assert next(iter(rank.shares(rank.break_ties(shown, heard, weights), weights))) == "b"


def test_a_persuasive_account_does_not_overturn_the_stacks():
    story = "# wandb hangs\n\nIt is stuck in wandb.log. Setting WANDB_MODE=offline fixed it.\n"
    assert diagnose(text=story).causes[0].id == "logger-backend-blocked"
    report = diagnose(recording("eight-ranks-label-retry"), text=story)
    assert (report.causes[0].id, report.suspect_ranks) == ("dataset-blocked", (5,))


def test_free_memory_rules_out_a_lack_of_it():
    assert "host-out-of-memory" not in [cause.id for cause in diagnose(recording("asyncio")).causes]


def evidence_of(text):
    return gather_evidence(build_job(read_inputs(texts={"log": text}), BASE), BASE)


def test_words_alone_never_make_a_diagnosis():
    certain = {"storage-stall": 9.0, "TROUBLE": 9.0}
    judgement = judge(evidence_of(steps(40)), WordScores(certain, certain, {}), FITTED)
    assert (judgement.verdict, next(iter(judgement.probabilities))) == (
        "uncertain",
        "storage-stall",
    )


def test_a_finished_run_has_no_causes():
    judgement = judge(evidence_of(steps(5) + "Training finished\n"), NO_WORDS, FITTED)
    assert (judgement.verdict, judgement.probabilities) == ("nothing-found", {})


@pytest.mark.parametrize(("rounds", "verdict"), [(1, "uncertain"), (2, "diagnosed")])
def test_a_place_that_healthy_jobs_pass_through_takes_two_dumps(rounds, verdict):
    text = dump(10, *BACKWARD) + dump(11, *BATCH)
    text += dump(21, "__getitem__ (data.py:41)", *WORKER, state="active", parent=11)
    judgement = judge(evidence_of(rounds * text), NO_WORDS, FITTED)
    assert (judgement.verdict, next(iter(judgement.probabilities))) == (verdict, "dataset-blocked")


def check_for(probabilities, tried=()):
    job = build_job(read_inputs(texts={"log": "torchrun train.py\n"}), BASE, tried)
    return best_check(probabilities, job, Matcher(job), BASE)


def test_the_next_check_separates_the_leading_causes():
    leading = {"gpu-p2p-broken": 0.5, "dataset-blocked": 0.5}
    check = check_for(leading)
    assert {outcome.causes for outcome in check.outcomes} >= {(name,) for name in leading}
    again = check_for(leading, [check.id])
    assert again is None or again.id != check.id


def test_no_check_is_offered_for_a_single_cause():
    assert check_for({"gpu-p2p-broken": 1.0}) is None


def test_a_cause_is_not_confirmed_by_a_setting_that_is_in_force():
    def confirm(log):
        text = "NCCL INFO Connected all rings\n" + log + timeout(0, 1) + timeout(1, 1)
        causes = diagnose(text=text, signatures=BASE).causes
        return [cause.confirm for cause in causes if cause.id == "gpu-p2p-broken"]

    assert "NCCL_P2P_DISABLE=1" in confirm("")[0]
    report = diagnose(WATCHDOG, signatures=BASE, tried="disable-nccl-p2p")
    (cause,) = [cause for cause in report.causes if cause.id == "gpu-p2p-broken"]
    assert cause.confirm.startswith("Its usual test was tried")
    assert "NCCL_P2P_DISABLE" not in "".join(
        confirm("NCCL INFO NCCL_P2P_DISABLE set by environment to 1.\n")
    )

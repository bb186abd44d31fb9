"""What a report may claim: no remedy without evidence, and nobody dismissed."""

import json

import pytest

from tests.support import STUDY, recording, steps, timeout
from triage import diagnose, render_report
from triage.api import load_knowledge
from triage.authoring.examples import example_inputs
from triage.explain.report import diagnosis
from triage.reason.rank import Fitted
from triage.render import wording

BASE = load_knowledge()
FORMATS = ("text", "markdown", "html")


def founding(name):
    return diagnose(STUDY / "founding" / name / "input", signatures=BASE)


def offered(report):
    return {fix.id for cause in report.causes for fix in cause.fixes}


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("name", ["load-checkpoint-then-trains", "leaked-semaphores"])
def test_a_cause_without_evidence_gets_no_percentage_and_no_remedy(name, form):
    report = founding(name)
    first, text = report.causes[0], render_report(report, form)
    assert "The cause is not known." in text
    assert first.id in text
    assert f"possible, {first.probability:.0%}" not in text
    assert first.fixes[0].title not in text


def test_no_probability_is_a_cap():
    for curve in Fitted.from_json(BASE.setting("weights")).calibrations.values():
        for grounded in (True, False):
            chances = [curve.probability(share, grounded) for share in (0.3, 0.9, 0.999, 0.99999)]
            assert chances == sorted(set(chances))
            assert chances[-1] < 1


def test_a_capture_without_stacks_says_so_and_does_not_guess():
    record = json.dumps({"kind": "no-stacks", "value": "denied"})
    report = diagnosis(example_inputs({"measurements.jsonl": record}, STUDY, ()), BASE)
    assert report.summary == "No stack could be read, since ptrace was denied."
    assert "SYS_PTRACE" in report.next_steps[-1]
    assert (wording.leading_causes(report), report.usual_causes) == ([], ())


def test_a_fix_counts_and_ranks_by_the_people_who_had_the_cause():
    cases = [json.loads(path.read_text()) for path in STUDY.glob("*/*/case.json")]
    for cause in diagnose(recording("opencv-in-workers"), signatures=BASE).causes:
        rows = [r for c in cases if cause.id in (c["causes"] or ()) for r in c.get("fixes", ())]
        for fix in cause.fixes:
            assert fix.worked == sum(row["worked"] for row in rows if row["fix"] == fix.id)
        general = [f for f in cause.fixes if f.kind != "check" and not BASE.fixes[f.id].only_if]
        scores = [fix.worked + fix.verified - fix.failed for fix in general]
        assert scores == sorted(scores, reverse=True)


@pytest.mark.parametrize(
    ("name", "fix"),
    [
        ("stuck-after-load-checkpoint", "use-gloo"),
        ("watchdog-allreduce-timeout", "use-gloo"),
        ("epoch-boundary-numba-lines", "nccl-blocking-wait"),
        ("flattened-log-stuck-before-first-step", "import-cv2-first"),
    ],
)
def test_what_helped_in_a_founding_thread_is_within_reach(name, fix):
    assert BASE.fixes[fix].title in render_report(founding(name), verbose=True, width=200)


@pytest.mark.parametrize(
    "files",
    [
        {"log": "node1:1:2 [0] NCCL INFO NCCL_P2P_LEVEL set by environment to LOC\n"},
        {"log": "+ export NCCL_P2P_DISABLE=1\n"},
        {"issue.md": "# It hangs\n\nMy launch script has NCCL_P2P_DISABLE=1 in it.\n"},
    ],
)
def test_what_is_in_force_is_not_offered(files):
    timeouts = {"train.log": "".join(timeout(rank, sequence=1) for rank in range(2))}
    assert "disable-nccl-p2p" in offered(diagnose(files=timeouts, signatures=BASE))
    assert "disable-nccl-p2p" not in offered(diagnose(files=timeouts | files, signatures=BASE))


def test_a_cost_of_none_is_left_out():
    assert wording.cost("None.") == ""
    assert wording.cost("None, but it hides a leak.") == "It hides a leak."
    assert wording.cost("Slower loading.") == "Cost: Slower loading."


def test_similar_reports_share_more_than_common_words():
    visdom = (
        "# pix2pix stops\n\nCycleGAN training is stuck after an epoch. Visdom is not running.\n"
    )
    assert diagnose(text=visdom, signatures=BASE).similar
    assert diagnose(text=steps(40), signatures=BASE).similar == ()


TEMPLATE = """# {}

### Checklist
- [x] I have searched the existing issues
### Describe the bug
{}
### Expected behavior
A clear result, with a good picture quality and the usual accuracy.
"""


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Stuck at 23%", "![image](a.png)"),
        ("help", "the app just freezes when I press the button"),
        ("Question", "Why is it stuck here?"),
        ("[Bug]: hangs", "_No response_"),
        ("Nothing happens", '<img width="600" src="a.png">'),
        ("What is wrong?", "My computer has been frozen since this morning."),
        ("No progress after this line", "![x](a.png)"),
        ("求助", "一直卡在这里"),
        ("问题", "运行之后就没反应了，如图"),
        ("运行到一半不动了", "![图片](a.png)"),
    ],
)
def test_somebody_who_says_that_it_is_stuck_is_never_dismissed(title, body):
    for text in (f"# {title}\n\n{body}\n", TEMPLATE.format(title, body)):
        report = diagnose(files={"issue.md": text}, signatures=BASE)
        assert report.verdict == "uncertain"
        assert any("paste the text" in step for step in report.next_steps) == ("a.png" in body)


@pytest.mark.parametrize(
    "title",
    [
        "Training is not stuck, but the pictures look wrong",
        "Training is stuck at a loss of 0.69",
        "How do I freeze the backbone?",
        "训练不会卡住，但是精度很低",
    ],
)
def test_other_uses_of_the_words_are_left_alone(title):
    assert diagnose(files={"issue.md": f"# {title}\n"}, signatures=BASE).verdict == "nothing-found"

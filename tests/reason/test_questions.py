"""Questions: which are asked, and what answers may change."""

import json
import os
import pty
import subprocess
import sys

import pytest

from tests.support import ROOT, recording, run, steps, timeout
from triage import KnowledgeError, diagnose
from triage.api import load_knowledge

BASE = load_knowledge()
POST = "# DDP training hangs\n\nFour GPUs, no error.\n"
OWN = """text: Does the blob cache's dashboard show errors?
effort: known
answers:
  - {value: yes, label: It shows errors, causes: [data-dependent-graph, uneven-batches]}
  - {value: no, label: It is green, usual: true}
"""


def asked(report):
    return [question.id for question in report.questions]


def test_only_an_uncertain_report_asks():
    assert 1 <= len(diagnose(text=POST).questions) <= 3
    assert diagnose(recording("small-dev-shm")).questions == ()
    assert diagnose(recording("healthy-ddp-finished")).questions == ()


def test_answering_every_question_in_turn_never_repeats_one_or_asks_what_the_post_says():
    text = POST + "It works on one GPU. All GPUs are stuck at 100% utilization.\n"
    answers = {}
    while (report := diagnose(text=text, answers=answers, signatures=BASE)).questions:
        assert not set(asked(report)) & {*answers, "one-gpu", "gpu-load", "job-size"}
        answers[report.questions[0].id] = report.questions[0].answers[-1].value
    assert report.to_dict()["answers"] == answers != {}


@pytest.mark.parametrize(
    ("question", "cause"),
    [("unequal-batches", "uneven-batches"), ("branching", "data-dependent-graph")],
)
def test_an_answer_ranks_again(question, cause):
    log = steps(40) + "".join(timeout(rank) for rank in range(4))
    first = diagnose(text=log, answers={question: "yes"}).causes[0]
    assert (first.id, len(first.answers)) == (cause, 1)
    assert diagnose(text=log, answers={question: "no"}).causes[0].id != cause


@pytest.mark.parametrize("name", ["eight-ranks-label-retry", "meter-relocks", "small-dev-shm"])
def test_answers_do_not_overturn_stacks_or_a_firm_message(name):
    cause = diagnose(recording(name)).causes[0].id
    contrary = {
        question.id: min(question.answers, key=lambda answer: cause in answer.causes).value
        for question in BASE.questions.values()
    }
    assert diagnose(recording(name), answers=contrary).causes[0].id == cause


def test_an_unknown_id_or_value_is_refused_with_the_valid_ones():
    with pytest.raises(KnowledgeError, match=r"'one-gp'; the ids are .*one-gpu"):
        diagnose(text=POST, answers={"one-gp": "yes"})
    for answer in ("gpu-load=high", "gpu-load"):
        done = run("-", "--answer", answer, stdin=POST)
        assert (done.returncode, "busy or idle" in done.stderr) == (2, True)


def test_a_private_folder_adds_a_question(tmp_path):
    file = tmp_path / "questions" / "blob-dashboard.yaml"
    file.parent.mkdir()
    file.write_text(OWN)
    assert "blob-dashboard" in asked(diagnose(text=POST, signatures=tmp_path))
    file.write_text(OWN.replace("uneven-batches", "uneven-batch"))
    assert "unknown cause 'uneven-batch'" in run("kb", "lint", tmp_path).stdout
    file.write_text(OWN.replace("value: no", "value: yes"))
    assert "different values" in run("kb", "lint", tmp_path).stdout


def test_ask_puts_the_questions_on_a_terminal_and_nowhere_else(tmp_path):
    post = tmp_path / "issue.md"
    post.write_text(POST)
    first = diagnose(post).questions[0]
    keys, terminal = pty.openpty()
    os.write(keys, b"what\n2\n\n\n")
    command = [sys.executable, "-m", "triage", post, "--ask", "--json"]
    done = subprocess.run(command, stdin=terminal, capture_output=True, cwd=ROOT, check=True)
    os.close(keys)
    os.close(terminal)
    assert first.text in done.stderr.decode()
    assert json.loads(done.stdout)["answers"] == {first.id: first.answers[1].value}
    assert "needs a terminal" in run(post, "--ask").stderr

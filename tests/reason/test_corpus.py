"""The real cases that the project starts from, and the shape of every report."""

import json
from importlib.resources import files

import jsonschema
import pytest

from tests.support import STUDY, WATCHDOG, recording, seen
from triage import diagnose

SCHEMA = json.loads(files("triage").joinpath("report.schema.json").read_text())
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)


def cases(*groups):
    folders = sorted(folder for group in groups for folder in (STUDY / group).iterdir())
    return pytest.mark.parametrize("folder", folders, ids=lambda folder: folder.name)


@cases("founding")
def test_founding_case(folder):
    case = json.loads((folder / "case.json").read_text())
    report = diagnose(folder / "input")
    VALIDATOR.validate(report.to_dict())
    assert seen(report) >= set(case.get("signatures", ()))
    assert not seen(report) & set(case.get("not_signatures", ()))
    if case["causes"] == []:
        assert report.verdict != "diagnosed"
    else:
        assert report.verdict != "nothing-found"
    if case["causes"]:
        assert {cause.id for cause in report.causes[:3]} & set(case["causes"])


@cases("recordings")
def test_recording_blames_no_innocent_rank_and_names_its_cause(folder):
    case = json.loads((folder / "case.json").read_text())
    report = diagnose(folder / "input")
    VALIDATOR.validate(report.to_dict())
    assert set(report.suspect_ranks) <= set(case.get("culprit_ranks", report.suspect_ranks))
    if case["causes"]:
        assert {cause.id for cause in report.causes[:3]} & set(case["causes"])
    else:
        assert (report.verdict != "diagnosed", report.suspect_ranks) == (True, ())
    assert sum(cause.probability for cause in report.causes) <= 1.005


def test_the_schema_describes_every_field():
    assert {*diagnose(WATCHDOG).to_dict(), "trials", "fixed_by"} == set(SCHEMA["properties"])


def test_the_launchers_root_cause_was_only_waiting():
    report = diagnose(WATCHDOG)
    assert "Ranks 0, 4 and 6 did not report." in report.summary
    assert 'The launcher\'s "Root Cause", rank 3, was only waiting.' in report.notes
    assert report.suspect_ranks == ()


def test_evidence_points_at_the_right_line():
    report = diagnose(WATCHDOG)
    lines = (WATCHDOG / "log.txt").read_text().split("\n")
    for evidence in report.signature("nccl-watchdog-timeout").evidence:
        assert evidence.text in lines[evidence.line - 1]


def test_counts_come_from_the_corpus():
    rows = [
        (row, case["source"])
        for case in (json.loads(path.read_text()) for path in STUDY.rglob("case.json"))
        for row in case.get("fixes", ())
        if row["fix"] == "turn-off-visdom"
    ]
    fixes = {fix.id: fix for fix in diagnose(recording("rec-32")).causes[0].fixes}
    fix = fixes["turn-off-visdom"]
    assert fix.worked == sum(row["worked"] for row, _ in rows) >= 2
    assert set(fix.sources) == {source for row, source in rows if row["worked"] or row["failed"]}


def test_an_uncertain_report_names_a_check_and_what_each_result_means():
    report = diagnose(text="# DDP hangs after the first epoch\n\nFour GPUs, no error.\n")
    assert report.verdict == "uncertain"
    assert len(report.check.outcomes) >= 2
    named = {name for outcome in report.check.outcomes for name in outcome.causes}
    assert named <= {cause.id for cause in report.causes}


def test_dumps_that_show_progress_outweigh_the_word_that_it_hangs():
    report = diagnose(recording("rec-21"), text="# My training hangs\n\nIt hangs in epoch one.\n")
    assert (report.verdict, report.suspect_ranks) == ("uncertain", ())
    assert "moving" in report.summary

"""Whole diagnoses of the synthetic cases in forms/, each of which was once misread."""

import json
from pathlib import Path

import pytest

from triage import diagnose

CASES = sorted(Path(__file__).with_name("forms").iterdir())


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
def test_the_report_is_that_of_the_clean_log(folder):
    case = json.loads((folder / "case.json").read_text())
    report = diagnose(folder / "input")
    assert (report.verdict == "nothing-found") == (case["causes"] == [])
    assert report.verdict in case.get("verdicts", [report.verdict])
    if case["causes"]:
        assert report.causes[0].id in case["causes"]
    assert list(report.suspect_ranks) == case.get("culprit_ranks", [])
    assert all(words in report.summary.lower() for words in case.get("says", []))
    assert not any(words in json.dumps(report.to_dict()) for words in case.get("not_says", []))

"""Pieces, lists of alternatives, and what the lint says of a pattern."""

import re

import pytest

from tests.authoring.test_private import SYMPTOM, folder
from tests.support import ROOT, run, seen
from triage import diagnose
from triage.authoring.loader import Entry, load_entries
from triage.authoring.pattern_lint import long_patterns, slow_patterns
from triage.authoring.pieces import expand
from triage.authoring.validation import PATTERN, Reference

LINE = "'blobcache: no reply after \\d+ s'"
PIECES = {"pet": "cat|dog", "pets": "(?&pet)s", "loop": "a(?&loop)"}


def test_a_piece_is_one_group_and_may_use_another():
    assert expand("my (?&pets)+", PIECES) == "my (?:(?:cat|dog)s)+"


@pytest.mark.parametrize("source", ["[(?&pet)]", r"(\(?&pet)", "(?x) a # (?&pet)", "{pet}"])
def test_a_pattern_that_python_accepts_keeps_its_meaning(source):
    assert expand(source, PIECES) == source


def test_a_character_class_beside_a_piece_is_left_alone():
    assert expand("[(?&pet)](?&pet)", PIECES) == "[(?&pet)](?:cat|dog)"


@pytest.mark.parametrize(
    ("source", "problem"), [("(?&pett)", "did you mean pet"), ("(?&loop)", "uses itself")]
)
def test_a_wrong_piece_is_named(source, problem):
    with pytest.raises(re.error, match=problem):
        expand(source, PIECES)


def test_pieces_cannot_grow_without_bound():
    doubling = {f"p{n}": f"(?&p{n + 1})(?&p{n + 1})" for n in range(60)} | {"p60": "a"}
    with pytest.raises(re.error, match="longer than"):
        expand("(?&p0)", doubling)


def test_private_entries_use_their_own_pieces_and_the_built_in_ones(tmp_path):
    folder(tmp_path, SYMPTOM.replace(LINE, "['(?&store): (?&hang)', '(?i)blob outage']"))
    (tmp_path / "vocabulary").mkdir()
    (tmp_path / "vocabulary/words.yaml").write_text("pieces: {store: [blobcache, blobstore]}")
    lines = {"blobstore: stuck": True, "BLOB OUTAGE": True, "BLOBSTORE: stuck": False}
    for line, matches in lines.items():
        assert ("blob-cache" in seen(diagnose(text=line, signatures=tmp_path))) == matches


def test_a_group_cannot_span_two_alternatives(tmp_path):
    _, faults = load_entries(folder(tmp_path, SYMPTOM.replace(LINE, "['blob(cache', 'store)']")))
    assert "bad pattern 'blob(cache'" in faults[0].problem


def test_a_long_pattern_is_a_warning_and_no_fault(tmp_path):
    long = LINE[:-1] + "".join(f"|blobcache: error E{n}" for n in range(12)) + "'"
    done = run("kb", "lint", folder(tmp_path, SYMPTOM.replace(LINE, long)))
    assert done.returncode == 0
    assert "blob-cache.md: warning: the pattern" in done.stdout
    assert done.stdout.endswith("0 faults, 1 warning\n")


def test_the_built_in_patterns_are_short_enough_to_review():
    entries, _ = load_entries(ROOT / "signatures")
    assert [e.id for e in entries if any(long_patterns(e))] == []


def test_a_built_in_pattern_is_tried_on_the_engine_that_has_no_time_limit():
    source = r"stuck (\w+)+!"
    entry = Entry("x", "symptom", "x.md", {}, patterns={Reference(PATTERN, source): source})
    assert "backtracks" in next(slow_patterns(entry, private=False))

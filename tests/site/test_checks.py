from types import SimpleNamespace

from triage.knowledge.entries import Outcome
from triage.site.checks import separating_checks

CAUSES = [SimpleNamespace(id=name, fixes=()) for name in "abcdef"]


def check(name, *outcomes):
    rows = [Outcome(f"result {number}", tuple(ids)) for number, ids in enumerate(outcomes)]
    return SimpleNamespace(id=name, outcomes=rows, only_if=None)


def chosen(*checks, most=1):
    return [each.fix.id for each in separating_checks(CAUSES, checks, most)]


def test_parting_the_first_two_causes_beats_naming_many():
    assert chosen(check("wide", "ab", "cdef"), check("sharp", "a", "b")) == ["sharp"]


def test_no_check_is_better_than_one_that_leaves_the_leading_causes_together():
    assert (
        chosen(check("tail", "abcd", "ef"), check("others", "b", "c"), check("x", "a", "z")) == []
    )


def test_a_cause_with_either_result_is_left_out_and_named():
    (found,) = separating_checks(CAUSES, [check("mixed", "ab", "bc")], 1)
    assert [row.causes for row in found.outcomes] == [("a",), ("c",)]
    assert [cause.id for cause in found.untold] == ["b", "d"]


def test_a_further_check_must_part_something_new():
    checks = check("first", "a", "bc"), check("again", "a", "b"), check("new", "b", "c")
    assert chosen(*checks, most=3) == ["first", "new"]

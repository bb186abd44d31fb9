"""Conditions are true, false or unknown, whatever the order of their parts."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from triage.knowledge.conditions import Condition
from triage.reason.match import Truth, prove

T, F, U = (Condition("fact", name=name) for name in "TFU")
VALUES = {"T": True, "F": False, "U": None}


def combined(kind, *parts):
    return Condition(kind, parts=tuple(parts))


def truth(condition):
    def decide(leaf):
        return Truth(VALUES[leaf.name])

    proved = [value for value in (True, False) if prove(condition, value, decide) is not None]
    assert len(proved) < 2
    return proved[0] if proved else None


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        (combined("all", U, F), False),
        (combined("all", F, U), False),
        (combined("all", T, U), None),
        (combined("all", T, T), True),
        (combined("any", U, T), True),
        (combined("any", F, U), None),
        (combined("any", F, F), False),
        (combined("not", U), None),
        (combined("not", combined("all", U, F)), True),
    ],
)
def test_truth_table(condition, expected):
    assert truth(condition) is expected


conditions = st.recursive(
    st.sampled_from([T, F, U]),
    lambda inner: st.one_of(
        inner.map(lambda part: combined("not", part)),
        st.tuples(st.sampled_from(["all", "any"]), st.lists(inner, min_size=1, max_size=3)).map(
            lambda pair: combined(pair[0], *pair[1])
        ),
    ),
    max_leaves=10,
)
seeded = settings(derandomize=True, deadline=None, database=None)


@seeded
@given(conditions, st.randoms(use_true_random=False))
def test_the_order_of_parts_changes_nothing(condition, random):
    def shuffled(each):
        parts = [shuffled(part) for part in each.parts]
        return each._replace(parts=tuple(random.sample(parts, len(parts))))

    assert truth(shuffled(condition)) is truth(condition)


@seeded
@given(conditions, conditions)
def test_de_morgan(first, second):
    negations = combined("any", combined("not", first), combined("not", second))
    assert truth(combined("not", combined("all", first, second))) is truth(negations)

"""The wait-for graph, on records built by hand."""

from hypothesis import given, settings
from hypothesis import strategies as st

from triage.job.analyse.graph import follow_waits
from triage.job.observe.state import Failure, Observation, RankState, Wait, merge
from triage.read.model import Line

LINE = Line("synthetic", 1, "")
WORLD = ("recorder", "0")
seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def waiting(rank, sequence=9, name="ALLREDUCE", size=4096, group=WORLD, enqueued=None):
    kinds = frozenset({"reduction-operation"} if "REDUCE" in name else ())
    wait = Wait(group, sequence, name, size, LINE, kinds)
    return RankState(rank, LINE, enqueued={group: enqueued or sequence}, waits=(wait,))


def idle(rank, enqueued=8, group=WORLD):
    return RankState(rank, LINE, enqueued={group: enqueued})


def pairwise(rank, name, peer):
    wait = Wait(WORLD, 3, name, 64, LINE, frozenset({"pairwise-operation"}), peer=peer)
    return RankState(rank, LINE, waits=(wait,))


def follow(*states, size=None, members=None, most_absent=0):
    merged = merge([Observation(states)])
    waits = follow_waits(merged, members or {}, size or len(merged), most_absent)
    return waits.outcome, sorted(waits.suspects)


def test_the_waits_end_at_the_rank_that_has_not_enqueued():
    assert follow(waiting(0), idle(1), waiting(2)) == ("behind", [1])


def test_a_chain_through_two_groups_ends_at_its_last_rank():
    pair, row = ("recorder", "pair"), ("recorder", "row")
    states = waiting(0, group=row), waiting(1, 4, group=pair), idle(1, group=row), idle(2, 3, pair)
    assert follow(*states, members={row: (0, 1), pair: (1, 2)}) == ("behind", [2])


def test_a_rank_outside_the_group_is_not_waited_for():
    states = waiting(0), waiting(1), idle(2)
    assert follow(*states, members={WORLD: (0, 1)})[1] == []


def test_a_chain_of_receives_ends_at_the_rank_that_never_sent():
    states = idle(0), pairwise(1, "RECV", 0), pairwise(2, "RECV", 1)
    assert follow(*states) == ("behind", [0])


def test_a_send_and_its_receive_wait_for_nobody():
    assert follow(pairwise(0, "SEND", 1), pairwise(1, "RECV", 0)) == ("unknown", [])


def test_two_sends_form_a_cycle_with_no_odd_side():
    assert follow(pairwise(0, "SEND", 1), pairwise(1, "SEND", 0)) == ("cycle", [])


def test_in_a_cycle_the_minority_is_the_suspect():
    assert follow(waiting(0), waiting(1, name="BROADCAST"), waiting(2)) == ("cycle", [1])


def test_at_a_tie_the_side_that_left_the_step_is_the_suspect():
    assert follow(waiting(0, size=1), waiting(1)) == ("cycle", [0])
    assert follow(waiting(0, size=2048), waiting(1)) == ("cycle", [])


def test_two_ranks_of_many_do_not_show_which_side_the_rest_are_on():
    assert follow(waiting(0, size=1), waiting(1), size=64) == ("cycle", [])


def test_nobody_is_named_when_all_have_joined():
    assert follow(*map(waiting, range(4))) == ("together", [])


def test_a_lone_waiter_is_odd_only_when_all_the_others_are_seen():
    assert follow(waiting(0), idle(1), idle(2)) == ("ahead", [0])
    assert follow(waiting(0), idle(1), idle(2), size=8) == ("behind", [1, 2])


def test_a_rank_that_enqueues_but_does_not_complete_is_stalled():
    assert follow(waiting(0), waiting(1, 4, enqueued=9), waiting(2)) == ("stalled", [1])
    assert follow(waiting(0), waiting(1, 8, enqueued=9), waiting(2))[1] == []


def test_a_failure_explains_the_ranks_that_are_behind():
    failed = RankState(2, LINE, failure=Failure(2, LINE, "exception", "KeyError"))
    assert follow(waiting(0), idle(1), failed) == ("failed", [2])


def test_an_unseen_rank_is_named_only_where_absence_is_proof():
    states = waiting(0), waiting(1), waiting(3)
    assert follow(*states, size=4) == ("unknown", [])
    assert follow(*states, size=4, most_absent=1) == ("absent", [2])
    assert follow(*states, size=5, most_absent=1) == ("unknown", [])


def test_sources_add_to_each_other():
    """The watchdog misses a call that NCCL blocks in, and the recorder has it."""
    watchdog = ("watchdog", "0")
    counters = [waiting(0, group=watchdog), waiting(1, group=watchdog), idle(2, group=watchdog)]
    recorders = [waiting(0), waiting(1), waiting(2, size=1)]
    assert follow(*counters) == ("behind", [2])
    assert follow(*counters, *recorders) == ("cycle", [2])


MAKERS = (
    waiting,
    waiting,
    idle,
    lambda rank: waiting(rank, size=1),
    lambda rank: waiting(rank, name="BROADCAST"),
    lambda rank: waiting(rank, 4, enqueued=9),
    lambda rank: waiting(rank, group=("watchdog", "0")),
    lambda rank: RankState(rank, LINE, gone=True),
)


@seeded
@given(st.lists(st.sampled_from(MAKERS), min_size=2, max_size=7), st.randoms(use_true_random=False))
def test_renumbering_the_ranks_renumbers_the_suspects(makers, random):
    numbers = random.sample(range(len(makers)), len(makers))
    outcome, suspects = follow(*(make(rank) for rank, make in enumerate(makers)))
    renumbered = follow(*(make(rank) for rank, make in zip(numbers, makers, strict=True)))
    assert renumbered == (outcome, sorted(numbers[rank] for rank in suspects))
    assert len(suspects) < len(makers) or outcome == "gone"

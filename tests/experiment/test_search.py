"""The choice of trials and the judgement of their outcomes, with scripted runs."""

import itertools
from pathlib import Path

import pytest

from tests.support import steps
from triage.api import load_knowledge
from triage.capture.bundle import Bundle
from triage.capture.system.logs import log_of
from triage.capture.system.machine import Machine
from triage.experiment.conclusion import conclude
from triage.experiment.model import Run, Stopped
from triage.experiment.reach import Reach
from triage.experiment.search import Search
from triage.experiment.usage import Usage

BASE = load_knowledge()
LOG = b"node01:41:41 [0] NCCL INFO Channel 00 : 0[0] -> 1[1] via P2P/IPC\n"  # synthetic


class Scripted:
    """`works` is given the variables of each run."""

    def __init__(self, works, backend="nccl", **variables):
        self.placeholders = {"interface": "eth0"}
        self._works = works
        self._usage = Usage(backends={backend}, variables={k: {v} for k, v in variables.items()})

    def run(self, change):
        worked = self._works(change.variables(self.placeholders) if change else {})
        bundle = Bundle()
        bundle.add_log(log_of("output", LOG, cut=False))
        bundle.add_node("node01", [], Machine(), [{"kind": "world-size", "value": 2}])
        outcome = "finished" if worked else "stalled"
        return Run(change, "", outcome, "", 1, Path("log"), self._usage, not worked, bundle)


def searched(works, most=30, **options):
    search = Search(Scripted(works, **options), BASE, most)
    search.run()
    return search


def tried(search):
    return [run.change.fix for run in search.runs if run.change]


def test_the_likeliest_fix_comes_first():
    search = searched(lambda variables: "NCCL_P2P_DISABLE" in variables)
    assert tried(search) == ["disable-nccl-p2p"] * 2
    assert search.fixed.fix == "disable-nccl-p2p"


@pytest.mark.parametrize(
    ("variable", "fix", "cause"),
    [
        ("NCCL_NVLS_ENABLE", "disable-nvls", "nvlink-fabric-fault"),
        ("NCCL_CUMEM_ENABLE", "disable-nccl-cumem", "library-version-bug"),
        ("NCCL_SOCKET_IFNAME", "set-socket-ifname", "wrong-network-interface"),
        ("NCCL_NET", "disable-nccl-ib", "rdma-fault"),
    ],
)
def test_outcomes_move_the_ranking_and_one_variable_is_found(variable, fix, cause):
    search = searched(lambda variables: variable in variables)
    assert (search.fixed.fix, list(search.fixed.variables({}))) == (fix, [variable])
    assert search.report().causes[0].id == cause


def test_two_variables_that_are_both_needed_stay_together():
    search = searched(lambda variables: {"NCCL_P2P_DISABLE", "NCCL_IB_DISABLE"} <= set(variables))
    assert search.fixed.fix == "disable-nccl-p2p-and-ib"


def test_what_is_in_force_or_cannot_matter_is_skipped():
    assert "disable-nccl-p2p" not in tried(searched(lambda _: False, NCCL_P2P_DISABLE="1"))
    assert not any("nccl" in fix for fix in tried(searched(lambda _: False, backend="gloo")))


def test_where_nothing_works_it_says_what_is_ruled_out():
    search = searched(lambda _: False, most=3)
    remarks = " ".join(conclude(search, BASE, {}).remarks)
    assert (search.ending, len(tried(search))) == ("out-of-trials", 3)
    assert "Ruled out as fixes: disable-nccl-p2p" in remarks
    assert "Next in line" in remarks


@pytest.mark.parametrize("pattern", ["s" + "w" * 50, "sw", "ssw", "swsw" + "w" * 50])
def test_a_hang_that_comes_and_goes_by_itself_credits_nothing(pattern):
    script = itertools.cycle(pattern)
    assert searched(lambda _: next(script) == "w", most=10).fixed is None


def test_a_hang_that_is_random_takes_more_runs():
    unchanged = itertools.cycle([False, True])
    search = searched(lambda v: "NCCL_P2P_DISABLE" in v or next(unchanged))
    assert search.fixed.fix == "disable-nccl-p2p"
    assert search.tally(search.fixed).passes > 2


def test_one_trial_is_still_checked_against_an_unchanged_run():
    search = searched(lambda variables: "NCCL_P2P_DISABLE" in variables, most=1)
    assert (len(search.runs), search.tally(search.fixed).luck) == (3, 0.25)


def test_no_fix_is_credited_before_the_unchanged_run():
    def works(variables):
        if not variables and next(count):
            raise Stopped("out-of-time")
        return bool(variables)

    count = itertools.count()
    search = searched(works)
    assert (search.fixed, search.ending) == (None, "out-of-time")
    assert "too few runs" in conclude(search, BASE, {}).remarks[0]


def reach(text):
    found = Reach()
    found.add(text)
    return found


def bars(epochs):
    bar = "\r{0}0%|##| {0}/10 [00:01<00:02, 3.0it/s]"
    return "".join(bar.format(n) for _ in range(epochs) for n in (0, 4, 10)) + "\n"


@pytest.mark.parametrize(
    ("stall", "trial", "past"),
    [
        (steps(20), steps(21), False),
        (steps(20), steps(45), True),
        (bars(3), bars(4), False),
        (bars(3), bars(7), True),
        ("loading\n", steps(3), True),
        ("loading\n", "".join(f"Retrying, attempt {n}\n" for n in range(99)), False),
        ("loading\n", "".join(f"wrote shard {n}\n" for n in range(20)), True),
    ],
)
def test_clearly_past_means_twice_as_far(stall, trial, past):
    assert reach(trial).is_past(reach(stall)) == past


@pytest.mark.parametrize(
    ("stall", "trial", "did_the_work"),
    [
        (steps(20), steps(20) + "done\n", True),
        (steps(20), steps(5) + "done\n", False),
        (steps(50), steps(20, first=40), True),  # resumed
        ("start\nloading\n", "start\nloading\n", True),
        ("start\nloading\n", "start\n", False),
        ("start\nERROR: a worker has died\n", "start\n", True),
        ("Epoch 1\nterminate called\n", "Epoch 1\nEpoch 2\n", True),
        ("start\nloading\n", "start\nloading\nNo samples found\n", False),
        ("start\nconnecting\n", "start\noffline\nresult 0.9\n", True),
        ("start\n", "start\nTraceback (most recent call last):\nKeyError: 3\n", False),
    ],
)
def test_an_exit_with_0_must_have_done_the_work(stall, trial, did_the_work):
    assert (not reach(trial).shortfall(reach(stall))) == did_the_work

import json
import os
import pickle
import random
from contextlib import suppress

import pytest

from tests.read.stacks.reading import RECORDINGS, SAMPLES
from triage.errors import InputError
from triage.read.model import NOWHERE, Origin
from triage.read.stacks import looks_structured, plain_pickle, read_structured

NCCL = {
    "version": "2.9",
    "pg_config": {"0": {"ranks": "[0, 1, 2]"}, "37": {"ranks": "[1, 2]"}, "100": {"ranks": "[1]"}},
    "pg_status": {
        local_id: {"last_enqueued_collective": count, "last_completed_collective": count - 1}
        for local_id, count in [("0", 5), ("4", 9), ("10", 0)]
    },
    "entries": [
        {
            "pg_id": 4,
            "process_group": ("37", "PIPELINE"),
            "collective_seq_id": 2,
            "p2p_seq_id": 9,
            "is_p2p": True,
            "profiling_name": "nccl:send 0->1",
            "input_sizes": [[4096, 1]],
            "input_dtypes": ["BFloat16"],
            "state": "started",
            "retired": False,
            "duration_ms": 0.5,
            "time_created_ns": 1758610505933256934,
        }
    ],
}


def read(path):
    data = path.read_bytes()
    assert looks_structured(data[:4096])
    return read_structured(path.name, data, NOWHERE)


@pytest.mark.parametrize("protocol", [2, 3, 4, 5, "json"])
def test_counters_are_keyed_by_the_name_that_ranks_share(protocol):
    data = json.dumps(NCCL).encode() if protocol == "json" else pickle.dumps(NCCL, protocol)
    trace = read_structured("run7/_dump_12", data, NOWHERE)
    assert trace.rank == 12
    assert trace.status == {"0": (5, 4), "37": (9, 8), "100": (0, -1)}
    assert trace.members == {"0": (0, 1, 2), "37": (1, 2), "100": (1,)}
    assert trace.operations == [
        ("37", 9, "send 0->1", ((4096, 1),), ("BFloat16",), True, "started", False, ())
    ]


def test_counters_that_cannot_be_named_are_not_guessed():
    data = pickle.dumps({**NCCL, "pg_config": {"0": {}, "37": {}, "a9f3": {}}})
    assert set(read_structured("t", data, NOWHERE).status) == {"0", "37"}


def test_the_rank_comes_from_the_origin_before_the_name():
    data = pickle.dumps({**NCCL, "entries": []})
    assert read_structured("trace_5", data, Origin(rank=1)).rank == 1
    assert read_structured("trace_5.json.gz", data, NOWHERE).rank == 5
    assert read_structured("run5/trace", data, NOWHERE).rank is None


def test_recorded_gloo_dumps():
    trace = read(RECORDINGS / "rec-03/input/traces/trace_rank_0")
    assert (trace.members, trace.status) == ({"0": (0, 1, 2)}, {"0": (36, 36)})
    assert trace.operations[-1].frames[0].function == "_engine_run_backward"
    trace = read(RECORDINGS / "rec-22/input/traces/trace_rank_0.json")
    assert (trace.rank, trace.status) == (0, {"0": (46, 45)})
    trace = read(SAMPLES / "gloo_subgroups_1")
    assert set(trace.status) == {operation.group for operation in trace.operations} == set("012")


@pytest.mark.parametrize("protocol", [2, 5])
def test_a_pickle_that_names_a_callable_is_refused_unrun(tmp_path, protocol):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    with pytest.raises(InputError, match="trace_0: the pickle names a callable"):
        read_structured("trace_0", pickle.dumps({"entries": MakesFolder()}, protocol), NOWHERE)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "data",
    [
        pickle.dumps({"weights": [1.0, b"raw", {2}]}),
        b"\x80\x02Nr\xff\xff\xff\xff.",  # a memo index of four billion
        b"\x80\x04\x8e" + b"\xff" * 7 + b"\x7f",  # a claimed length of exabytes
        b"\x80\x02})" + b"\x85" * 200_000 + b"Ns.",  # a deeply nested key
        b"\x80\x02})q\x00" + b"h\x00\x86q\x00" * 99 + b"Ns.",  # a key of 2**99 parts
        b'{"entries": [{"url": "x"}]}',
        b'{"entries": ' + b"[" * 200_000,
    ],
    ids=range(7),
)
def test_other_data_is_not_a_trace(data):
    assert read_structured("other", data, NOWHERE) is None


def test_a_small_pickle_cannot_expand_without_limit():
    entry = {"collective_seq_id": 1, "profiling_name": "x" * 1_000_000}
    with pytest.raises(InputError, match=r"bomb: .* limit"):
        read_structured("bomb", pickle.dumps({"entries": [entry] * 10_000}), NOWHERE)


@pytest.mark.parametrize("data", [pickle.dumps(NCCL), json.dumps(NCCL).encode()], ids=range(2))
def test_a_dump_that_is_cut_short_says_so(data):
    with pytest.raises(InputError, match=r"trace_0: .*cut short"):
        read_structured("trace_0", data[:-40], NOWHERE)


def test_of_finished_entries_only_the_last_of_each_group_and_kind_are_kept():
    def entry(group, number, transfer=False, done=True):
        state = {"state": "completed" if done else "started", "retired": done, "is_p2p": transfer}
        return {
            "process_group": (group,),
            "collective_seq_id": number,
            "p2p_seq_id": number,
        } | state

    entries = [entry("rare", 1), entry("0", 1, done=False), *(entry("0", n) for n in range(2, 200))]
    entries += [entry("0", n, transfer=True) for n in range(500, 600)]
    trace = read_structured("trace_0", pickle.dumps({"entries": entries}), NOWHERE)
    assert [each.sequence for each in trace.operations] == [
        1,
        1,
        *range(136, 200),
        *range(536, 600),
    ]


@pytest.mark.parametrize("protocol", [2, 4])
@pytest.mark.parametrize("threshold", [0, 10**9], ids=["hyperscan", "re"])
def test_plain_data_loads_as_it_was_and_damage_is_an_error(protocol, threshold, monkeypatch):
    monkeypatch.setattr(plain_pickle, "_WORTH_COMPILING", threshold)
    rng = random.Random(protocol)
    values = [
        {
            "text": "t.é" * rng.randrange(90),
            "pair": (rng.getrandbits(n % 70), (n / 3, None, -n, True)),
        }
        for n in range(700)
    ]
    assert plain_pickle.load("a", pickle.dumps(values, protocol)) == json.loads(json.dumps(values))
    with pytest.raises(InputError, match="names a callable"):
        plain_pickle.load("a", pickle.dumps([values, os.getcwd], protocol))
    for _ in range(300):
        data = bytearray(pickle.dumps(values[:5], protocol))
        data[rng.randrange(len(data))] = rng.randrange(256)
        with suppress(ValueError, InputError):
            plain_pickle.load("a", bytes(data))

import json
import random

import pytest

from tests.read.stacks.reading import dumps_in, functions, places, sample
from triage.errors import InputError
from triage.read.inputs import read_inputs
from triage.read.model import NOWHERE, Origin
from triage.read.stacks import looks_structured, read_structured

DUMP = """\
Process 10: python train.py
Python v3.11.7 (/usr/bin/python3.11)

Thread 11 (active+gil): "feeder"
    _bootstrap (threading.py:1002)
Thread 12 (idle)
Thread 10 (idle): "MainThread"
    Queue.get (queue.py:171)
    <module> (torchrun:8)
"""


def test_subprocesses_and_locals():
    parent, child = dumps_in(sample("py-spy-locals-subprocesses.txt"))
    assert (parent.command, child.parent_pid) == ("python park.py", parent.pid)
    assert functions(parent) == ["train", "<module>"]
    assert parent.threads[0].frames[0].locals[:2] == (("rank", "3"), ("name", '"shard (a.py:1)"'))


def test_native_frames_are_marked():
    (dump,) = dumps_in(sample("py-spy-native.txt"))
    assert [frame.native for frame in dump.threads[0].frames] == [True, True, False, False, True]


def test_the_main_thread_comes_first_and_states_are_kept():
    (dump,) = dumps_in(DUMP)
    states = [(thread.id, thread.active, thread.holds_gil) for thread in dump.threads]
    assert states == [(10, False, False), (11, True, True), (12, False, False)]
    assert (dump.at.number, dump.last_number) == (1, 9)


def test_a_repeated_process_is_another_dump_with_or_without_its_header():
    assert [dump.pid for dump in dumps_in(DUMP * 2)] == [10, 10]
    assert [dump.pid for dump in dumps_in(DUMP.split("\n\n")[1] * 2)] == [10, 10]


def test_a_programs_own_process_line_does_not_split_a_dump():
    noisy = DUMP.replace("    <module>", "Process 3: loaded (2 shards)\n    <module>")
    assert [places(dump) for dump in dumps_in(noisy)] == [places(dumps_in(DUMP)[0])]


def test_core_and_macos_headers():
    (dump,) = dumps_in("""
        Signal 6: core.10
        Process 10: python train.py
        Python v3.11.7
        Thread 0x7F00 (gil)
            main (C:\\Program Files (x86)\\train.py:3)
        Thread 0x7F01
            run (threading.py)
    """)
    assert [(t.id, t.holds_gil) for t in dump.threads] == [(0x7F00, True), (0x7F01, False)]
    assert places(dump) == [
        [("main", "C:\\Program Files (x86)\\train.py", 3)],
        [("run", "threading.py", None)],
    ]


def test_bare_frames_are_parted_where_a_stack_has_ended():
    first, second = dumps_in("""
        barrier (torch/distributed/distributed_c10d.py:4159)  <-- stuck here
        ...
        <module> (train.py:9)
        and on rank 1:
        save (torch/serialization.py:850)
        <module> (train.py:7)
    """)
    assert (functions(first), functions(second)) == (["barrier", "<module>"], ["save", "<module>"])


def test_lost_line_breaks():
    assert places(dumps_in(" ".join(DUMP.split()))[0]) == places(dumps_in(DUMP)[0])


def test_top_rows_put_the_running_function_first():
    (dump,) = dumps_in("""
        Collecting samples from 'python train.py' (python v3.11.7)
          %Own   %Total  OwnTime  TotalTime  Function (filename:line)
          0.00% 100.00%   0.000s    12.00s   main (train.py:5)
        100.00% 100.00%   12.00s    12.00s   _send (multiprocessing/connection.py:368)
    """)
    assert (dump.format, dump.command) == ("py-spy-top", "python train.py")
    assert functions(dump) == ["_send", "main"]


def test_json_gives_the_frames_of_the_text_at_their_own_lines():
    text = sample("py-spy.json") * 2
    assert looks_structured(text.encode()[:4096])
    dumps = read_structured("a.json", text.encode(), Origin(rank=2))
    (expected, _) = dumps_in(sample("py-spy-locals-subprocesses.txt"))
    assert [places(dump) for dump in dumps] == [places(expected)] * 2
    assert (dumps[1].pid, dumps[1].origin.rank) == (expected.pid, 2)
    at = dumps[1].threads[0].frames[0].at
    assert at.text == "train (park.py:13)"
    assert at.number > dumps[0].last_number
    assert '"name": "train"' in text.split("\n")[at.number - 2]


@pytest.mark.parametrize("seed", range(8))
def test_json_reads_alike_in_any_order_of_keys(seed):
    def shuffled(record):
        return dict(random.Random(seed).sample(list(record.items()), len(record)))

    threads = json.loads(sample("py-spy.json"), object_hook=shuffled)
    for thread in threads:
        thread["frames"] *= 200  # so that the other keys may stand far from the start
    (dump,) = read_inputs(texts={"a.json": json.dumps(threads, indent=2)}).dumps
    assert functions(dump) == ["train", "<module>"] * 200


def test_json_in_the_middle_of_a_log():
    (dump,) = dumps_in(f"step 1\n{sample('py-spy.json')}step 2")
    assert (dump.at.number, functions(dump)) == (2, ["train", "<module>"])


def test_json_that_is_cut_short():
    whole = sample("py-spy.json").encode()
    with pytest.raises(InputError, match=r"a\.json.*cut short"):
        read_structured("a.json", whole[:400], NOWHERE)
    assert len(read_structured("a.json", whole[:400] + b"\n" + whole, NOWHERE)) == 1


def test_other_json_is_not_a_dump():
    assert read_structured("a.json", json.dumps([{"thread_id": 1}]).encode(), NOWHERE) is None

import json
import random
import re
import sys

import pytest

from tests.read.samples import ROWS, TIMEOUT, document
from triage.read import limits, stream
from triage.read.inputs import read_inputs
from triage.read.large import literals as literals_module
from triage.read.large import thin

LITERALS = ["watchdog caught", "out of memory", "exit code 137", "nccl info", "loss=", "显存不足"]
MESSAGES = [
    TIMEOUT,
    "CUDA OUT OF MEMORY on device {n}",
    "host \x1b[31mout\x1b[0m of \x1b[1mmemory\x1b[0m after {n} steps",
    "out\xa0of\0\0 memory",
    "worker left with exit code 137",
    "worker left with exit code 0",
    "node1:{n}:7 [0] NCCL INFO comm 0x{n:x}",
    "第 {n} 步显存不足",
    "\r 5%|#  | 1/20 [00:01<00:19, 1.00it/s]\r10%|## | 2/20 [00:02<00:18, 1.00it/s]out of memory",
    "",
    "{n}",
]


def steps(count, ranks=4):
    return [f"[rank{n % ranks}]: step {n} loss={n % 97 / 7:.3f}" for n in range(count)]


def thinned(rows, literals=LITERALS):
    read = document("\n".join(rows) + "\n", literals=literals)
    assert read.thinned
    return read.lines


@pytest.fixture(autouse=True)
def small_scale(monkeypatch):
    """A few hundred kilobytes then cross as many boundaries as gigabytes do."""
    monkeypatch.setattr(limits, "WHOLE_FILE", 4096)
    monkeypatch.setattr(stream, "BLOCK", 4096)
    monkeypatch.setattr(thin, "_WINDOW", 4)


@pytest.fixture(params=["hyperscan", "bytes.find"])
def engine(request, monkeypatch):
    monkeypatch.setattr(literals_module, "_WORTH_COMPILING", 0)
    if request.param == "hyperscan":
        pytest.importorskip("hyperscan")
    else:
        monkeypatch.setitem(sys.modules, "hyperscan", None)


def reference(rows, literal):
    """The numbers of the rows that hold `literal`, found the plain way."""
    cleaned = (re.sub(r"\x1b\[\d+m|\0", "", row).replace("\xa0", " ").lower() for row in rows)
    return [number for number, row in enumerate(cleaned, 1) if literal in row]


@pytest.mark.parametrize("seed", range(25))
def test_the_scan_agrees_with_reading_line_by_line(seed, engine, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(stream, "BLOCK", rng.choice([257, 509, 1024, 4096]))
    rows = steps(rng.randrange(300, 900))
    for message in MESSAGES:
        for _ in range(rng.choice([0, 1, 2, 60])):
            row = f"[rank{rng.randrange(4)}]: " + message.format(n=rng.randrange(10**6))
            rows.insert(rng.randrange(len(rows) + 1), row)
    data = rng.choice(["\n", "\r\n"]).join(rows).encode(rng.choice(["utf-8", "utf-16"]))

    lines = document(data, literals=LITERALS).lines

    for literal in LITERALS:
        expected = reference(rows, literal)
        found = sorted({line.number for line in lines if literal in line.text.lower()})
        assert set(found) <= set(expected)
        assert found[:1] + found[-1:] == expected[:1] + expected[-1:]
    assert len(lines) < len(rows) / 2


def test_a_fault_in_the_middle_has_its_number_and_context_wherever_a_chunk_ends():
    for at in range(1000, 1140):
        rows = steps(2000)
        rows[at : at + 3] = ["before", "CUDA out of memory", "after"]
        kept = {line.number: line.text for line in thinned(rows)}
        assert [kept.get(at + n) for n in (1, 2, 3)] == rows[at : at + 3]


def test_both_ends_are_kept():
    numbers = [line.number for line in thinned(steps(5000), literals=[])]
    assert numbers[:3] + numbers[-3:] == [1, 2, 3, 4998, 4999, 5000]


@pytest.mark.parametrize("prefix", ["[rank{}]:", "{}: ", ""])
def test_each_of_16384_ranks_keeps_its_one_timeout(prefix):
    filler = [prefix.format(n % 4) + f"step {n}" for n in range(3000)]
    timeouts = [prefix.format(n) + TIMEOUT.replace("Rank 1", f"Rank {n}") for n in range(16_384)]
    lines = thinned(filler + timeouts + filler)
    assert sum("Watchdog" in line.text for line in lines) == 16_384


def test_of_a_flooding_failure_each_rank_keeps_its_last():
    rows = [f"[rank{n % 50}]: out of memory, retry {n // 50}" for n in range(5000)] + steps(2000)
    assert sum(line.text.endswith("retry 99") for line in thinned(rows)) == 50


def test_a_flood_does_not_hide_a_rare_message_that_shares_its_literal():
    rng = random.Random(0)
    rows = [
        f"out of memory reading /data/{''.join(rng.sample('ghijklmnop', 8))}.jpg"
        for _ in range(9000)
    ]
    rows[5000] = "the kernel is out of memory"
    lines = thinned(rows)
    assert (5001, rows[5000]) in [(line.number, line.text) for line in lines]
    assert len(lines) < 100


def test_a_rank_that_fell_silent_keeps_its_last_line():
    rows = steps(3000)
    rows[-200] = "[rank4]: saving the model"
    assert [line.text for line in thinned(rows) if line.origin.rank == 4] == ["saving the model"]


def test_interleaved_tracebacks_in_the_middle_are_kept_whole():
    frames = [row for n in range(60) for row in (f'  File "a.py", line {n}, in f', "    g()")]
    traceback = [ROWS[4], *frames, "ValueError: bad sample"]
    middle = [f"[rank{rank}]: {row}" for row in traceback for rank in (5, 6)]
    middle = [row for pair in zip(middle, steps(len(middle)), strict=True) for row in pair]
    read = read_inputs(texts={"a.log": "\n".join(steps(2000) + middle + steps(2000))})
    assert [(d.origin.rank, len(d.threads[0].frames), d.error.text) for d in read.dumps] == [
        (rank, 60, "ValueError: bad sample") for rank in (5, 6)
    ]


def test_every_py_spy_dump_of_a_long_file_is_kept():
    dump = (
        "Process {0}: python train.py\nPython v3.11.7 (/usr/bin/python3)\n\n"
        'Thread {0} (idle): "MainThread"\n    wait (threading.py:327)\n    main (train.py:9)\n'
    )
    read = read_inputs(texts={"all.txt": "".join(dump.format(100 + n) for n in range(900))})
    assert [(d.pid, len(d.threads[0].frames)) for d in read.dumps] == [
        (100 + n, 2) for n in range(900)
    ]


def test_a_repeated_traceback_is_kept_first_and_last():
    read = read_inputs(texts={"a.log": "\n".join(steps(500) + ROWS[4:] * 4000 + steps(500))})
    numbers = [dump.at.number for dump in read.dumps]
    assert (numbers[0], numbers[-1]) == (501, 501 + 6 * 3999)
    assert len(numbers) < 10


def test_a_different_traceback_is_kept_from_amid_a_flood_of_them():
    rare = [ROWS[4], '  File "loader.py", line 7, in pull', "OSError: stale handle"]
    read = read_inputs(texts={"a.log": "\n".join(ROWS[4:] * 3000 + rare + ROWS[4:] * 3000)})
    assert [d.at.number for d in read.dumps if d.error and d.error.text == rare[2]] == [18_001]


def test_a_message_is_found_among_hours_of_redraws_on_one_line():
    bars = [f"\r{n // 90}%|## | {n}/9000 [00:01<00:19, 1.00it/s]" for n in range(9000)]
    bars[4000] += "CUDA out of memory"
    lines = thinned(["start", "".join(bars), "end"])
    assert (2, "CUDA out of memory") in [(line.number, line.text) for line in lines]
    assert [(line.number, line.text) for line in lines[-2:]] == [(2, bars[-1][1:]), (3, "end")]


def test_a_message_is_found_in_one_enormous_line(engine):
    lines = thinned(["start", "x " * 700_000 + "out of memory" + " y" * 700_000, "end"])
    assert {line.number for line in lines if "out of memory" in line.text} == {2}
    assert lines[-1].number == 3
    assert sum(len(line.text) for line in lines) < 50_000


def test_json_escapes_do_not_hide_a_message():
    rows = steps(3000)
    rows[1500] = "\x1b[31m显存\x1b[0m不足"
    lines = thinned([json.dumps({"log": row + "\n"}) for row in rows])
    assert (1501, "显存不足") in [(line.number, line.text) for line in lines]


def test_hard_wrapping_does_not_hide_a_message():
    rows = [f"step {n} " + "with quite a few words " * 4 + "end" for n in range(900)]
    rows[400] = "x" * 74 + " out of memory"
    cut = [row[at : at + 80] for row in rows for at in range(0, len(row), 80)]
    assert (801, rows[400]) in [(line.number, line.text) for line in thinned(cut)]


def test_a_ras_report_in_the_middle_is_kept_whole():
    report = (
        "Job summary\n===========\n\n  Nodes  Processes  GPUs  Processes  GPUs\n"
        "(total)  per node  per process  (total)  (total)\n      1  4  1  4  4\n\n"
        "Communicators... (0.001s)\n=============\n\nGroup  Comms  Nodes  Ranks  Ranks  Ranks\n"
        "    0  1  1  4  4  4  RUNNING  MISMATCH\n\nErrors\n======\n\nWarnings\n========\n\n"
        "#0-0 (ab12) MISMATCH\n  Communicator ranks have different AllReduce operation counts\n"
        "  3 ranks have launched up to operation 11\n  Rank 0 has launched up to operation 10"
        " -- GPU 0 managed by process 851 on node 127.0.0.1\n"
    )
    routine = "routine output of the job, step 1\n" * 40_000
    (found,) = read_inputs(texts={"job.log": routine + report + routine}).ras_reports
    assert found.world_size == 4
    assert [m.launched["AllReduce"] for m in found.communicators[0].members] == [10, 11, 11, 11]

import json
import os
import pickle
import random
import subprocess
import sys

import pytest

from tests.read.samples import LOG, ROWS, tar_of, write_tree, zip_of
from triage.errors import InputError
from triage.read import limits
from triage.read.inputs import read_inputs
from triage.read.model import Origin

NOISE = random.Random(0).randbytes(20_000)
TRACE = json.dumps(
    {
        "version": "2.10",
        "entries": [
            {
                "process_group": ["0", "default_pg"],
                "collective_seq_id": 1,
                "profiling_name": "nccl:all_reduce",
                "state": "started",
            }
        ],
    }
)


class Deletes:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.remove, (str(self.path),)


def names(read):
    return [each.name for each in read.documents]


def test_names_are_as_typed_and_in_natural_order(tmp_path, monkeypatch):
    monkeypatch.chdir(write_tree(tmp_path, {"run/n10.log": LOG, "run/n9.log": LOG, "a.log": LOG}))
    assert names(read_inputs(["run"])) == ["n9.log", "n10.log"]
    assert names(read_inputs(["run", "./a.log"])) == ["run/n9.log", "run/n10.log", "./a.log"]


@pytest.mark.parametrize(
    ("name", "origin"),
    [
        ("rank3.log", Origin(rank=3)),
        ("logs/rank_3/out.txt", Origin(rank=3)),
        ("train-rank-03.err", Origin(rank=3)),
        ("local_rank2.log", Origin(local_rank=2)),
        ("run_x/attempt_0/5/stderr.log", Origin(local_rank=5)),
        ("lora_rank16/train.log", Origin()),
        ("llama-lora-lr1e4-rank16/dump.txt", Origin()),
        ("llama_rank32/train.log", Origin()),
        ("lora-lr3e-4-rank2.log", Origin()),
        ("lora_rank8/rank16.txt", Origin(rank=16)),
        ("node_rank1.log", Origin()),
        ("frank2/train.log", Origin()),
    ],
)
def test_a_path_names_the_writer(name, origin):
    assert read_inputs(texts={name: LOG}).documents[0].lines[0].origin == origin


@pytest.mark.parametrize("name", ["lora_rank{}.log", "rank{}/out.txt", "sft-lora-rank{}/out.txt"])
def test_ranks_that_count_from_zero_are_processes(name):
    read = read_inputs(texts={name.format(rank): LOG for rank in range(5)})
    assert [each.lines[0].origin.rank for each in read.documents] == [0, 1, 2, 3, 4]


def test_a_log_of_several_ranks_is_not_the_one_in_its_name():
    (only,) = read_inputs(texts={"rank7.log": "start\n[rank0]: a\n[rank1]: b\n"}).documents
    assert [line.origin.rank for line in only.lines] == [None, 0, 1]


def test_a_run_folder_works_as_it_is(tmp_path):
    files = {
        "train.log": LOG,
        "empty.err": "",
        "logs/attempt_0/0/stderr.log": LOG,
        "logs/attempt_1/0/stderr.log": LOG,
        "model.pt": "unread, whatever it holds",
        "latest": zip_of({"archive/data.pkl": b"\x80\x02", "archive/version": b"3\n"}),
        "state.pkl": b"\x80\x02ctorch._utils\n_rebuild_tensor_v2\n",
        "weights.bin": NOISE,
        "zeros": bytes(5000),
        "samples.jsonl": '{"text": "CUDA out of memory"}\n' * 3,
        "train.py": "raise RuntimeError('NCCL error')",
        ".git/config": "[core]",
    }
    os.mkfifo(write_tree(tmp_path, files) / "pipe")
    read = read_inputs([tmp_path])
    assert names(read) == ["logs/attempt_1/0/stderr.log", "train.log"]
    assert read.warnings == []
    assert read.skipped == [
        ".git (not a log)",
        "latest (checkpoint)",
        "logs/attempt_0 (an earlier attempt; only the last is read)",
        "model.pt (binary file)",
        "pipe (not a log)",
        "samples.jsonl (not a log)",
        "state.pkl (checkpoint)",
        "train.py (not a log)",
        "weights.bin (binary file)",
        "zeros (binary file)",
    ]


def test_links_are_followed_once_and_loops_end(tmp_path):
    write_tree(tmp_path, {"run/logs/a.log": LOG, "elsewhere/b.log": LOG})
    for link, target in {"again": ".", "0.log": "logs/a.log", "out": "../elsewhere"}.items():
        (tmp_path / "run" / link).symlink_to(target)
    (tmp_path / "run/self").symlink_to("self")
    read = read_inputs([tmp_path / "run"])
    assert names(read) == ["logs/a.log", "out/b.log"]
    assert [warning.partition(":")[0] for warning in read.warnings] == ["self"]


def test_a_trace_is_no_document_and_an_empty_one_beside_it_counts(tmp_path):
    read = read_inputs([write_tree(tmp_path, {"trace_rank_0": TRACE, "trace_rank_1": ""})])
    assert [(trace.rank, len(trace.operations)) for trace in read.traces] == [(0, 1), (1, 0)]
    assert read.documents == []


def test_an_archive_can_come_through_a_pipe():
    script = "from triage.read.inputs import *; print(read_inputs(['-']).documents[0].lines[0][:3])"
    for data in (tar_of({"a.log": LOG.encode()}), zip_of({"a.log": LOG.encode()})):
        done = subprocess.run([sys.executable, "-c", script], input=data, capture_output=True)
        assert done.stdout.decode().strip() == repr(("stdin/a.log", 1, ROWS[0]))


def test_progress_rises_to_the_files_size(tmp_path):
    path = write_tree(tmp_path, {"a.log": LOG * 3000}) / "a.log"
    calls = []
    read_inputs([path], progress=lambda *call: calls.append(call))
    assert len(calls) > 2
    assert calls == sorted(calls)
    assert calls[-1] == (str(path), path.stat().st_size, path.stat().st_size)


def test_among_many_files_each_is_kept_whole_only_up_to_its_share(monkeypatch):
    monkeypatch.setattr(limits, "WHOLE_FILES", 200 * limits.KB)
    beside_small_ones = {"a": LOG * 150} | dict.fromkeys("bcd", LOG)
    assert not read_inputs(texts=beside_small_ones).documents[0].thinned
    assert all(
        each.thinned for each in read_inputs(texts=dict.fromkeys("abcd", LOG * 150)).documents
    )


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b" \n\r\n", "is empty"),
        (NOISE, "is a binary file"),
        (b"\xff\xfe" + NOISE, "is a binary file"),
        (bytes(9000), "is a binary file"),
        (b"\x1f\x8b" + NOISE, "gzip data is damaged"),
        (b"PK\3\4" + NOISE[:20], "truncated"),
        (b"[" * 200_000, "nested too deeply"),
        (b'{"a":' * 200_000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_an_error_alone_and_a_note_among_good_ones(data, cause):
    with pytest.raises(InputError, match=f"^bad: .*{cause}"):
        read_inputs(texts={"bad": data})
    read = read_inputs(texts={"bad": data, "good": LOG})
    assert names(read) == ["good"]
    assert [note[:3] for note in read.warnings + read.skipped] == ["bad"]


def test_a_missing_path_is_an_error_even_among_good_ones(tmp_path):
    with pytest.raises(InputError, match=r"gone\.log: No such file"):
        read_inputs([tmp_path / "gone.log"], texts={"good": LOG})


def test_a_folder_without_logs_is_an_error(tmp_path):
    with pytest.raises(InputError, match="holds no logs"):
        read_inputs([write_tree(tmp_path, {"model.pt": NOISE})])


@pytest.mark.skipif(os.geteuid() == 0, reason="root reads everything")
def test_an_unreadable_file_is_named(tmp_path):
    (write_tree(tmp_path, {"a.log": LOG, "b.log": LOG}) / "b.log").chmod(0)
    assert read_inputs([tmp_path]).warnings == ["b.log: Permission denied"]


def test_a_pickle_that_names_a_callable_is_refused_and_not_run(tmp_path):
    target = write_tree(tmp_path, {"precious": "x"}) / "precious"
    with pytest.raises(InputError, match=r"^trace_rank_0: "):
        read_inputs(texts={"trace_rank_0": pickle.dumps({"entries": [Deletes(target)]})})
    assert target.exists()

"""Rotated files are one log, and several jobs are never blended. All logs are synthetic."""

import gzip

import pytest

from tests.read.samples import TIMEOUT, write_tree
from tests.support import BACKWARD, dump
from triage import diagnose
from triage.read.inputs import read_inputs


def steps(first, day=1, dated=True, rank=None):
    tag = "" if rank is None else f"[rank{rank}]: "
    return "".join(
        tag + f"2025-03-{day:02} 10:{n:02}:00,100 INFO " * dated + f"step {n} loss 0.5\n"
        for n in range(first, first + 5)
    )


def names(files):
    return [each.name for each in read_inputs(texts=files).documents]


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize(
    "oldest_first",
    [
        "train.log.10 train.log.9 train.log",
        "train.log.2.gz train.log.1 train.log",
        "train.log-20250227.gz train.log-20250228 train.log",
        "train.log.2025-02-28_09 train.log.2025-02-28_10 train.log",
        "train.2025-02-27_10-00-00_123456.log train.2025-02-28_10-00-00_000001.log train.log",
        "0.log.20250227-100000.gz 0.log.20250228-100000 0.log",
    ],
)
def test_rotated_files_are_one_log_in_order(oldest_first, dated, tmp_path):
    parts = oldest_first.split()
    files = {name: steps(5 * n, dated=dated).encode() for n, name in enumerate(parts)}
    files = {name: gzip.compress(d) if name.endswith(".gz") else d for name, d in files.items()}
    read = read_inputs([write_tree(tmp_path, files)])
    (log,) = read.documents
    assert [int(line.text.split()[-3]) for line in log.lines] == list(range(15))
    assert list(map(log.place, log.lines)) == [(name, n) for name in parts for n in range(1, 6)]
    assert read.warnings == read.skipped == []


def test_dates_in_the_lines_overrule_the_names():
    files = {"a.log.0": steps(0), "a.log.1": steps(5), "a.log.2": steps(10)}
    assert names(files) == ["a.log.2"]


def test_evidence_names_the_rotated_file_that_holds_it():
    report = diagnose(files={"a.log": "exiting\n", "a.log.1": steps(0) + TIMEOUT})
    (evidence,) = report.signature("nccl-watchdog-timeout").evidence
    assert (evidence.file, evidence.line) == ("a.log.1", 6)


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("slurm-999.out", "slurm-1002.out"),
        ("slurm-77_1.out", "slurm-77_2.out"),
        ("llama-4410.err", "gpt-4502.err"),
        ("train.o5120", "train.o5121"),
        ("5120_0_log.out", "5200_0_log.out"),
        ("run9/train.log", "run10/train.log"),
        ("outputs/2025-03-01/10-00-00/train.log", "outputs/2025-03-02/10-00-00/train.log"),
        ("train_20250301_100000.log", "train_20250302_100000.log"),
    ],
)
def test_of_several_jobs_the_newest_is_read_and_the_report_says_how_to_choose(old, new, dated):
    read = read_inputs(texts={new: steps(0, 2, dated), old: steps(0, 1, dated)})
    assert [each.name for each in read.documents] == [new]
    assert read.skipped == [f"{old} (another job's)"]
    assert f"only the newest was read: {new}" in read.warnings[0]
    assert f"pass only its files, such as {old}" in read.warnings[0]


@pytest.mark.parametrize(
    ("old", "new"),
    [("warm.log", "cold.log"), ("b/a.log", "a/a.log"), ("slurm-9.out", "slurm-2.out")],
)
def test_the_lines_dates_tell_jobs_apart_where_names_do_not(old, new):
    assert names({old: steps(0, 1), new: steps(0, 2)}) == [new]


def test_a_rank_that_is_in_two_numbered_logs_shows_two_jobs():
    files = dict.fromkeys(["train-4410.log", "train-4411.log"], steps(0, dated=False, rank=0))
    assert names(files) == ["train-4411.log"]


def test_two_jobs_flight_recorders_are_not_blended():
    trace = '{"pg_config": {}, "entries": []}'
    read = read_inputs(texts={f"job-{job}/trace_0.json": trace for job in (4410, 4502)})
    assert [each.file for each in read.traces] == ["job-4502/trace_0.json"]


def test_a_jobs_other_files_go_with_it():
    files = {
        f"{name.format(job)}": text
        for job in (4410, 4502)
        for name, text in [
            ("slurm-{}.out", steps(0, dated=False)),
            ("slurm-{}.err", "a warning\n"),
            ("dumps-{}/rank0.txt", dump(7, *BACKWARD)),
        ]
    }
    assert names(files) == ["slurm-4502.out", "slurm-4502.err", "dumps-4502/rank0.txt"]


@pytest.mark.parametrize(
    "files",
    [
        {"workerlog.0": steps(0, dated=False), "workerlog.1": steps(0, dated=False)},
        {"train.log": steps(0), "train.log.1": steps(1)},
        {"a.log": steps(0, 1, False, rank=0), "a.log.1": steps(0, 1, False, rank=1)},
        {"node0.log": steps(0), "node1.log": steps(30)},
        {"train.log": steps(0), "launcher.log": steps(30).replace("step", "signal")},
        {"train-4410.out": steps(0, rank=0), "train-4411.out": steps(1, rank=1)},
        {"train-4410.log": steps(0), "train-4411.log": steps(1)},
        {"slurm-77_0.out": steps(0, rank=0), "slurm-77_1.out": steps(0, rank=1)},
        {"20250301_100000.log": steps(0, dated=False), "20250301_100101.log": "start\n"},
        {"20250301_1000.txt": dump(7, *BACKWARD), "20250301_1030.txt": dump(7, *BACKWARD)},
    ],
    ids=lambda files: next(iter(files)),
)
def test_the_files_of_one_job_stay_apart_and_are_all_read(files):
    assert names(files) == list(files)

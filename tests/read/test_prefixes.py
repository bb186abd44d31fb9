import pytest

from tests.read.samples import ROWS, document, texts
from triage.read.inputs import read_inputs
from triage.read.model import NOWHERE, Origin

STAMP = "2026-01-02T03:04:05.1234567Z "
PREFIXES = {
    "[rank3]: ": Origin(rank=3),
    "rank3: ": Origin(rank=3),
    "[default2]:": Origin(local_rank=2),
    "[trainer2]:": Origin(local_rank=2),
    " 3: ": Origin(task=3),
    "P1 3: ": Origin(task=3),
    "[1,3]<stdout>: ": Origin(rank=3),
    "[1,3]<stderr>:": Origin(rank=3),
    "[1,mpirank:3,algo-2]<stdout>:": Origin(rank=3, host="algo-2"),
    "\x1b[34m[1,mpirank:3,algo-2]<stderr>:\x1b[0m": Origin(rank=3, host="algo-2"),
    "node-07: ": Origin(host="node-07"),
    "gpu12: ": Origin(host="gpu12"),
    "orion: ": Origin(host="orion"),
    "192.0.2.1: ": Origin(host="192.0.2.1"),
    "(pid=81) ": Origin(pid=81),
    "\x1b[36m(RayTrainWorker pid=81, ip=192.0.2.4)\x1b[0m ": Origin(host="192.0.2.4", pid=81),
    "[pod/job-worker-1/main] ": Origin(host="job-worker-1"),
    "trainer-1  | ": Origin(host="trainer-1"),
    "train_1 | 2026-01-02T03:04:05.123456789Z ": Origin(host="train_1"),
    "2026-01-02T03:04:05.123456789Z stderr F ": NOWHERE,
    "2026-01-02T03:04:05.123Z ": NOWHERE,
    STAMP: NOWHERE,
    "2026-01-02T03:04:05.123456789+08:00 ": NOWHERE,
    "[2026-01-02T03:04:05.123Z] ": NOWHERE,
    "Jan  2 03:04:05 node7 python[812]: ": NOWHERE,
    f"test (3.11)\tRun the job\t{STAMP}": NOWHERE,
    "1: [default2]:[rank10]: ": Origin(rank=10, local_rank=2, task=1),
    f"{STAMP}node-07: 12: [rank0]:[rank9]: ": Origin(rank=9, task=12, host="node-07"),
}


@pytest.mark.parametrize("prefix", PREFIXES)
def test_a_prefix_is_peeled_and_names_the_writer(prefix):
    lines = document("".join(f"{prefix}{row}\n" for row in ROWS)).lines
    assert [line.text for line in lines] == ROWS
    assert {line.origin for line in lines} == {PREFIXES[prefix]}


@pytest.mark.parametrize(
    "rows",
    [
        ["wandb: Syncing run", "wandb: View project", "wandb: Waiting for the process"],
        ["RuntimeError: one thing", "RuntimeError: another", "RuntimeError: a third"],
        ["srun: job 12 queued", "srun: error: node1: task 3: Killed", "srun: Terminating"],
        ["node1:40:41 [0] NCCL INFO Bootstrap", "node1:40:41 [0] NCCL INFO Channel 00"],
        [f"{n}: loss {n / 7:.3f}" for n in range(10, 30)],
        [f"{n % 9}: loss {n / 7:.3f}" for n in range(40)],
        ["1: install the driver", "2: restart", "3: run the test"],
        [f"epoch{n}: loss 0.{n}" for n in range(20)],
        [f"layer.{n}.weight: shape (8, 8)" for n in range(20)],
        ["INFO     | loading", "INFO     | training", "WARNING  | slow disk", "INFO     | done"],
        ["Failures:", "[1]:", "  time : 2025-03-01_10:00:00", "[2]:"],
        ["2026-01-02T03:04:05.123Z loading", "2026-01-02T03:04:06.123Z training"],
        ["Thread 12: idle", "main: starting", "loading", "main: stopping"],
    ],
)
def test_what_only_looks_like_a_prefix_stays(rows):
    lines = document("\n".join(rows)).lines
    assert [(line.text, line.origin) for line in lines] == [(row, NOWHERE) for row in rows]


def test_a_host_is_peeled_but_not_the_label_after_it():
    rows = ["wandb: Syncing run", "RuntimeError: no route", "12: loss 0.3"]
    assert (
        texts("".join(f"worker-{n}: {row}\n" for n in (0, 1) for row in rows * 2))[:2] == rows[:2]
    )


@pytest.mark.parametrize("prefix", ["0: ", "cn042: ", "app  | "])
def test_one_label_on_every_row_is_a_prefix_however_short_the_log(prefix):
    assert texts(f"{prefix}waiting") == ["waiting"]


def test_one_line_from_each_task_is_not_taken_for_a_count():
    lines = document("".join(f"{n}: waiting at the barrier\n" for n in range(4))).lines
    assert [line.origin.task for line in lines] == [0, 1, 2, 3]


def test_a_lines_own_prefix_overrules_the_files_name():
    lines = document("plain\n[rank5]: tagged\n", "rank2.log").lines
    assert [line.origin.rank for line in lines] == [2, 5]


@pytest.mark.parametrize(("before", "after"), [(9000, 0), (9000, 900), (90_000, 90_000)])
def test_labels_may_begin_after_any_amount_of_other_output(before, after):
    labelled = "".join(f"{task:2}: {row}\n" for row in ROWS[4:] for task in range(12))
    text = "unpacking the image\n" * before + labelled + "cleaning up the node\n" * after
    dumps = read_inputs(texts={"job.log": text}).dumps
    assert [(dump.origin.task, dump.error.text) for dump in dumps] == [
        (n, ROWS[-1]) for n in range(12)
    ]

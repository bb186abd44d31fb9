"""Seeded, synthetic inputs for the benchmark."""

import pickle
import random
from datetime import datetime, timedelta

BEGIN = datetime(2025, 6, 1, 8, 0, 0)
LINES_A_STEP = 50
FLOOD = (
    "/usr/lib/python3/dist-packages/torch/autograd/graph.py:825: UserWarning: Grad strides do not"
    " match bucket view strides. This is not an error, but may impair performance."
)
OCCASIONAL = (
    "/usr/lib/python3/dist-packages/PIL/TiffImagePlugin.py:900: UserWarning: Truncated File Read",
    "huggingface/tokenizers: The current process just got forked, after parallelism has already"
    " been used. Disabling parallelism to avoid deadlocks...",
    "/usr/lib/python3/dist-packages/torch/_utils.py:831: UserWarning: TypedStorage is deprecated.",
)


def write_log(path, size, ranks, silent_rank, flood=0.0):
    """About `size` bytes of training; then every rank but one reports a timeout.

    `flood` is the share of lines that are one repeated warning.
    """
    rng = random.Random(0)
    with open(path, "wb") as log:
        for rank in range(ranks):
            log.write(_start(rank, ranks).encode())
        step = 0
        room = size - ranks * len(_timeout(ranks, step, BEGIN))
        while log.tell() < room:
            step += 1
            now = str(BEGIN + timedelta(seconds=step))
            log.write(_bar(step).encode())
            count = min(ranks, LINES_A_STEP)
            log.write("".join(_line(rng, now, step, ranks, flood) for _ in range(count)).encode())
        reporting = [rank for rank in range(ranks) if rank != silent_rank]
        rng.shuffle(reporting)
        for rank in reporting:
            log.write(_timeout(rank, step, BEGIN + timedelta(seconds=step + 600)).encode())


def write_dumps(folder, ranks, stuck_rank):
    """A py-spy dump for each rank: one waits for a batch, and the others for it."""
    folder.mkdir()
    callers = "".join(f"    run_{n} (trainer/loops.py:{40 + n})\n" for n in range(16))
    for rank in range(ranks):
        pid = 5000 + rank
        waiting = _IN_LOADER if rank == stuck_rank else _IN_BACKWARD
        (folder / f"rank{rank}.txt").write_text(
            f"Process {pid}: python train.py\nPython v3.11.7 (/usr/bin/python3.11)\n\n"
            f'Thread {pid} (idle): "MainThread"\n{waiting}{callers}    <module> (train.py:90)\n'
            f'Thread {pid + 20000} (idle): "QueueFeederThread"\n{_FEEDER}'
        )


_IN_LOADER = """\
    select (selectors.py:415)
    get (multiprocessing/queues.py:113)
    _try_get_data (torch/utils/data/dataloader.py:1133)
    __next__ (torch/utils/data/dataloader.py:631)
    train_one_epoch (train.py:20)
"""
_IN_BACKWARD = """\
    _engine_run_backward (torch/autograd/graph.py:825)
    backward (torch/autograd/__init__.py:347)
    backward (torch/_tensor.py:581)
    train_one_epoch (train.py:24)
"""
_FEEDER = """\
    wait (threading.py:327)
    _feed (multiprocessing/queues.py:231)
    run (threading.py:982)
    _bootstrap (threading.py:1002)
"""


def _nccl(rank):
    return f"node{rank // 8:04d}:{7000 + rank % 8}:{7400 + rank % 8} [{rank % 8}] NCCL INFO"


def _start(rank, ranks):
    return (
        f"[rank{rank}]: {BEGIN},000 - INFO - process group ready, rank={rank} world_size={ranks}\n"
        f"{_nccl(rank)} Bootstrap : Using eth0:192.0.2.{rank // 8 % 250}<0>\n"
        f"{_nccl(rank)} comm 0x5601aa30 rank {rank} nranks {ranks} cudaDev {rank % 8}"
        " busId 1b000 - Init COMPLETE\n"
    )


def _bar(step):
    minutes, seconds = divmod(step, 60)
    redraws = (
        f"\rtrain: {step // 10_000:3d}%|\x1b[34m█▌        \x1b[0m| {step}/1000000"
        f" [{minutes:02d}:{seconds:02d}<270:00:00,  1.0{n}it/s]\x1b[K"
        for n in range(6)
    )
    return "".join(redraws) + "\n"


def _line(rng, now, step, ranks, flood):
    rank, draw, number = int(rng.random() * ranks), rng.random(), rng.getrandbits(20)
    if flood and rng.random() < flood:
        return f"[rank{rank}]: {FLOOD}\n"
    if draw < 0.01:
        return f"[rank{rank}]: {OCCASIONAL[number % len(OCCASIONAL)]}\n"
    if draw < 0.21:
        return (
            f"{_nccl(rank)} AllGather: opCount {step:x} sendbuff 0x7f11{number:05x}000 recvbuff"
            f" 0x7f12{number:05x}000 count 8388608 datatype 9 op 0 root 0 comm 0x5601aa30"
            f" [nranks={ranks}] stream 0x5601b1c0\n"
        )
    if draw < 0.41:
        return (
            f"[rank{rank}]: \x1b[2m{now}\x1b[0m [\x1b[32m\x1b[1minfo\x1b[0m] \x1b[1mfetched a"
            f" shard\x1b[0m \x1b[36mpath\x1b[0m=/datasets/web/part-{number:07d}.tar\n"
        )
    if draw < 0.55:
        return (
            f"[{now},{number % 1000:03d}] [INFO] [timer.py:264:stop] [Rank {rank}] forward:"
            f" {number % 300}.20 ms | backward: {number % 700}.55 ms | step: {number % 50}.10 ms\n"
        )
    return (
        f"[rank{rank}]: {now},{number % 1000:03d} - train - INFO - step {step} | loss"
        f" {2 + number / 2**22:.4f} | lr 2.500e-04 | grad norm {number / 2**19:.3f} |"
        f" {number % 9000 + 40000} tokens/s\n"
    )


def _timeout(rank, step, when):
    return (
        f"[rank{rank}]:[E{when.month}{when:%d %H:%M:%S}.{rank * 7919:09d} ProcessGroupNCCL.cpp:616]"
        f" [Rank {rank}] Watchdog caught collective operation timeout: WorkNCCL(SeqNum={step * 4},"
        " OpType=ALLREDUCE, NumelIn=8388608, NumelOut=8388608, Timeout(ms)=600000) ran for"
        f" {600000 + rank % 97} milliseconds before timing out.\n"
    )


def write_traces(folder, ranks, entries, late_rank):
    """A flight recorder for each rank. All but one wait in an all-reduce that it never began."""
    folder.mkdir()
    frames = [{"name": f"run_{n}", "filename": "trainer/loops.py", "line": n} for n in range(12)]
    for rank in range(ranks):
        count = entries - (rank == late_rank)
        node = range(rank // 8 * 8, min(rank // 8 * 8 + 8, ranks))
        groups = [(str(1 + rank // 8), "node"), ("0", "default_pg")]
        records = [_entry(n, groups[n % 2], frames, done=n < entries - 1) for n in range(count)]
        trace = {
            "version": "2.10",
            "pg_config": {
                name: {"ranks": str(list(members))}
                for (name, _), members in zip(groups, (node, range(ranks)), strict=True)
            },
            "pg_status": {
                "0": {
                    "last_enqueued_collective": count // 2,
                    "last_completed_collective": entries // 2 - 1,
                }
            },
            "entries": records,
        }
        (folder / f"nccl_trace_rank_{rank}").write_bytes(pickle.dumps(trace, 2))


def _entry(number, group, frames, done):
    created = 1_748_764_800_000_000_000 + number * 10**7
    return {
        "frames": list(frames),
        "record_id": number,
        "pg_id": int(group[0] != "0"),
        "process_group": (group[0], group[1]),
        "collective_seq_id": number // 2 + 1,
        "p2p_seq_id": 0,
        "op_id": number // 2 + 1,
        "profiling_name": "nccl:all_reduce",
        "time_created_ns": created,
        "input_sizes": [[4096, 1024 + number % 8]],
        "input_dtypes": ["BFloat16"],
        "output_sizes": [[4096, 1024 + number % 8]],
        "output_dtypes": ["BFloat16"],
        "state": "completed" if done else "scheduled",
        "time_discovered_started_ns": None,
        "time_discovered_completed_ns": created + 10**6 if done else None,
        "retired": done,
        "timeout_ms": 600_000,
        "is_p2p": False,
    }


def write_tracebacks(path, ranks, failed_rank):
    """Every rank prints a traceback, interleaved line by line. One failed, and the rest noticed."""
    rows = [
        "Traceback (most recent call last):",
        *(
            row
            for n in range(6)
            for row in (
                f'  File "trainer/loops.py", line {40 + n}, in run_{n}',
                f"    run_{n + 1}()",
            )
        ),
    ]
    errors = {failed_rank: "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB"}
    with open(path, "w") as log:
        log.writelines(f"[rank0]: step {step} loss 2.5\n" for step in range(40))
        log.writelines(f"[rank{rank}]: {row}\n" for row in rows for rank in range(ranks))
        log.writelines(f"[rank{rank}]: {errors.get(rank, _PEER_LEFT)}\n" for rank in range(ranks))


_PEER_LEFT = (
    "RuntimeError: [gloo/transport/tcp/pair.cc:534] Connection closed by peer [192.0.2.1]:4"
)

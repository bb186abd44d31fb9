"""The part of `triage doctor` that runs in the user's Python (3.8 or later), beside their PyTorch.

serve     Describe PyTorch. Then carry messages between the ranks, through the launcher's store.
launch N  Start N ranks of the test on this machine.
rank      Be one rank of the test.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import time
from datetime import timedelta
from importlib import import_module
from typing import Any

READY, WRONG = "PyTorch is loaded", 3  # a line of output, and an exit status
SIZES = (8, 2**22)  # NCCL has one protocol for small messages and another for large ones
PATIENCE = timedelta(hours=1)  # the doctor keeps the time


def serve() -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # libraries print too

    def answer(value: object) -> None:
        print(json.dumps(value), file=answers, flush=True)

    try:
        torch, dist = import_module("torch"), import_module("torch.distributed")
        if not dist.is_available():
            raise ImportError("it is built without torch.distributed")
    except Exception as error:
        answer({"error": str(error)})
        return
    gpus = torch.cuda.device_count() if torch.cuda.is_available() else 0
    answer({"version": str(torch.__version__), "cuda": torch.version.cuda, "gpus": gpus})
    store = None
    for number, line in enumerate(sys.stdin):
        message, seconds = json.loads(line)
        rank, size = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
        hosts = rank == 0 and os.environ.get("TORCHELASTIC_USE_AGENT_STORE") != "True"
        if store is None:
            store = master_store(dist, hosts, "messages", timedelta(seconds=seconds))
        store.set(f"{number}/{rank}", json.dumps(message))
        keys, deadline = [f"{number}/{each}" for each in range(size)], time.monotonic() + seconds
        while not store.check(keys) and time.monotonic() < deadline:
            time.sleep(0.1)
        answer([json.loads(store.get(key)) if store.check([key]) else None for key in keys])


def master_store(dist: Any, hosts: bool, name: str, timeout: timedelta) -> Any:
    address, port = os.environ["MASTER_ADDR"], int(os.environ["MASTER_PORT"])
    store = dist.TCPStore(address, port, is_master=hosts, timeout=timeout)
    attempt = os.environ.get("TORCHELASTIC_RESTART_COUNT", "")
    return dist.PrefixStore(f"triage-doctor{attempt}/{name}", store)


def launch(size: int) -> int:
    ranks = [
        subprocess.Popen(
            [sys.executable, __file__, "rank"],
            env={**os.environ, "RANK": str(n), "LOCAL_RANK": str(n), "WORLD_SIZE": str(size)},
        )
        for n in range(size)
    ]
    while None in (codes := [each.poll() for each in ranks]) and not any(codes):
        time.sleep(0.1)
    return WRONG if WRONG in codes else int(any(codes))


def rank() -> int:
    torch, dist = import_module("torch"), import_module("torch.distributed")
    me, size = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
    print(READY, flush=True)
    backend, device = os.environ["TRIAGE_BACKEND"], "cpu"
    if backend == "nccl":
        index = int(os.environ["LOCAL_RANK"]) % torch.cuda.device_count()
        torch.cuda.set_device(index)
        device = f"cuda:{index}"
    if path := os.environ.get("TRIAGE_STORE_FILE"):
        store = dist.FileStore(path, size)
    else:
        store = master_store(dist, False, os.environ["TRIAGE_RUN"], PATIENCE)
    dist.init_process_group(backend, store=store, rank=me, world_size=size, timeout=PATIENCE)
    for count in SIZES:
        # Small whole numbers, whose sums are exact in any order.
        pattern = torch.arange(count, device=device).remainder(251).float()
        sent = pattern * int(me == 0)
        dist.broadcast(sent, 0)
        summed = pattern + me
        dist.all_reduce(summed)
        expected = pattern * size + sum(range(size))
        if not (torch.equal(sent, pattern) and torch.equal(summed, expected)):
            print(f"rank {me}: wrong values in a message of {count} numbers", flush=True)
            return WRONG
    dist.all_reduce(pattern)  # nobody leaves while another still checks
    pattern.cpu()
    return 0


if __name__ == "__main__":
    if sys.path[0] == os.path.dirname(os.path.realpath(__file__)):
        del sys.path[0]  # its neighbours must not hide the user's modules
    if sys.argv[1] == "serve":
        serve()
        os._exit(0)
    try:
        status = launch(int(sys.argv[2])) if sys.argv[1] == "launch" else rank()
    except Exception as error:
        print(f"{type(error).__name__}: {error}", flush=True)
        status = 1
    os._exit(status)  # a teardown can hang too, and is not under test

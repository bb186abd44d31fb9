"""An asynchronous front end and two model workers, under light traffic."""

import asyncio
import itertools
import multiprocessing
import time


def run_worker(rank, inbox, outbox):
    import torch
    import torch.distributed as dist

    dist.init_process_group("gloo", "tcp://127.0.0.1:29730", rank=rank, world_size=2)
    projection = torch.randn(32, 32)
    for length in iter(inbox.get, None):
        hidden = torch.ones(length, 32) @ projection
        dist.all_reduce(hidden)
        if rank == 0:
            outbox.put(hidden.argmax(1).tolist())


async def serve(inboxes, outbox):
    total = 0
    for request in itertools.count(1):
        for inbox in inboxes:
            inbox.put(10 + request % 7)
        total += len(await asyncio.to_thread(outbox.get))
        print(f"INFO {time.strftime('%m-%d %H:%M:%S')} Requests: {request}, tokens: {total}")
        await asyncio.sleep(0.8)


if __name__ == "__main__":
    spawn = multiprocessing.get_context("spawn")
    inboxes, outbox = [spawn.Queue(), spawn.Queue()], spawn.Queue()
    for rank, inbox in enumerate(inboxes):
        spawn.Process(target=run_worker, args=(rank, inbox, outbox), daemon=True).start()
    asyncio.run(serve(inboxes, outbox))

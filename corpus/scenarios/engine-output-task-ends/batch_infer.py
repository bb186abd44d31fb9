"""Offline inference through an asynchronous front end and two model processes."""

import asyncio
import multiprocessing as mp
import tempfile

import zmq
import zmq.asyncio


def model_process(rank, address):
    import torch
    import torch.distributed as dist

    dist.init_process_group("gloo", "tcp://127.0.0.1:29720", rank=rank, world_size=2)
    if rank == 0:
        socket = zmq.Context().socket(zmq.PAIR)
        socket.connect(address)
    weight = torch.randn(16, 16)
    while True:
        work = [socket.recv_json() if rank == 0 else None]
        dist.broadcast_object_list(work, src=0)
        logits = torch.ones(work[0]["length"], 16) @ weight
        dist.all_reduce(logits)
        if rank == 0:
            socket.send_json({"id": work[0]["id"], "tokens": logits.argmax(1).tolist()})


class Frontend:
    def __init__(self, address):
        self.socket = zmq.asyncio.Context().socket(zmq.PAIR)
        self.socket.bind(address)
        self.streams = {}
        self.handler = asyncio.create_task(self.output_handler())

    async def output_handler(self):
        while True:
            output = await self.socket.recv_json()
            self.streams[output["id"]].put_nowait(output["tokens"])

    async def submit(self, name, length):
        self.streams[name] = asyncio.Queue()
        await self.socket.send_json({"id": name, "length": length})

    def abort(self, name):
        del self.streams[name]


async def process_prompts(address):
    frontend = Frontend(address)
    for index, length in enumerate([12, 30, 8, 19, 44, 700, 25, 16], 1):
        await frontend.submit(index, length)
        if length > 512:
            frontend.abort(index)
            continue
        tokens = await frontend.streams[index].get()
        print(f"Processed prompts: {index}/8, output toks: {len(tokens)}")


if __name__ == "__main__":
    address = f"ipc://{tempfile.mkdtemp()}/engine"
    for rank in range(2):
        mp.get_context("spawn").Process(
            target=model_process, args=(rank, address), daemon=True
        ).start()
    asyncio.run(process_prompts(address))

import logging

import torch
import torch.distributed as dist

VOCAB_SIZE = 64


class Worker:
    def __init__(self, rank, world_size, channel):
        logging.basicConfig(format=f"(Worker_TP{rank} pid=%(process)d) %(levelname)s %(message)s")
        dist.init_process_group("gloo", "tcp://127.0.0.1:29710", rank=rank, world_size=world_size)
        self.rank, self.world_size, self.channel = rank, world_size, channel
        self.shard_size = VOCAB_SIZE // world_size
        self.embedding = torch.randn(self.shard_size, VOCAB_SIZE)

    def execute_model(self, tokens):
        hidden = torch.zeros(VOCAB_SIZE)
        for token in tokens:
            if min(token // self.shard_size, self.world_size - 1) == self.rank:
                hidden += self.embedding[token - self.rank * self.shard_size]
        dist.all_reduce(hidden)
        return int(hidden.argmax())

    def busy_loop(self):
        while True:
            method, arguments = self.channel.recv()
            try:
                output = getattr(self, method)(*arguments)
            except Exception:
                logging.exception("%s failed", method)
                continue
            if self.rank == 0:
                self.channel.send(output)

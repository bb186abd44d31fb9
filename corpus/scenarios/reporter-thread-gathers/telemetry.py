import queue
import threading
import time

import torch
import torch.distributed as dist


class Throughput(threading.Thread):
    """Reports examples a second, off the training thread."""

    def __init__(self, group):
        super().__init__(daemon=True)
        self.group = group
        self.counts = queue.SimpleQueue()
        self.began = time.monotonic()

    def record(self, examples):
        self.counts.put(examples)

    def run(self):
        for examples in iter(self.counts.get, None):
            rate = torch.tensor([examples / (time.monotonic() - self.began)])
            rates = [torch.empty(1) for _ in range(dist.get_world_size())]
            dist.all_gather(rates, rate, group=self.group)
            if dist.get_rank() == 0:
                print(f"examples/s: {sum(rates).item():.0f}")

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.counts.put(None)
        self.join()

import time
from pathlib import Path

import torch
from torch.utils.data import IterableDataset

CACHE = Path("cache")


def stage(count):
    CACHE.mkdir(exist_ok=True)
    for number in range(count):
        torch.save(torch.randn(32, 16), CACHE / f"part-{number:05d}.pt")


class TokenShards(IterableDataset):
    def __init__(self, numbers):
        self.paths = [CACHE / f"part-{number:05d}.pt" for number in numbers]

    def _open(self, path):
        while not path.exists():
            time.sleep(0.5)
        return torch.load(path)

    def __iter__(self):
        for path in self.paths:
            yield from self._open(path)

"""Trains a translation model, and scores it with an external script after each epoch."""

import json
import subprocess
import sys
import time
from pathlib import Path

import torch
import torch.distributed as dist


def launch_scorer(result):
    command = [sys.executable, "score_bleu.py", str(result)]
    scorer = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    scorer.wait()


def read_metrics(result):
    while not result.exists():
        time.sleep(1)
    return json.loads(result.read_text())


def main():
    dist.init_process_group("gloo")
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(40, 40))
    optimizer = torch.optim.Adam(model.parameters())
    for epoch in (1, 2):
        for source in torch.randn(6, 16, 40):
            optimizer.zero_grad()
            loss = (model(source) - source.flip(1)).abs().mean()
            loss.backward()
            optimizer.step()
        result = Path(f"dev-{epoch}.json")
        if dist.get_rank() == 0:
            print(f"epoch {epoch:03d} | loss {loss.item():.3f} | begin validation on dev")
            launch_scorer(result)
        print(f"epoch {epoch:03d} | {read_metrics(result)}")
    dist.destroy_process_group()


if __name__ == "__main__":
    main()

"""Trains an autoencoder, and writes checkpoints without pausing."""

import torch
import torch.distributed as dist
import torch.distributed.checkpoint as dcp
from torch import nn


class CheckpointManager:
    def __init__(self, model, every):
        self.model, self.every = model, every
        self.group = None
        self.pending = None

    def flush(self):
        if self.pending:
            self.pending.result()

    def step(self, number):
        if number % self.every == 0:
            self.flush()
            self.pending = dcp.async_save(
                self.model.state_dict(), checkpoint_id=f"ckpt/{number}", process_group=self.group
            )


def train(steps):
    net = nn.Sequential(nn.Linear(64, 16), nn.ReLU(), nn.Linear(16, 64))
    ddp = nn.parallel.DistributedDataParallel(net)
    optim = torch.optim.Adam(ddp.parameters())
    checkpoints = CheckpointManager(net, every=20)
    for number in range(1, steps + 1):
        clean = torch.rand(32, 64)
        loss = nn.functional.mse_loss(ddp(clean + 0.1 * torch.randn_like(clean)), clean)
        optim.zero_grad()
        loss.backward()
        optim.step()
        if number % 5 == 0 and dist.get_rank() == 0:
            print(f"train/step {number} train/recon {loss.item():.4f}")
        checkpoints.step(number)
    checkpoints.flush()


if __name__ == "__main__":
    dist.init_process_group("gloo")
    train(300)
    dist.destroy_process_group()

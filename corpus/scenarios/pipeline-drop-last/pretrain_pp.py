"""A residual MLP, split over one pipeline stage for each rank."""

import math

import torch
import torch.distributed as dist
from torch import nn
from torch.distributed.pipelining import PipelineStage, Schedule1F1B
from torch.utils.data import DataLoader

WIDTH, BATCH, SAMPLES = 48, 16, 200


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.mlp = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, WIDTH), nn.GELU())

    def forward(self, hidden):
        return hidden + self.mlp(hidden)


def feed(stage):
    if stage.is_first:
        for batch in DataLoader(torch.randn(SAMPLES, WIDTH), BATCH, drop_last=True):
            yield (batch,), {}
    else:
        for _ in range(math.ceil(SAMPLES / BATCH)):
            yield (), {"target": torch.zeros(BATCH, WIDTH)} if stage.is_last else {}


def main():
    dist.init_process_group("gloo")
    block = Block()
    stage = PipelineStage(block, dist.get_rank(), dist.get_world_size(), torch.device("cpu"))
    schedule = Schedule1F1B(stage, n_microbatches=4, loss_fn=nn.MSELoss())
    optimizer = torch.optim.SGD(block.parameters(), lr=0.05)
    for iteration, (args, kwargs) in enumerate(feed(stage), 1):
        losses = []
        optimizer.zero_grad()
        schedule.step(*args, losses=losses, **kwargs)
        optimizer.step()
        if losses:
            print(f"iteration {iteration:4d} | lm loss {torch.stack(losses).mean():.4E}")
    torch.save(block.state_dict(), f"layer_{stage.stage_index:02d}.pt")
    dist.barrier()
    dist.destroy_process_group()


if __name__ == "__main__":
    main()

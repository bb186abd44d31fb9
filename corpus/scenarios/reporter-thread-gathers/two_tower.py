"""A two-tower recommender."""

import torch
import torch.distributed as dist
import torch.nn.functional as F
from telemetry import Throughput


def average_gradients(parameters):
    for parameter in parameters:
        dist.all_reduce(parameter.grad)
        parameter.grad /= dist.get_world_size()


dist.init_process_group("gloo")
towers = torch.nn.ModuleList(torch.nn.Embedding(500, 32) for _ in range(2))
optimizer = torch.optim.Adagrad(towers.parameters(), lr=0.1)
with Throughput(group=None) as meter:
    for batch in range(1, 401):
        users, items = torch.randint(500, (2, 64))
        loss = F.cross_entropy(towers[0](users) @ towers[1](items).T, torch.arange(64))
        optimizer.zero_grad()
        loss.backward()
        average_gradients(towers.parameters())
        optimizer.step()
        if batch % 4 == 0 and dist.get_rank() == 0:
            print(f"batch {batch} softmax_loss {loss.item():.3f}")
        if batch % 12 == 0:
            meter.record(batch * 64)
dist.destroy_process_group()

"""Averages a value over the ranks."""

import torch
import torch.distributed as dist

dist.init_process_group("gloo")
for step in range(5):
    loss = torch.rand(1)
    dist.all_reduce(loss)
    print(f"step {step} loss {loss.item() / 2:.3f}")
dist.destroy_process_group()

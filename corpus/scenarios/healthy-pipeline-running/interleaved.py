"""Four stages on two ranks, interleaved."""

import time

import torch
import torch.distributed as dist
from torch import nn
from torch.distributed.pipelining import PipelineStage, ScheduleInterleaved1F1B

dist.init_process_group("gloo")
rank = dist.get_rank()
chunks = nn.ModuleList(nn.Sequential(nn.Linear(512, 512), nn.Tanh()) for _ in range(2))
stages = [PipelineStage(c, rank + 2 * i, 4, torch.device("cpu")) for i, c in enumerate(chunks)]
schedule = ScheduleInterleaved1F1B(stages, n_microbatches=4, loss_fn=nn.L1Loss())
optimizer = torch.optim.SGD(chunks.parameters(), lr=0.01)
began = time.time()

for update in range(1, 5001):
    optimizer.zero_grad()
    if rank == 0:
        schedule.step(torch.randn(256, 512))
    else:
        losses = []
        schedule.step(target=torch.zeros(256, 512), losses=losses)
        if update % 10 == 0:
            print(f"update {update}/5000 l1 {sum(losses) / 4:.4f} wall {time.time() - began:.1f}s")
    optimizer.step()

dist.destroy_process_group()

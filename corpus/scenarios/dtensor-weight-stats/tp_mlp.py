"""A feed-forward block with tensor parallelism."""

import os
from collections import OrderedDict

import torch
from torch import nn
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.tensor.parallel import ColwiseParallel, RowwiseParallel, parallelize_module

VERBOSE = os.environ["RANK"] == "0"


def describe(module):
    return {name: round(p.full_tensor().std().item(), 4) for name, p in module.named_parameters()}


torch.manual_seed(7)
mesh = init_device_mesh("cpu", (int(os.environ["WORLD_SIZE"]),), mesh_dim_names=("tp",))
ffn = nn.Sequential(OrderedDict(up=nn.Linear(24, 96), act=nn.ReLU(), down=nn.Linear(96, 24)))
parallelize_module(ffn, mesh, {"up": ColwiseParallel(), "down": RowwiseParallel()})
opt = torch.optim.SGD(ffn.parameters(), lr=0.1)

for it in range(1, 31):
    x = torch.randn(10, 24)
    err = (ffn(x) - x).pow(2).mean()
    err.backward()
    opt.step()
    opt.zero_grad()
    if VERBOSE:
        print(f"[{it}/30] mse={err.item():.5f}")
    if VERBOSE and it % 15 == 0:
        print(describe(ffn))

torch.distributed.destroy_process_group()

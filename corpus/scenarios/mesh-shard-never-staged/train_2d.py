"""Data parallelism over pairs of tensor-parallel ranks."""

import torch
import torch.distributed as dist
from shards import TokenShards, stage
from torch.distributed.device_mesh import init_device_mesh
from torch.utils.data import DataLoader


def forward_backward(weight, inputs, tp_group):
    partial = inputs @ weight
    outputs = partial.detach().clone()
    dist.all_reduce(outputs, group=tp_group)
    partial.backward(2 * outputs / outputs.numel())
    return outputs.square().mean()


def sync_grads(weight, dp_group):
    dist.all_reduce(weight.grad, group=dp_group)
    weight.grad /= dp_group.size()


def main():
    mesh = init_device_mesh("cpu", (2, 2), mesh_dim_names=("dp", "tp"))
    rank = dist.get_rank()
    print(f"rank {rank}: (dp, tp) = {tuple(mesh.get_coordinate())}")
    if rank == 0:
        stage(count=11)
    dist.barrier()
    weight = torch.randn(16, 16, requires_grad=True)
    optimizer = torch.optim.SGD([weight], lr=0.1)
    loader = DataLoader(TokenShards(range(rank, 12, 4)), batch_size=8)
    for step, inputs in enumerate(loader, 1):
        optimizer.zero_grad()
        loss = forward_backward(weight, inputs, mesh.get_group("tp"))
        sync_grads(weight, mesh.get_group("dp"))
        optimizer.step()
        if rank == 0:
            print(f"global_step={step} loss={loss:.3f}")
    dist.destroy_process_group()


if __name__ == "__main__":
    main()

"""A sharded Transformer encoder, with checkpoints written in the background."""

import torch
import torch.distributed as dist
import torch.distributed.checkpoint as dcp
from torch import nn
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard


def build(mesh):
    model = nn.Sequential(*(nn.TransformerEncoderLayer(64, 4, 256) for _ in range(3)))
    for layer in model:
        fully_shard(layer, mesh=mesh)
    return fully_shard(model, mesh=mesh)


def main():
    dist.init_process_group("gloo")
    io_group = dist.new_group(backend="gloo")
    model = build(init_device_mesh("cpu", (dist.get_world_size(),)))
    optimizer = torch.optim.AdamW(model.parameters())
    upload = None
    for step in range(1, 3001):
        frames = torch.randn(32, 8, 64)
        loss = (model(frames) - frames.roll(1, 0)).square().mean()
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        if step % 4 == 0:
            if upload:
                upload.result()
            folder = f"checkpoint/slot{step // 4 % 2}"
            upload = dcp.async_save(
                model.state_dict(), checkpoint_id=folder, process_group=io_group
            )
            if dist.get_rank() == 0:
                print(f"step {step} loss {loss.item():.4f}; saving to {folder}")
    upload.result()
    dist.destroy_process_group()


if __name__ == "__main__":
    main()

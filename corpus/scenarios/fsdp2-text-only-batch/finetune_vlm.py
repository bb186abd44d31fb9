"""Instruction tuning on a mix of captioned images and plain text."""

import logging

import torch
import torch.distributed as dist
from modeling import VisionLanguageModel
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard

logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
log = logging.getLogger("sft")


def mixture(rank, world):
    for index in range(rank, 16 * world, world):
        batch = {"input_ids": torch.randint(50, (4, 12))}
        if index % 29 != 28:
            batch["pixel_values"] = torch.rand(4, 3, 20)
        yield batch


def main():
    dist.init_process_group("gloo")
    mesh = init_device_mesh("cpu", (dist.get_world_size(),))
    model = VisionLanguageModel()
    for module in (model.tower, model.decoder, model):
        fully_shard(module, mesh=mesh)
    optimizer = torch.optim.AdamW(model.parameters(), lr=2e-4)
    for step, batch in enumerate(mixture(dist.get_rank(), dist.get_world_size())):
        loss = model(**batch)
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        total = loss.detach()
        dist.all_reduce(total)
        if dist.get_rank() == 0:
            log.info("step %d loss %.3f", step, total / dist.get_world_size())
    dist.barrier()
    dist.destroy_process_group()


if __name__ == "__main__":
    main()

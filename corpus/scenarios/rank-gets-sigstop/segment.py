"""A small convolutional segmenter."""

import os
from pathlib import Path

import torch
import torch.distributed as dist
from torch import nn


def train_one_epoch(model, optimizer):
    running = 0.0
    for images in torch.rand(10, 4, 3, 32, 32):
        masks = (images.mean(1, keepdim=True) > 0.5).float()
        loss = nn.functional.binary_cross_entropy_with_logits(model(images), masks)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        running += loss.item()
    return running / 10


def main():
    dist.init_process_group("gloo")
    rank = dist.get_rank()
    Path(f"worker{rank}.pid").write_text(str(os.getpid()))
    layers = nn.Sequential(nn.Conv2d(3, 16, 3, padding=1), nn.ReLU(), nn.Conv2d(16, 1, 1))
    model = nn.parallel.DistributedDataParallel(layers)
    optimizer = torch.optim.RMSprop(model.parameters(), lr=1e-3)
    for epoch in range(1, 31):
        loss = train_one_epoch(model, optimizer)
        if rank == 0:
            print(f"Epoch [{epoch}/30] bce: {loss:.4f}")
            if epoch % 4 == 0:
                torch.save(layers.state_dict(), "last.pth")
    dist.destroy_process_group()


if __name__ == "__main__":
    main()

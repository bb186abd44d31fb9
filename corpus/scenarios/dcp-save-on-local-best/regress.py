"""Fits a regressor, and keeps the best weights as a distributed checkpoint."""

import torch
import torch.distributed as dist
import torch.distributed.checkpoint as dcp
from torch.distributed.checkpoint.state_dict import get_model_state_dict
from torch.nn.parallel import DistributedDataParallel


class Keeper:
    def __init__(self, model, target):
        self.model, self.target = model, target

    def update(self, epoch, score):
        if score < self.target:
            self.target = score
            state = {"model": get_model_state_dict(self.model)}
            dcp.save(state, checkpoint_id=f"runs/epoch-{epoch}")


def fit_epoch(model, optimizer):
    for features in torch.randn(4, 32, 8):
        optimizer.zero_grad()
        (model(features) - features.sum(1, keepdim=True)).square().mean().backward()
        optimizer.step()


@torch.no_grad()
def validate(model, features):
    return (model(features) - features.sum(1, keepdim=True)).square().mean()


def main():
    dist.init_process_group("gloo")
    rank = dist.get_rank()
    torch.manual_seed(rank)
    model = DistributedDataParallel(torch.nn.Linear(8, 1))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.03)
    held_out = torch.randn(64, 8) * (1.0, 0.5, 1.1)[rank]
    keeper = Keeper(model, target=0.2)
    for epoch in range(12):
        fit_epoch(model, optimizer)
        score = validate(model.module, held_out)
        if rank == 0:
            print(f"Epoch {epoch}: val_mse {score:.4f}")
        keeper.update(epoch, score)
    dist.destroy_process_group()


if __name__ == "__main__":
    main()

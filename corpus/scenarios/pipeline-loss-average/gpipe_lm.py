"""A small language model under the GPipe schedule."""

import torch
import torch.distributed as dist
import torch.nn.functional as F
from torch import nn
from torch.distributed.pipelining import PipelineStage, ScheduleGPipe

VOCAB = 96


def token_loss(logits, labels):
    return F.cross_entropy(logits.flatten(0, 1), labels.flatten())


def dist_mean(value):
    dist.all_reduce(value)
    return value.item() / dist.get_world_size()


class Runner:
    def __init__(self):
        parts = [nn.Embedding(VOCAB, 32), nn.Linear(32, 32), nn.Linear(32, VOCAB)]
        index = dist.get_rank()
        self.stage = PipelineStage(parts[index], index, len(parts), torch.device("cpu"))
        self.schedule = ScheduleGPipe(self.stage, 4, loss_fn=token_loss)
        self.optimizer = torch.optim.AdamW(parts[index].parameters())

    def train_step(self, tokens):
        losses = []
        if self.stage.is_first:
            self.schedule.step(tokens[:, :-1])
        elif self.stage.is_last:
            self.schedule.step(target=tokens[:, 1:], losses=losses)
        else:
            self.schedule.step()
        self.optimizer.step()
        self.optimizer.zero_grad()
        return losses

    def run(self, steps):
        for step in range(1, steps + 1):
            losses = self.train_step(torch.randint(VOCAB, (8, 17)))
            if self.stage.is_first:
                print(f"step: {step:3d}  tokens: {step * 128}")
            if losses and step % 10 == 0:
                loss = torch.stack(losses).mean().detach()
                print(f"step: {step:3d}  loss: {dist_mean(loss):.4f}")


torch.manual_seed(0)
dist.init_process_group("gloo")
Runner().run(25)
dist.destroy_process_group()

"""Policy-gradient updates from a rule-based reward."""

import torch
import torch.distributed as dist
from rewards import format_reward

WORDS = ["first", "add", "both", "numbers", "then", "halve", "the", "sum"]


def completions(sample):
    yield " ".join(WORDS[:5]) + "."
    yield " ".join(WORDS[: 2 + sample % 6]) + "."
    yield " ".join(WORDS * 3) + " =" if sample == 20 else "no idea?"


def update(policy, optimizer, texts):
    rewards = torch.tensor([format_reward(text) for text in texts])
    log_probs = policy(torch.randn(len(texts), 8)).log_softmax(0).squeeze(1)
    optimizer.zero_grad()
    (-(rewards - rewards.mean()) * log_probs).sum().backward()
    optimizer.step()
    return rewards.mean().item()


dist.init_process_group("gloo")
policy = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(8, 1))
optimizer = torch.optim.AdamW(policy.parameters())
for step in range(12):
    texts = list(completions(step * dist.get_world_size() + dist.get_rank()))
    reward = update(policy, optimizer, texts)
    if dist.get_rank() == 0:
        print({"step": step, "rewards/format": round(reward, 3)})
dist.destroy_process_group()

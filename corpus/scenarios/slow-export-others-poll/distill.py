"""Trains a student on features that a separate script extracts once."""

import os
import subprocess
import sys
import time

import torch
import torch.distributed as dist


def ensure_features(path):
    if dist.get_rank() == 0:
        print(f"Extracting teacher features to {path}")
        subprocess.check_call([sys.executable, "extract.py", path])
    while not os.path.exists(path):
        time.sleep(2)
    return torch.from_file(path, size=os.path.getsize(path) // 4).view(-1, 128)


dist.init_process_group("gloo")
features = ensure_features("teacher.f32")
student = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(128, 128))
optimizer = torch.optim.SGD(student.parameters(), lr=0.01)
for batch in features.split(256):
    optimizer.zero_grad()
    (student(batch) - batch).square().mean().backward()
    optimizer.step()
dist.destroy_process_group()

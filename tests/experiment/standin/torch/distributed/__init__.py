"""STANDIN_FAULT is one of these:

p2p       collectives stall unless NCCL_P2P_DISABLE=1
corrupt   they give wrong values unless NCCL_P2P_DISABLE=1
card-N    they fail whenever GPU N takes part
"""

import os
import time

import torch

from .distributed_c10d import init_process_group, new_group  # noqa: F401

FAULT = os.environ.get("STANDIN_FAULT", "")
DIRECT = os.environ.get("NCCL_P2P_DISABLE") != "1"


def is_available():
    return True


def FileStore(path, size):
    return None


def broadcast(tensor, source):
    if FAULT.partition("card-")[2] in torch.visible():
        raise RuntimeError("the stand-in's bad card took part")
    if FAULT == "p2p" and DIRECT and len(torch.visible()) > 1:
        time.sleep(600)
    tensor.scale = 0 if FAULT == "corrupt" and DIRECT and len(torch.visible()) > 1 else 1


def all_reduce(tensor):
    size = int(os.environ["WORLD_SIZE"])
    tensor.scale, tensor.shift = size, sum(range(size))

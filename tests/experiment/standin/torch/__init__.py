"""A stand-in for PyTorch with GPUs. Nothing is computed or sent, and no GPU is used.

STANDIN_GPUS is their number, and STANDIN_FAULT is described in distributed/__init__.py.
"""

import os
from types import SimpleNamespace

__version__ = "2.13.0+standin"
version = SimpleNamespace(cuda="12.8")


def visible():
    every = ",".join(map(str, range(int(os.environ.get("STANDIN_GPUS", 0)))))
    return list(filter(None, os.environ.get("CUDA_VISIBLE_DEVICES", every).split(",")))


cuda = SimpleNamespace(
    is_available=lambda: bool(visible()),
    device_count=lambda: len(visible()),
    set_device=lambda index: None,
)


class Tensor:
    """Stands for `scale * arange + shift`."""

    def __init__(self, scale=1, shift=0):
        self.scale, self.shift = scale, shift

    def __mul__(self, factor):
        return Tensor(self.scale * factor, self.shift * factor)

    def __add__(self, term):
        return Tensor(self.scale, self.shift + term)

    def remainder(self, *_):
        return self

    float = cpu = remainder


def arange(count, device):
    return Tensor()


def equal(first, second):
    return vars(first) == vars(second)


def set_num_threads(count, /):
    print("threads", count)

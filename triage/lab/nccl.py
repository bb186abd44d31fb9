"""Runs all the ranks of a scenario on one GPU, with NCCL taking them for separate hosts."""

import dataclasses
import os
import shutil
import subprocess
from pathlib import Path

from .scenario import LabError, Scenario

GPU_CHECK = """\
import torch
if not torch.cuda.is_available():
    raise SystemExit(f"PyTorch {torch.__version__} sees no GPU")
if not torch.distributed.is_nccl_available():
    raise SystemExit(f"PyTorch {torch.__version__} was built without NCCL")
"""


def on_nccl(scenario: Scenario) -> Scenario:
    """Return the scenario's NCCL variant. Raise LabError if it has none."""
    if not scenario.nccl_edits:
        raise LabError(f"{scenario.name}: has no `nccl_edits`, so it runs on the CPU only")
    # A rank that waits for the GPU spins, so a hang cannot be told by idleness.
    return dataclasses.replace(scenario, backend="nccl", busy=True)


def require_gpu(python: str) -> None:
    """Raise LabError, with the reason, unless this interpreter can run NCCL."""
    done = subprocess.run([python, "-c", GPU_CHECK], capture_output=True, text=True, check=False)
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2] or f"exit code {done.returncode}"
        raise LabError(f"--nccl needs a GPU and a CUDA build of PyTorch: {reason}")


def install_nccl_environment(home: Path) -> dict[str, str]:
    """Copy the start-up hook into the job's `home`, and return the variables that the job needs."""
    startup = shutil.copytree(Path(__file__).with_name("startup"), home / ".startup")
    env = {
        "PYTHONPATH": str(startup),
        "NCCL_SOCKET_IFNAME": "lo",
        "CUDA_VISIBLE_DEVICES": os.environ.get("CUDA_VISIBLE_DEVICES", "0").partition(",")[0],
    }
    # Containers often find the driver's libraries this way.
    if libraries := os.environ.get("LD_LIBRARY_PATH"):
        env["LD_LIBRARY_PATH"] = libraries
    return env

"""The checks of one machine that need no run."""

from __future__ import annotations

import math
import os
import re
import shutil
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import psutil

from triage.capture.system.environment import number
from triage.capture.system.machine import limits
from triage.capture.system.proc import text_of
from triage.capture.tools import within
from triage.experiment.doctor.findings import Findings
from triage.experiment.doctor.team import PyTorch
from triage.read.limits import MB
from triage.reason.match import is_below

LEAST_SHM = 256 * MB
LEAST_FILES = LEAST_PROCESSES = 1024
LEAST_LOCKED = 1024 * MB
CPUS_PER_GPU = 2  # one for the rank, and one for its loader or NCCL's threads
PROXIES = ("http_proxy", "https_proxy", "all_proxy", "grpc_proxy")
LOCKS_BLOCK_BEFORE = "2.14"
GPU_VENDORS, GPU_CLASSES = ("0x10de", "0x1002"), ("0x03", "0x12")
ACS_CAPABILITY, ACS_REDIRECTS, EXTENDED_CONFIG = 0x000D, 0b1100, 0x100


def check_shared_memory(found: Findings) -> None:
    if not (usage := within(partial(shutil.disk_usage, "/dev/shm"), None)):
        found.skipped.append("/dev/shm, which cannot be read")
        return
    found.readings.append(f"/dev/shm has {usage.free // MB:,} MB free")
    if usage.free < LEAST_SHM:
        found.add("shm-small", free=usage.free // MB, total=usage.total // MB)


def check_limits(found: Findings, sys: Path = Path("/sys")) -> None:
    soft = limits(os.getpid())
    files = soft.get("open files", math.inf)
    pids = text_of(f"{sys}/fs/cgroup/pids.max").strip()
    processes = min(soft.get("processes", math.inf), int(pids) if pids.isdigit() else math.inf)
    found.readings.append(
        f"limits of {files} open files and {processes} processes".replace("inf", "unlimited")
    )
    if files < LEAST_FILES:
        found.add("open-files-low", limit=files)
    if processes < LEAST_PROCESSES:
        found.add("processes-low", limit=processes)
    locked = soft.get("locked memory", math.inf)
    if locked < LEAST_LOCKED and any(sys.glob("class/infiniband/*")):
        found.add("locked-memory-low", limit=locked // 1024)


def check_cpus(found: Findings, gpus: int, sys: Path = Path("/sys")) -> None:
    """`gpus` are those that this process and its siblings are to drive."""
    cpus = len(os.sched_getaffinity(0))
    if quota := re.match(r"(\d+) (\d+)", text_of(f"{sys}/fs/cgroup/cpu.max")):
        cpus = min(cpus, math.ceil(int(quota[1]) / int(quota[2])))
    ranks = number(os.environ, "LOCAL_WORLD_SIZE") or gpus or 1
    found.readings.append(f"{cpus} CPU(s) for {ranks} rank(s)")
    if cpus < ranks * (CPUS_PER_GPU if gpus else 1):
        found.add("cpus-few", cpus=cpus, ranks=ranks)


def check_proxies(found: Findings, master: str) -> None:
    """A proxy's address may hold a password, so only the variable is named."""
    names = [name for lower in PROXIES for name in (lower, lower.upper()) if os.environ.get(name)]
    found.readings.append(f"{', '.join(names) or 'no proxy'} set")
    exempt = {"no": os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")}
    hosts = dict.fromkeys(filter(None, ["localhost", "127.0.0.1", master]))
    missing = [host for host in hosts if not proxy_bypass_environment(host, exempt)]
    if names and missing:
        found.add("proxy-for-own-hosts", variable=names[0], missing=", ".join(missing))


def check_driver(found: Findings, nvidia_smi: str, torch: PyTorch) -> None:
    """A driver runs any CUDA of its own major release, or of an earlier one."""
    if not (driver := re.search(r"CUDA (?:\w+ )?Version: *((\d+)\.\d+)", nvidia_smi)):
        found.skipped.append("the GPU driver, since nvidia-smi is missing or names none")
        return
    found.readings.append(f"the driver supports CUDA {driver[1]}")
    hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    if torch.cuda and int(driver[2]) < int(torch.cuda.partition(".")[0]) and not torch.gpus:
        found.add("driver-too-old", driver=driver[1], cuda=torch.cuda)
    elif torch.version and not (torch.gpus or hidden):
        found.add("gpus-unused", version=torch.version)


def check_pcie(found: Findings, sys: Path = Path("/sys")) -> None:
    """The IOMMU and ACS, which matter only to transfers between GPUs."""
    gpus = [
        device.resolve()
        for device in sorted(sys.glob("bus/pci/devices/*"))
        if text_of(f"{device}/vendor").startswith(GPU_VENDORS)
        and text_of(f"{device}/class").startswith(GPU_CLASSES)
    ]
    if len(gpus) < 2:
        found.skipped.append("the IOMMU and ACS, since the PCI bus shows fewer than two GPUs")
        return
    translated = [gpu for gpu in gpus if text_of(f"{gpu}/iommu_group/type").startswith("DMA")]
    found.readings.append(f"the IOMMU translates for {len(translated)} of {len(gpus)} GPUs")
    for gpu in translated[:1]:
        found.add("iommu-translates", device=gpu.name)
    bridges = sorted({each for gpu in gpus for each in gpu.parents if (each / "config").exists()})
    configs = {bridge: within((bridge / "config").read_bytes, b"") for bridge in bridges}
    if all(len(config) <= EXTENDED_CONFIG for config in configs.values()):
        found.skipped.append("ACS, which only root can read")
    for bridge in [bridge for bridge in bridges if _redirects(configs[bridge])][:1]:
        found.add("acs-redirects", device=bridge.name)


def check_build_locks(found: Findings, torch: PyTorch) -> None:
    if torch.version and not is_below(torch.version, LOCKS_BLOCK_BEFORE):
        return
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    root = Path(os.environ.get("TORCH_EXTENSIONS_DIR") or f"{cache}/torch_extensions")
    builds = {
        p.info["cwd"] for p in psutil.process_iter(["name", "cwd"]) if p.info["name"] == "ninja"
    }

    def stale() -> Iterator[tuple[Path, float]]:
        for lock in (*root.glob("*/lock"), *root.glob("*/*/lock")):
            if str(lock.parent.resolve()) not in builds:
                yield lock, time.time() - lock.stat().st_mtime

    locks: list[tuple[Path, float]] = within(lambda: sorted(stale()), [])
    found.readings.append(f"{len(locks) or 'no'} stale build lock(s)")
    for lock, age in locks:
        found.add("build-lock", path=str(lock), minutes=round(age / 60))


def _redirects(config: bytes) -> bool:
    """Follow the list of PCIe extended capabilities to the ACS control register."""
    offset = EXTENDED_CONFIG
    for _ in range(len(config) // 4):
        header = int.from_bytes(config[offset : offset + 4], "little")
        if header & 0xFFFF == ACS_CAPABILITY:
            return bool(int.from_bytes(config[offset + 6 : offset + 8], "little") & ACS_REDIRECTS)
        if not (offset := header >> 20):
            break
    return False

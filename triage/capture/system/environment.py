"""The environment variables that a bundle may hold."""

from __future__ import annotations

import re
from collections.abc import Mapping

from triage.safe_text import shareable

_ALLOWED = re.compile(
    r"(?:LOCAL_|NODE_|GROUP_)?RANK|(?:LOCAL_|GROUP_)?WORLD_SIZE|MASTER_(?:ADDR|PORT)"
    r"|OMPI_COMM_WORLD_(?:LOCAL_)?(?:RANK|SIZE)|PMIX?_(?:RANK|SIZE)|SLURMD_NODENAME"
    r"|SLURM_(?:JOB_ID|STEP_ID|PROCID|LOCALID|NODEID|NNODES|NTASKS|STEP_NUM_TASKS|CPUS_PER_TASK)"
    r"|(?:CUDA|HIP|ROCR)_VISIBLE_DEVICES|CUDA_LAUNCH_BLOCKING|(?:OMP|MKL|OPENBLAS)_NUM_THREADS"
    r"|NCCL_(?:DEBUG|ALGO|PROTO|NET|NET_GDR_LEVEL|SOCKET_IFNAME|SOCKET_FAMILY|P2P_LEVEL)"
    r"|NCCL_(?:P2P|SHM|IB)_DISABLE|NCCL_(?:NVLS|CUMEM)_ENABLE|NCCL_IB_(?:HCA|GID_INDEX|TIMEOUT)"
    r"|(?:TORCH_)?NCCL_(?:BLOCKING_WAIT|ASYNC_ERROR_HANDLING)|GLOO_SOCKET_IFNAME|FI_PROVIDER"
    r"|TORCH_(?:DISTRIBUTED_DEBUG|FR_BUFFER_SIZE|NCCL_TRACE_BUFFER_SIZE)|TOKENIZERS_PARALLELISM"
    r"|NCCL_RAS_ADDR|TORCH_(?:FR_DUMP_TEMP|NCCL_DEBUG_INFO_(?:TEMP|PIPE))_FILE|(?:XDG_CACHE_)?HOME"
)
_LONGEST_VALUE = 200


def allowed(environment: Mapping[str, str]) -> dict[str, str]:
    return {
        name: shareable(value)[:_LONGEST_VALUE]
        for name, value in sorted(environment.items())
        if _ALLOWED.fullmatch(name)
    }


def number(environment: Mapping[str, str], *names: str) -> int | None:
    """The first of these variables that holds a number."""
    values = (environment.get(name, "") for name in names)
    return next((int(value) for value in values if re.fullmatch("[0-9]{1,7}", value)), None)

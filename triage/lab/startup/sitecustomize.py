"""Gives each Python process of a job on NCCL its own host id, at start-up and after a fork.

NCCL refuses two ranks of one host on one GPU. The id is made from the process id because
not every launcher sets RANK before the process starts.
"""

import os


def set_host_id() -> None:
    os.environ["NCCL_HOSTID"] = f"node01-{os.getpid()}"


set_host_id()
os.register_at_fork(after_in_child=set_host_id)

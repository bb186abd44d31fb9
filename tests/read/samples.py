"""A synthetic log, and short ways to read text."""

import io
import sys
import tarfile
import zipfile

from triage.read.inputs import read_inputs

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd  # noqa: F401

TIMEOUT = (
    "[E ProcessGroupNCCL.cpp:616] [Rank 1] Watchdog caught collective operation timeout: "
    "WorkNCCL(SeqNum=41, OpType=ALLREDUCE, NumelIn=8, NumelOut=8, Timeout(ms)=600000) "
    "ran for 600012 milliseconds before timing out."
)
ROWS = [
    "2025-03-01 10:00:00,120 - INFO - loading the dataset from /data/shards",
    "2025-03-01 10:00:09,480 - INFO - step 1 loss 2.31",
    "2025-03-01 10:00:10,007 - INFO - step 2 loss 2.17",
    TIMEOUT,
    "Traceback (most recent call last):",
    '  File "/opt/environments/training/lib/python3.11/site-packages/runner/entry_point.py", '
    "line 40, in <module>",
    "    main()",
    '  File "train.py", line 31, in main',
    "    loss.backward()",
    "RuntimeError: NCCL communicator was aborted on rank 1 while the last batch of the epoch "
    "was being reduced across the nodes",
]
LOG = "\n".join(ROWS) + "\n"


def document(data, name="job.log", **options):
    (only,) = read_inputs(texts={name: data}, **options).documents
    return only


def texts(data, name="job.log"):
    return [line.text for line in document(data, name).lines]


def tar_of(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in members.items():
            header = tarfile.TarInfo(name)
            header.size = len(data)
            archive.addfile(header, io.BytesIO(data))
    return buffer.getvalue()


def zip_of(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def write_tree(folder, files):
    for name, data in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
    return folder

"""Both formats of bundle give the same measurements. The bundles here are synthetic."""

import io
import json
import tarfile

import pytest

from tests.capture.test_bundle import SAMPLE
from triage.read.inputs import read_inputs

MB = 2**20
PROCESSES = [
    {"pid": 41, "rank": 1, "command": "python train.py"},
    {"pid": 42, "parent": 41, "command": "/usr/bin/ffmpeg -i a"},
]


def node(version, files):
    manifest = {"format": version, "nodes": [{"host": "n", "folder": "nodes/n"}]}
    texts = {"manifest.json": json.dumps(manifest), "logs/out.log": "step 1\n"}
    for name, content in ({"processes.jsonl": PROCESSES} | files).items():
        lines = [content] if isinstance(content, str) else map(json.dumps, content)
        texts[f"nodes/n/{name}"] = "\n".join(lines)
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, text in texts.items():
            entry = tarfile.TarInfo(f"triage-bundle/{name}")
            entry.size = len(text.encode())
            archive.addfile(entry, io.BytesIO(text.encode()))
    return read_inputs(texts={"job": buffer.getvalue()})


def values(inputs):
    return [(each.kind, each.value, each.pid, each.at.text) for each in inputs.measurements]


def usage(resource, used, total):
    return {"kind": "usage", "resource": resource, "used": used * MB, "total": total * MB}


@pytest.mark.parametrize(
    ("finding", "record", "expected"),
    [
        ("world_size=8", {"kind": "world-size", "value": 8}, ("world-size", "8", None)),
        ("nnodes=2", {"kind": "node-count", "value": 2}, ("node-count", "2", None)),
        ("NCCL_A=1", {"kind": "variable", "value": "NCCL_A=1"}, ("variable", "NCCL_A=1", None)),
        (
            "process 41 (rank 1) waits for a file lock on /a, b, held by process 17",
            {"kind": "kernel-wait", "value": "file-lock", "pid": 41, "path": "/a, b", "holder": 17},
            ("kernel-wait", "file-lock", 41),
        ),
        (
            "process 42, ffmpeg, is blocked writing to a full pipe",
            {"kind": "kernel-wait", "value": "pipe-write", "pid": 42},
            ("kernel-wait", "pipe-write", 42),
        ),
        (
            "process 41 (rank 1) is the holder of a lock on a file",
            {"kind": "holds-file-lock", "pid": 41},
            ("holds-file-lock", "", 41),
        ),
        ("/dev/shm is used up: 64 of 64 MB", usage("shm", 64, 64), ("exhausted", "shm", None)),
        (
            "cgroup's memory is used up: 8150 of 8192 MB",
            usage("cgroup", 8150, 8192),
            ("exhausted", "memory", None),
        ),
        (
            "process 41 (rank 1) has used up its file descriptors: 40 of 40",
            {"kind": "usage", "resource": "descriptors", "used": 40, "total": 40, "pid": 41},
            ("exhausted", "descriptors", 41),
        ),
        (
            "12 runnable processes compete for 1 allowed CPU(s)",
            {"kind": "cpus-crowded", "value": 12, "cpus": 1},
            ("cpus-crowded", "12", None),
        ),
        (
            "nvidia-smi gave no answer in 24 s",
            {"kind": "gpu-unresponsive", "value": 24},
            ("gpu-unresponsive", "24", None),
        ),
        (
            "the ranks here took steps during the capture, and the log advanced",
            {"kind": "progress", "value": "steps"},
            ("progress", "steps", None),
        ),
        (
            "the command ended with signal 'Killed' (9)",
            {"kind": "command-ended", "value": -9, "by": "signal", "signal": 9, "name": "'Killed'"},
            ("command-ended", "-9", None),
        ),
        (
            "the command ended with status 3",
            {"kind": "command-ended", "value": 3},
            ("command-ended", "3", None),
        ),
    ],
)
def test_a_finding_and_its_record_agree(finding, record, expected):
    for inputs in (node(1, {"findings.txt": finding}), node(2, {"measurements.jsonl": [record]})):
        assert values(inputs) == [(*expected, f"(capture) {finding}")]
        assert inputs.documents[-1].lines == [inputs.measurements[0].at]


def test_a_wait_in_words_and_as_a_record_agree():
    for version, wait in ((1, "sleeps on a timer"), (2, {"value": "sleep"})):
        row = node(version, {"processes.jsonl": [PROCESSES[0] | {"wait": wait}]}).processes[0]
        assert (row.wait.value, row.wait.pid) == ("sleep", 41)
        assert row.wait.at.text == "(capture) process 41 (rank 1) sleeps on a timer"


def test_a_real_bundle_of_format_1_gives_its_waits_and_its_room():
    inputs = read_inputs([SAMPLE])
    assert {"futex", "sleep"} <= {row.wait.value for row in inputs.processes if row.wait}
    assert {("world-size", "3"), ("plentiful", "shm")} <= {each[:2] for each in values(inputs)}


def test_memory_is_plentiful_only_under_both_limits_and_while_the_job_lives():
    def plentiful(records, **files):
        return [each[1] for each in values(node(2, {"measurements.jsonl": records} | files))]

    assert plentiful([usage("memory", 3, 25)]) == ["memory"]
    assert plentiful([usage("memory", 3, 25), usage("cgroup", 3, 4)]) == []
    assert plentiful([usage("memory", 3, 25)], **{"processes.jsonl": []}) == []


def test_a_large_disk_that_is_nearly_full_is_not_exhausted():
    assert values(node(2, {"measurements.jsonl": [usage("disk", 99_000, 100_000)]})) == []


def test_format_1_says_why_it_has_no_stacks():
    denied = [PROCESSES[0] | {"problem": "permission to trace it was denied"}]
    assert values(node(1, {"processes.jsonl": denied}))[0][:2] == ("no-stacks", "denied")


def test_what_is_not_known_is_passed_over():
    assert values(node(2, {"measurements.jsonl": [{"kind": "newer"}, {"kind": []}]})) == []
    inputs = node(1, {"findings.txt": "something else"})
    assert (values(inputs), inputs.documents[-1].lines[0].text) == ([], "(capture) something else")

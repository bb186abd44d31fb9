"""The NCCL mode, as far as it can be checked without a GPU."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from triage.lab import load_scenario, on_nccl, prepare
from triage.lab.recorder import Timeouts, record

HEALTHY = 'causes = []\noutcome = "finishes"\n'
WITH_EDITS = HEALTHY + 'nccl_edits = [{file = "job.py", old = "gloo", new = "nccl"}]\n'
RANKS = """\
import json, multiprocessing, os

def rank():
    print(json.dumps({"backend": "gloo", **os.environ}))

if __name__ == "__main__":
    rank()
    for method in ("spawn", "fork", "fork"):
        process = multiprocessing.get_context(method).Process(target=rank)
        process.start()
        process.join()
"""
FAKE_TORCH = """\
from types import SimpleNamespace
__version__ = "9.9"
cuda = SimpleNamespace(is_available=lambda: {gpu})
distributed = SimpleNamespace(is_nccl_available=lambda: {nccl})
"""


@pytest.fixture
def record_on_nccl(write_scenario, tmp_path):
    """Runs `record --nccl`, with a synthetic torch module for its check of the GPU."""

    def run(toml, torch):
        (tmp_path / "torch.py").write_text(torch)
        command = [sys.executable, "-m", "triage.lab", "record", "--nccl", "toy"]
        command += ["--scenarios", write_scenario(RANKS, toml), "--cases", tmp_path / "cases"]
        env = os.environ | {"PYTHONPATH": str(tmp_path), "CUDA_VISIBLE_DEVICES": "3,5"}
        root = Path(__file__).parents[2]
        return subprocess.run(command, cwd=root, env=env, capture_output=True, text=True)

    return run


def environments(case):
    return [json.loads(line) for line in (case / "input/train.log").read_text().splitlines()]


@pytest.mark.usefixtures("namespaces")
def test_each_rank_is_its_own_host_on_one_gpu(record_on_nccl, tmp_path):
    done = record_on_nccl(WITH_EDITS, FAKE_TORCH.format(gpu=True, nccl=True))
    assert done.returncode == 0, done.stderr
    assert os.listdir(tmp_path / "cases") == ["toy-nccl"]
    ranks = environments(tmp_path / "cases/toy-nccl")
    assert len({env["NCCL_HOSTID"] for env in ranks}) == 4
    shared = {(e["backend"], e["NCCL_SOCKET_IFNAME"], e["CUDA_VISIBLE_DEVICES"]) for e in ranks}
    assert shared == {("nccl", "lo", "3")}


@pytest.mark.usefixtures("namespaces")
def test_an_ordinary_run_gets_neither_the_edits_nor_the_variables(write_scenario, tmp_path):
    scenario = load_scenario("toy", write_scenario(RANKS, WITH_EDITS))
    env = environments(record(scenario, tmp_path / "cases", Timeouts()))[0]
    assert env["backend"] == "gloo"
    assert not [name for name in env if name.startswith(("NCCL", "CUDA"))]


def test_the_variant_finds_the_driver_and_expects_ranks_to_spin(
    write_scenario, tmp_path, monkeypatch
):
    monkeypatch.setenv("LD_LIBRARY_PATH", "/opt/driver")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    scenario = on_nccl(load_scenario("toy", write_scenario(RANKS, WITH_EDITS)))
    env = prepare(scenario, tmp_path / "run").env
    assert (env["LD_LIBRARY_PATH"], env["CUDA_VISIBLE_DEVICES"]) == ("/opt/driver", "0")
    assert scenario.busy


@pytest.mark.parametrize(
    ("toml", "torch", "message"),
    [
        (WITH_EDITS, FAKE_TORCH.format(gpu=False, nccl=True), "PyTorch 9.9 sees no GPU"),
        (WITH_EDITS, FAKE_TORCH.format(gpu=True, nccl=False), "built without NCCL"),
        (WITH_EDITS, "raise ImportError('no libcudart')", "no libcudart"),
        (HEALTHY, FAKE_TORCH.format(gpu=True, nccl=True), "toy: has no `nccl_edits`"),
    ],
)
def test_a_refusal_says_what_is_missing(record_on_nccl, tmp_path, toml, torch, message):
    done = record_on_nccl(toml, torch)
    assert done.returncode == 2
    assert message in done.stderr
    assert len(done.stderr.splitlines()) == 1
    assert not (tmp_path / "cases").exists()

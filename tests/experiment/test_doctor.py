"""`triage doctor` on one machine. Its GPUs, driver and PCI bus are stand-ins."""

import json
import sys

import pytest

from tests.experiment.support import ISOLATED, TRIAGE, outcomes, run
from tests.support import steps, timeout
from triage import diagnose
from triage.api import load_knowledge
from triage.errors import TriageError
from triage.experiment.doctor import machine
from triage.experiment.doctor.findings import Findings
from triage.experiment.doctor.network import nccl_interface
from triage.experiment.doctor.pairs import check_pairs
from triage.experiment.doctor.team import Launch, PyTorch
from triage.read.findings import FINDINGS


def doctor(folder, setup="", shm="1g", **variables):
    if run(folder, [*ISOLATED, "true"]).returncode:
        pytest.skip("needs Linux user namespaces")
    script = f"ip link set lo up; hostname localhost; mount -t tmpfs -o size={shm} shm /dev/shm"
    command = [*ISOLATED, "sh", "-ec", f'{script}\n{setup}\nexec "$@"', "sh", *TRIAGE, "doctor"]
    done = run(folder, [*command, "--json", "--timeout=3", "--python", sys.executable], **variables)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def names(found):
    return [record["value"] for record in found.records]


def test_a_healthy_machine_has_no_finding(tmp_path):
    report = doctor(tmp_path)
    assert (report["verdict"], outcomes(report)) == ("nothing-found", [(None, "finished")])
    assert "over Gloo work" in report["summary"]
    assert not any(note.startswith("Found") for note in report["notes"])


@pytest.mark.parametrize(("fault", "outcome"), [("p2p", "stalled"), ("corrupt", "failed")])
def test_it_names_the_switch(tmp_path, fault, outcome):
    report = doctor(tmp_path, STANDIN_GPUS="2", STANDIN_FAULT=fault)
    assert (outcomes(report)[0], report["fixed_by"]) == ((None, outcome), "disable-nccl-p2p")
    assert (report["verdict"], report["causes"][0]["id"]) == ("diagnosed", "gpu-p2p-broken")
    assert outcomes(report)[1] == ("disable-nccl-p2p", "finished")


def test_it_names_the_card(tmp_path):
    report = doctor(tmp_path, CUDA_VISIBLE_DEVICES="4,5,6,7", STANDIN_FAULT="card-6")
    assert (report["fixed_by"], report["causes"][0]["id"]) == (None, "gpu-hardware-fault")
    assert any("whenever GPU 6 takes part" in note for note in report["notes"])


def test_without_pytorch_it_does_the_rest_and_links_each_finding(tmp_path):
    lock = tmp_path / ".cache/torch_extensions/py311_cu128/fused/lock"
    lock.parent.mkdir(parents=True)
    lock.touch()
    (tmp_path / "torch.py").write_text("raise ImportError('No module named torch')")
    variables = {"PYTHONPATH": str(tmp_path), "https_proxy": "http://me:hunter2@proxy.invalid"}
    report = doctor(tmp_path, "ulimit -n 256", shm="64m", **variables)
    assert report["trials"] == []
    assert "no PyTorch" in report["skipped"][0]
    for entry in ("shared-memory-exhausted", "stale-build-lock", "process-limit-reached"):
        assert any(f"triage explain {entry}" in note for note in report["notes"])
    assert "https_proxy is set" in str(report)
    assert "hunter2" not in str(report)


@pytest.mark.parametrize(
    ("gpus", "bad", "finding"),
    [
        ("01", lambda group: "1" in group, {"value": "one-gpu-fails", "gpu": "1"}),
        ("012", lambda group: "0" in group, {"value": "one-gpu-fails", "gpu": "0"}),
        ("0123", lambda group: (group[0] < "2") != (group[1] < "2"), {"pairs": "1-2, 3-0"}),
        ("01234567", lambda group: True, None),
    ],
)
def test_pairs_tell_a_card_from_a_path(gpus, bad, finding):
    found = Findings()
    check_pairs(found, list(gpus), lambda group: not bad(group))
    assert finding.items() <= found.records[0].items() if finding else not found.records


@pytest.mark.parametrize(
    ("setting", "chosen"),
    [("", "eth10"), ("eth1", "eth10"), ("=eth1", "eth1"), ("^lo,eth", "docker0"), ("ib", "")],
)
def test_the_interface_that_nccl_would_choose(setting, chosen):
    assert nccl_interface(setting, dict.fromkeys(["lo", "docker0", "eth10", "eth1"], "")) == chosen


@pytest.mark.parametrize(
    ("iommu", "control", "expected"),
    [("DMA-FQ", 0x1D, ["iommu-translates", "acs-redirects"]), ("identity", 0, [])],
)
def test_the_iommu_and_acs_on_a_stand_in_bus(tmp_path, iommu, control, expected):
    bridge, devices = tmp_path / "devices/0000:00:01.0", tmp_path / "bus/pci/devices"
    devices.mkdir(parents=True)
    for name in ("0000:01:00.0", "0000:02:00.0"):
        (bridge / name / "iommu_group").mkdir(parents=True)
        for file, text in {
            "vendor": "0x10de",
            "class": "0x030200",
            "iommu_group/type": iommu,
        }.items():
            (bridge / name / file).write_text(f"{text}\n")
        (devices / name).symlink_to(bridge / name)
    config = bytearray(4096)
    config[0x100:0x104] = (0x148 << 20 | 0x0001).to_bytes(4, "little")
    config[0x148], config[0x14E] = 0x0D, control
    (bridge / "config").write_bytes(config)
    found = Findings()
    machine.check_pcie(found, tmp_path)
    assert (names(found), found.skipped) == (expected, [])


@pytest.mark.parametrize(
    ("driver", "torch", "expected"),
    [
        ("11.4", PyTorch("2.13.0", "12.8", 0), ["driver-too-old"]),
        ("12.2", PyTorch("2.13.0", "12.8", 2), []),
        ("12.2", PyTorch("2.13.0+cpu", None, 0), ["gpus-unused"]),
    ],
)
def test_the_driver_beside_pytorch(monkeypatch, driver, torch, expected):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    found = Findings()
    machine.check_driver(found, f"| Driver Version: 1.0   CUDA Version: {driver}  |", torch)
    assert names(found) == expected


def test_a_launcher_must_name_the_master():
    slurm = {"SLURM_PROCID": "1", "SLURM_STEP_NUM_TASKS": "2", "SLURM_LOCALID": "0"}
    assert Launch.of(slurm | {"MASTER_ADDR": "node01"}) == (1, 2, 0, "node01", 29500, False)
    with pytest.raises(TriageError, match="MASTER_ADDR"):
        Launch.of(slurm)


def test_some_entry_matches_every_finding():
    conditions = [part for s in load_knowledge().symptoms.values() for part in s.when.walk()]
    patterns = [part.value for part in conditions if part.name == "doctor" and part.value]
    unmatched = [name for name in FINDINGS if not any(p.search(name) for p in patterns)]
    assert unmatched == ["collective-passed"]


def test_only_trouble_at_start_up_offers_the_doctor():
    def offered(log):
        return any("triage doctor" in step for step in diagnose(text=log).next_steps)

    assert offered(timeout(0, sequence=1) + timeout(1, sequence=1))
    assert not offered(steps(50) + timeout(0) + timeout(1))

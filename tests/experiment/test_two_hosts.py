"""`triage doctor` with real PyTorch, on two hosts made from network namespaces.

Both lie inside a namespace of the test's own, so no packet leaves them.
"""

import json
import shlex

import pytest

from tests.experiment.support import ISOLATED, LAB_PYTHON, TRIAGE, needs_pytorch, run
from tests.support import ROOT

pytestmark = [pytest.mark.lab, needs_pytorch]

# eth0 joins the hosts. Each also has a mgmt0 that leads nowhere.
HOSTS = """
mount -t tmpfs run /run
mount -t tmpfs -o size=1g shm /dev/shm
printf '127.0.0.1 localhost\\n10.0.0.1 node1\\n10.0.0.2 node2\\n' > hosts
mount --bind hosts /etc/hosts
ip netns add node1; ip netns add node2
ip link add name eth0 netns node1 type veth peer name eth0 netns node2
for n in 1 2; do
  ip -n node$n link add name mgmt0 type veth peer name unused
  ip -n node$n address add 10.0.0.$n/24 dev eth0
  ip -n node$n address add 192.168.$n.1/24 dev mgmt0
  for link in lo eth0 mgmt0 unused; do ip -n node$n link set dev $link up; done
done
drop() {
  ip netns exec node1 nft add table inet lab
  ip netns exec node1 nft "add chain inet lab in { type filter hook input priority 0; }"
  ip netns exec node1 nft "add rule inet lab in iifname eth0 $1 drop"
}
on() {
  n=$1; shift
  ip netns exec node$n unshare --uts sh -c 'hostname $0; exec "$@"' node$n "$@" > $n.json
}
"""
DOCTOR = shlex.join([*TRIAGE, "doctor", "--json", "--python", LAB_PYTHON])
TORCHRUN = f"{LAB_PYTHON} -m torch.distributed.run --nnodes 2 --master-addr node1 --no-python"
OTHER_PORTS = "tcp dport != 29500"


def both(folder, setup="", second="", torchrun=False):
    """Each host's report. `second` are variables for the second host."""
    ranks = "env MASTER_ADDR=10.0.0.1 WORLD_SIZE=2 RANK="
    start = f"{TORCHRUN} --node-rank " if torchrun else ranks
    script = f"{HOSTS}{setup}\non 1 {start}0 {DOCTOR} &\non 2 env {second} {start}1 {DOCTOR}\nwait"
    done = run(folder, [*ISOLATED, "sh", "-ec", script], PYTHONPATH=str(ROOT))
    assert done.returncode == 0, done.stderr
    return [json.loads((folder / f"{n}.json").read_text()) for n in (1, 2)]


def findings(report):
    return [each["id"] for each in report["signatures"] if each["role"] == "symptom"]


def test_a_healthy_pair_under_torchrun_has_no_finding(tmp_path):
    first, second = both(tmp_path, torchrun=True)
    assert (first["verdict"], findings(first)) == ("nothing-found", [])
    assert [trial["outcome"] for trial in first["trials"]] == ["finished"]
    assert first == second


def test_a_wrong_interface_is_named_with_its_fix(tmp_path):
    setup = "sed 's/10.0.0.2/192.168.2.1/; s/10.0.0.1/192.168.1.1/' hosts > new; cat new > hosts"
    report, _ = both(tmp_path, setup)
    assert "doctor-wrong-interface" in findings(report)
    assert "mgmt0 (192.168.2.1) on node2" in " ".join(report["notes"])
    assert (report["verdict"], report["causes"][0]["id"]) == (
        "diagnosed",
        "wrong-network-interface",
    )
    assert report["next_steps"][0].endswith("export GLOO_SOCKET_IFNAME=eth0")


def test_dropped_packets_are_told_from_a_wrong_interface(tmp_path):
    report, _ = both(tmp_path, f"drop '{OTHER_PORTS}'")
    assert "doctor-packets-dropped" in findings(report)
    assert "doctor-wrong-interface" not in findings(report)
    assert report["fixed_by"] is None
    assert report["causes"][0]["fixes"][0]["id"] == "open-firewall-between-nodes"


def test_lost_large_packets_are_named(tmp_path):
    report, _ = both(tmp_path, f"drop '{OTHER_PORTS} meta length > 1200'")
    assert "doctor-large-packets-dropped" in findings(report)


def test_each_side_reports_a_master_that_cannot_be_reached(tmp_path):
    first, second = both(tmp_path, "drop 'meta l4proto tcp'")
    assert findings(first) == ["doctor-ranks-missing"]
    assert "10.0.0.1:29500: no answer" in " ".join(second["notes"])
    assert second["causes"][0]["id"] == "rendezvous-unreachable"

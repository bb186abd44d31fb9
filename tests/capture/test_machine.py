import os
import time

from triage.capture.system import machine
from triage.capture.tools import Tools, within

# Synthetic.
DMESG = """\
[   10.000000] NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.
[  900.000000] eth0: renamed from veth1
[  901.000000] nfs: server a not responding, still trying
[  902.000000] nfs: server b not responding, still trying
[  903.000000] nfs: server a OK
[  904.000000] Out of memory: Killed process 41 (python)
"""


def test_only_recent_relevant_and_unresolved_kernel_messages_are_kept():
    kept = machine.relevant_messages(DMESG, earliest=500)
    assert [line[:4] for line in kept] == ["[902", "[904"]


def test_nvidia_smi_is_kept_and_its_silence_is_a_finding(tmp_path, monkeypatch):
    stand_in = tmp_path / "nvidia-smi"
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    with Tools() as tools:
        stand_in.write_text("#!/bin/sh\necho a table")
        stand_in.chmod(0o755)
        assert machine.inspect(os.getpid(), time.time(), tools).gpus == "a table\n"
        stand_in.write_text("#!/bin/sh\nsleep 600")
        monkeypatch.setattr(machine, "TOOL_SECONDS", 0.1)
        assert (
            machine.inspect(os.getpid(), time.time(), tools).measurements[-1]["kind"]
            == "gpu-unresponsive"
        )


def test_a_read_that_blocks_is_given_up(tmp_path):
    os.mkfifo(tmp_path / "never")
    assert within((tmp_path / "never").read_text, "given up", 0.1) == "given up"

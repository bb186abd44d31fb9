"""A fix's command has a copy button, so it must be safe to paste as it stands."""

import re
import shutil
import subprocess

import pytest

from triage.api import load_knowledge

FIXES = load_knowledge().fixes
DISRUPTIVE = re.compile(r"^(?:reboot|shutdown|systemctl (?:isolate|stop))|--gpu-reset", re.M)


def paste(fix_id, folder, typed=""):
    """What the command asks of sudo. Only a stand-in for that, which runs nothing, is on PATH."""
    sudo = folder / "sudo"
    sudo.write_text(
        '#!/bin/sh\necho "$*" >> asked\n'
        '[ "$1" != tee ] || { read -r line; echo "$line" >> asked; }\n'
    )
    sudo.chmod(0o755)
    (folder / "asked").write_text("")
    command = [shutil.which("bash"), "-c", FIXES[fix_id].command]
    options = {"env": {"PATH": str(folder)}, "cwd": folder, "capture_output": True, "text": True}
    subprocess.run(command, input=typed, check=False, **options)
    return (folder / "asked").read_text()


@pytest.mark.parametrize("fix_id", [fix.id for fix in FIXES.values() if "sudo" in fix.command])
def test_nothing_disrupts_the_machine_without_a_yes(fix_id, tmp_path):
    assert not DISRUPTIVE.search(paste(fix_id, tmp_path, typed="\n"))


def test_a_yes_is_obeyed(tmp_path):
    assert paste("reboot-node", tmp_path, typed="yes\n").endswith("reboot\n")


def test_the_iommu_fix_makes_its_edit(tmp_path):
    assert re.search(r'LINUX iommu=pt"\nupdate-grub\n$', paste("disable-iommu", tmp_path))


def test_commands_fit_a_narrow_terminal():
    wide = [fix.id for fix in FIXES.values() if max(map(len, fix.command.splitlines())) > 66]
    assert wide == []

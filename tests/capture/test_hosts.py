"""Each host is a real sshd on loopback, in a process namespace of its own."""

import json
import os
import shlex
import socket
import subprocess
import sys

import pytest

from tests.capture.jobs import QUICK, capture, ranks_command, ready, text_in, triage, until

SSHD = "/usr/sbin/sshd"
needs_sshd = pytest.mark.skipif(
    os.geteuid() != 0 or not os.path.exists(SSHD), reason="run .ci/capture as root"
)
ALONE = ["unshare", "--pid", "--fork", "--mount-proc", "--kill-child"]


@pytest.fixture
def via(project, start):
    """Four ranks on `left` and `right`. `idle` has no job, `down` refuses, `mute` is silent."""
    subprocess.run(
        ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", project / "key"], check=True
    )
    names = ("left", "right", "idle", "down", "mute")
    sockets = {name: socket.socket() for name in names}
    for each in sockets.values():
        each.bind(("127.0.0.1", 0))
    ports = {name: each.getsockname()[1] for name, each in sockets.items()}
    sockets["mute"].listen()
    for name, ranks in (("left", [0, 1]), ("right", [2, 3]), ("idle", [])):
        sockets[name].close()
        (project / f"{name}.conf").write_text(
            f"ListenAddress 127.0.0.1:{ports[name]}\nHostKey {project}/key\nStrictModes no\n"
            f"AuthorizedKeysFile {project}/key.pub\nPasswordAuthentication no\n"
            f"PidFile {project}/{name}.pid\n"
        )
        job = shlex.join(ranks_command(ranks, blocked=3, size=4))
        shell = f"mount -t tmpfs run /run; mkdir /run/sshd; {job} & exec {SSHD} -D -f {name}.conf"
        start([*ALONE, "sh", "-c", shell], stdout=subprocess.DEVNULL)
        until((project / f"{name}.pid").exists)
    (project / "ssh.conf").write_text(
        "".join(f"Host {name}\nPort {port}\n" for name, port in ports.items())
        + f"Host *\nHostName 127.0.0.1\nIdentityFile {project}/key\nIdentitiesOnly yes\n"
        "IdentityAgent none\nBatchMode yes\n"
        "StrictHostKeyChecking no\nUserKnownHostsFile /dev/null\n"
    )
    ready(project, 0, 1, 2, 3)
    yield "ssh -F ssh.conf {host}"
    for each in sockets.values():
        each.close()


@needs_sshd
def test_hosts_are_captured_and_merged(project, via):
    report = capture(project, "--hosts", "left,right,idle", "--via", via)
    assert (report["suspect_ranks"], report["causes"][0]["id"]) == ([3], "dataset-blocked")
    assert "Rank 3 ran on right." in report["notes"]
    manifest = json.loads(text_in(project / "job.tar.gz", "manifest.json"))
    assert [node["host"] for node in manifest["nodes"]] == ["left", "right", "idle"]


@needs_sshd
def test_a_host_that_does_not_answer_is_evidence(project, via):
    report = capture(project, "--hosts", "left,down,mute", "--via", via, "--node-timeout", "9")
    notes = " ".join(report["notes"])
    assert "Node down did not answer" in notes
    assert "Node mute did not answer: no reply in 9 s" in notes


@needs_sshd
def test_a_refused_login_is_no_evidence(project, via):
    (project / "key.pub").write_text("")
    done = triage(project, "capture", "--hosts", "left", "--via", via, *QUICK)
    assert done.returncode == 2
    assert "Permission denied" in done.stderr


def test_a_hosts_name_stays_one_argument(project):
    """A stand-in for `kubectl exec`, on whose pod this installation's path does not exist."""
    (project / "kubectl.py").write_text(
        "import json, sys\n"
        "print(json.dumps(sys.argv[1:5]), file=open('calls', 'a'))\n"
        "sys.exit('Error from server: error dialing backend' if sys.argv[4] == 'triage' else 127)"
    )
    name = "a b; touch oops $(touch oops)"
    report = capture(
        project, "--hosts", name, "--via", f"{sys.executable} kubectl.py exec {{host}} --"
    )
    calls = list(map(json.loads, (project / "calls").read_text().splitlines()))
    assert calls == [["exec", name, "--", sys.executable], ["exec", name, "--", "triage"]]
    assert "error dialing backend" in " ".join(report["notes"])
    assert not (project / "oops").exists()

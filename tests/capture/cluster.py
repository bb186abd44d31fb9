"""Two real Slurm nodes on this machine, in network and process namespaces of their own."""

import contextlib
import os
import socket
import subprocess

import psutil

from tests.capture.jobs import until

NODES = ("n1", "n2")
CONFIGURATION = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1,bf_interval=1
ReturnToService=2
GresTypes=gpu
NodeName=n1 NodeHostname={host} NodeAddr=127.0.0.1 Port=17001 CPUs=4 Gres=gpu:1
NodeName=n2 NodeHostname={host} NodeAddr=127.0.0.1 Port=17002 CPUs=4 Gres=gpu:1
PartitionName=all Nodes=n1,n2 Default=YES State=UP OverSubscribe=FORCE
"""
# Slurm resolves no address unless some interface has one besides loopback's.
START = """
ip link set lo up
ip address add 192.0.2.1/32 dev lo
munged --foreground --force --key-file=munge.key --socket="$PWD/munge.socket" \
    --pid-file=munge.pid --seed-file=munge.seed &
until [ -S munge.socket ]; do sleep 0.1; done
slurmctld -D &
slurmd -D -N n1 &
slurmd -D -N n2 &
touch started
wait
"""


class Cluster:
    def __init__(self, folder, init):
        self._init = init
        self.env = os.environ | {"SLURM_CONF": str(folder / "slurm.conf")}

    def inside(self, cwd):
        """The start of a command line that runs in the cluster."""
        return ["nsenter", f"--target={self._init.pid}", "--net", "--pid", "--mount", f"--wd={cwd}"]

    def ask(self, *command, cwd="/"):
        done = subprocess.run(
            [*self.inside(cwd), *command], env=self.env, capture_output=True, text=True, timeout=60
        )
        return done.stdout.strip()

    def slurmd(self, node):
        return next(p for p in self._init.children() if p.cmdline()[-2:] == ["-N", node])


@contextlib.contextmanager
def running_cluster(folder):
    host = socket.gethostname().partition(".")[0]
    (folder / "slurm.conf").write_text(CONFIGURATION.format(host=host, folder=folder))
    # Stand-ins: Slurm schedules whatever device is declared to be a GPU.
    gpus = "NodeName=n1 Name=gpu File=/dev/null\nNodeName=n2 Name=gpu File=/dev/zero\n"
    (folder / "gres.conf").write_text(gpus)
    (folder / "munge.key").write_bytes(os.urandom(128))
    (folder / "munge.key").chmod(0o600)
    for name in ("state", *(f"spool-{node}" for node in NODES)):
        (folder / name).mkdir()
    isolate = ["unshare", "--net", "--pid", "--fork", "--mount-proc", "--kill-child"]
    env = os.environ | {"SLURM_CONF": str(folder / "slurm.conf")}
    with (
        (folder / "daemons.log").open("w") as log,
        subprocess.Popen(
            [*isolate, "sh", "-ec", START], cwd=folder, env=env, stdout=log, stderr=log
        ) as outer,
    ):
        try:
            until((folder / "started").exists)
            cluster = Cluster(folder, psutil.Process(outer.pid).children()[0])
            until(lambda: cluster.ask("sinfo", "-hNo", "%t").split() == ["idle", "idle"])
            yield cluster
        finally:
            outer.kill()  # and with the namespace's first process, all the others

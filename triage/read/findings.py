"""The words for each finding of `triage doctor`, by its name. Entries match the names."""

WHOLE_TEST = "the built-in test"
FINDINGS = {
    # From the built-in broadcast and all-reduce.
    "collective-passed": WHOLE_TEST + " passed on {ranks} ranks, over {backend}",
    "collective-stalled": WHOLE_TEST + " stalled on {ranks} ranks, over {backend}",
    "collective-failed": WHOLE_TEST + " failed on {ranks} ranks, over {backend}",
    "collective-wrong": WHOLE_TEST + " gave wrong values on {ranks} ranks, over {backend}",
    "one-gpu-fails": "the test fails whenever GPU {gpu} takes part, and works without it",
    "some-pairs-fail": "these pairs of GPUs fail, and others work: {pairs}",
    # Between nodes.
    "master-unreachable": "{host} cannot reach the master at {address}: {reason}",
    "ranks-missing": "{count} of {ranks} ranks did not reach the master",
    "interface-missing": "{variable}={setting} matches no interface of {host} that has an address",
    "interface-unreachable": (
        "{backend} would use {interface} ({address}) on {host}, which {peer} cannot reach;"
        " {working} works"
    ),
    "packets-dropped": (
        "packets from {peer} to {address} on {host} are dropped or rejected ({reason}), though"
        " the master's port answers: a firewall"
    ),
    "large-packets-dropped": "{peer} connects to {address} on {host}, but large packets are lost",
    # From the machine alone.
    "interface-virtual": "NCCL would use {interface} on {host}, which is a bridge or a tunnel",
    "hostname-unresolved": "the host name {host} does not resolve",
    "hostname-loopback": "the host name {host} resolves to {address}, which Gloo would hand out",
    "proxy-for-own-hosts": "{variable} is set on {host}, and no_proxy leaves out {missing}",
    "shm-small": "/dev/shm on {host} has {free} MB free, of {total}",
    "open-files-low": "the limit on open files on {host} is {limit}",
    "processes-low": "the limit on processes and threads on {host} is {limit}",
    "locked-memory-low": "{host} has RDMA adapters, and its limit on locked memory is {limit} KB",
    "cpus-few": "{cpus} CPU(s) on {host} are allowed for {ranks} ranks",
    "iommu-translates": "the IOMMU on {host} translates the addresses of the GPU at {device}",
    "acs-redirects": "ACS on {host} redirects peer traffic at the bridge {device}",
    "driver-too-old": "the driver on {host} supports CUDA {driver}, and PyTorch needs {cuda}",
    "gpus-unused": "{host} has GPUs, and this PyTorch ({version}) cannot use them",
    "build-lock": "{path} is {minutes} minutes old, and no build runs on {host}",
}

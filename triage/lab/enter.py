"""Sets up new network, mount and host-name namespaces, then execs its arguments.

PyTorch's store listens on every interface, whatever address it is given. Here loopback is
the only one, and every port is free.
"""

import fcntl
import os
import resource
import signal
import socket
import struct
import subprocess
import sys
import tempfile

HOST = "node01"
REQUEST = struct.Struct("16sH22x")
SIOCGIFFLAGS = 0x8913
SIOCSIFFLAGS = 0x8914
IFF_UP = 1


def mount_text(path: str, text: str) -> None:
    """Make `path` read as `text` in this mount namespace."""
    with tempfile.NamedTemporaryFile("w", delete=False) as file:
        file.write(text)
    subprocess.run(["mount", "--bind", file.name, path], check=True)


def main() -> None:
    with socket.socket() as handle:
        _, flags = REQUEST.unpack(fcntl.ioctl(handle, SIOCGIFFLAGS, REQUEST.pack(b"lo", 0)))
        # Loopback starts out down in a new namespace. Anywhere else, change nothing.
        if flags & IFF_UP:
            sys.exit("enter.py: not in new namespaces; start jobs through triage.lab.prepare")
        fcntl.ioctl(handle, SIOCSIFFLAGS, REQUEST.pack(b"lo", IFF_UP))
    socket.sethostname(HOST)
    mount_text("/etc/hosts", f"127.0.0.1 {HOST} localhost\n")
    mount_text("/etc/resolv.conf", "nameserver 127.0.0.1\n")
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=512m", "shm", "/dev/shm"], check=True)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Ignored signals survive exec: Python ignores two, and a background shell a third.
    for number in (signal.SIGINT, signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execvp(sys.argv[1], sys.argv[1:])


if __name__ == "__main__":
    main()

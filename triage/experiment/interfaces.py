"""This machine's network interfaces, and the values that a fix's `trial` may ask for."""

from __future__ import annotations

import os
import socket

import psutil

from triage.capture.tools import within

LOOPBACK = "lo"
NEW_FOLDER = "$(mktemp -d)"  # how `$new_folder` is shown; a run gets a real one


def addresses() -> dict[str, str]:
    """The first address of each interface that is up, IPv4 before IPv6, in the kernel's order."""
    states, found = psutil.net_if_stats(), dict[str, str]()
    for family in (socket.AF_INET, socket.AF_INET6):
        for name, entries in psutil.net_if_addrs().items():
            usable = (e.address for e in entries if e.family == family and "%" not in e.address)
            if name in states and states[name].isup and (address := next(usable, None)):
                found.setdefault(name, address)
    return found


def interface_of(address: str) -> str:
    if is_loopback(address):
        return LOOPBACK
    owners = psutil.net_if_addrs().items()
    return next((name for name, each in owners if any(e.address == address for e in each)), "")


def is_loopback(address: str) -> bool:
    return address.startswith("127.") or address == "::1"


def resolve(host: str) -> str:
    """Its first address, or nothing if the name has none or the resolver hangs."""
    try:
        host.encode("idna")
    except UnicodeError:
        return ""
    return within(lambda: str(socket.getaddrinfo(host, None)[0][4][0]), "")


def address_towards(host: str) -> str:
    """Our address on the route to that host, or nothing. No packet is sent to it."""
    target = resolve(host)
    family = socket.AF_INET6 if ":" in target else socket.AF_INET
    try:
        with socket.socket(family, socket.SOCK_DGRAM) as probe:
            probe.connect((target, 9))
            return str(probe.getsockname()[0]) if target else ""
    except OSError:
        return ""


def own_hosts(master: str) -> list[str]:
    return list(
        dict.fromkeys(filter(None, ["localhost", "127.0.0.1", socket.gethostname(), master]))
    )


def placeholders(master: str) -> dict[str, str]:
    """`master` is the address at which the ranks meet, if that is known."""
    master = master or os.environ.get("MASTER_ADDR", "")
    exempt = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""
    hosts = dict.fromkeys(filter(None, [*exempt.split(","), *own_hosts(master)]))
    return {
        "interface": (master and interface_of(address_towards(master))) or LOOPBACK,
        "own_hosts": ",".join(hosts),
        "new_folder": NEW_FOLDER,
    }

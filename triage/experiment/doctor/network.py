"""The interface that each backend would choose, and whether the other nodes reach it."""

from __future__ import annotations

import os
import secrets
import socket
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple

from triage.experiment import interfaces
from triage.experiment.doctor.findings import Findings
from triage.experiment.doctor.team import Team

NAMES = {"nccl": "NCCL", "gloo": "Gloo"}
# With no setting, NCCL takes the first interface that one of these admits.
NCCL_PREFERENCES = ("ib", "^docker,lo,virbr", "docker", "lo", "virbr")
VIRTUAL = ("docker", "br-", "virbr", "veth", "cni", "flannel", "cali", "tun", "tailscale", "wg")
DIAL_SECONDS = 4
LARGE = 2**18  # bytes, so many packets of the largest size
LOST = "large packets are lost"


class Endpoint(NamedTuple):
    """Where one node listens for the next one."""

    host: str
    interface: str  # the backend's choice
    address: str
    route: str  # its address on the way to the other nodes
    port: int
    token: str  # tells it from another machine that has the same address


def nccl_interface(setting: str, available: Mapping[str, str]) -> str:
    """A setting lists prefixes. `^` excludes them, and `=` makes them whole names."""
    for each in [setting] if setting else NCCL_PREFERENCES:
        names = each.removeprefix("^")
        exact, words = names.startswith("="), names.removeprefix("=").split(",")
        for name in available:
            listed = name in words if exact else name.startswith(tuple(words))
            if listed != each.startswith("^"):
                return name
    return ""


def check_interfaces(found: Findings, backend: str, several_nodes: bool) -> tuple[str, str]:
    """The backend's interface and address; empty if its variable names none."""
    available, host = interfaces.addresses(), socket.gethostname()
    settings = {name: os.environ.get(f"{name.upper()}_SOCKET_IFNAME", "") for name in NAMES}
    own = interfaces.resolve(host)
    found.readings.append(f"the host name resolves to {own or 'nothing'}")
    if not (own or settings["gloo"]):
        found.add("hostname-unresolved")
    elif several_nodes and interfaces.is_loopback(own) and not settings["gloo"]:
        found.add("hostname-loopback", address=own)
    gloo = settings["gloo"].partition(",")[0] or interfaces.interface_of(own) or interfaces.LOOPBACK
    chosen = {"nccl": nccl_interface(settings["nccl"], available), "gloo": gloo}
    for name, interface in chosen.items():
        if interface in available:
            found.readings.append(f"{NAMES[name]} would use {interface} ({available[interface]})")
        elif settings[name] and name in (backend, "gloo"):
            variable = f"{name.upper()}_SOCKET_IFNAME"
            found.add("interface-missing", variable=variable, setting=settings[name])
    if backend == "nccl" and not settings["nccl"] and chosen["nccl"].startswith(VIRTUAL):
        found.add("interface-virtual", interface=chosen["nccl"])
    return chosen[backend], available.get(chosen[backend], "")


def check_links(
    found: Findings,
    team: Team,
    backend: str,
    chosen: tuple[str, str],
    route: str,
    neighbour: int | None,
) -> None:
    """Every rank listens. One with a `neighbour`, a rank of another node, dials that."""
    with _listening() as (port, token):
        own = Endpoint(found.host, *chosen, route, port, token)
        endpoints = team.exchange(own, 4 * DIAL_SECONDS)
        if neighbour is not None and endpoints[neighbour]:
            _check_link(found, backend, Endpoint(*endpoints[neighbour]))
        team.exchange(True, 8 * DIAL_SECONDS)  # keep listening until all have dialled


def why_unreachable(host: str, port: int) -> str:
    """Empty if a connection can be made."""
    if not (address := interfaces.resolve(host)):
        return "the name does not resolve"
    try:
        socket.create_connection((address, port), DIAL_SECONDS).close()
    except OSError as error:
        return _reason(error)
    return ""


def _check_link(found: Findings, backend: str, peer: Endpoint) -> None:
    if not peer.address or not (trouble := _dial(peer.address, peer)):
        return
    on_route = trouble if peer.route == peer.address else _dial(peer.route, peer)
    names = {"host": peer.host, "peer": found.host}
    if not on_route:
        used = {"backend": NAMES[backend], "interface": peer.interface, "address": peer.address}
        found.add("interface-unreachable", **names, **used, working=peer.route)
    elif on_route == LOST:
        found.add("large-packets-dropped", **names, address=peer.route)
    else:
        found.add("packets-dropped", **names, address=peer.route, reason=on_route)


def _dial(address: str, peer: Endpoint) -> str:
    """What goes wrong, if anything."""
    if interfaces.interface_of(address):
        return "that address is this node's own"
    try:
        connection = socket.create_connection((address, peer.port), DIAL_SECONDS)
    except OSError as error:
        return _reason(error)
    with connection, connection.makefile("rb") as answers:
        try:
            if answers.read(len(peer.token)) != peer.token.encode():
                return "another machine answers"
        except OSError as error:
            return _reason(error)
        with suppress(OSError):
            connection.sendall(bytes(LARGE))
            if answers.read(1):
                return ""
    return LOST


def _reason(error: OSError) -> str:
    return (error.strerror or "no answer").lower()


@contextmanager
def _listening() -> Iterator[tuple[int, str]]:
    """A port on which each caller is sent the token, and a byte once a large message has come."""
    token, both = secrets.token_hex(8), socket.has_dualstack_ipv6()
    family = socket.AF_INET6 if both else socket.AF_INET

    def serve(server: socket.socket) -> None:
        while server.fileno() >= 0:
            with suppress(OSError):
                connection = server.accept()[0]
                connection.settimeout(DIAL_SECONDS)
                with connection, connection.makefile("rb") as received:
                    connection.sendall(token.encode())
                    received.read(LARGE)
                    connection.sendall(b".")

    with socket.create_server(("", 0), family=family, dualstack_ipv6=both) as server:
        server.settimeout(0.5)
        threading.Thread(target=serve, args=[server], daemon=True).start()
        yield server.getsockname()[1], token

"""Download the files attached to an issue. No token is sent, to any address."""

from __future__ import annotations

import re
import time
from collections.abc import Collection
from dataclasses import dataclass, field
from urllib.parse import unquote

import httpx

from triage.bot.retry import retrying
from triage.bot.server import REPOSITORY, Server
from triage.read.contents import skipped_by_name
from triage.read.limits import MB
from triage.safe_text import shareable

MOST_FILES = 20
LARGEST_FILE = 25 * MB  # GitHub's own limit
LARGEST_TOTAL = 100 * MB
MOST_REDIRECTS = 5
ATTEMPTS = 3
SECONDS = 180  # for all downloads together


@dataclass
class Attachments:
    files: dict[str, bytes] = field(default_factory=dict)
    unread: list[str] = field(default_factory=list)  # each a name and the reason


class _Unreadable(Exception):
    pass


class _Interrupted(_Unreadable):
    """Worth another try."""


def download_all(server: Server, text: str, taken: Collection[str]) -> Attachments:
    """The attachments that `text` links to, named so as not to clash with those `taken`."""
    found = Attachments()
    wanted = {}
    for address, name in _links(server, text, taken).items():
        if skipped := skipped_by_name(name):
            found.unread.append(f"{name}: {skipped.reason}")
        else:
            wanted[address] = name
    if older := list(wanted.values())[:-MOST_FILES]:
        found.unread.append(f"{', '.join(older)}: only the last {MOST_FILES} files are read")
    deadline = time.monotonic() + SECONDS
    with server.client({"Accept-Encoding": "identity"}) as http:
        for address, name in reversed(list(wanted.items())[-MOST_FILES:]):  # the newest matter most
            room = LARGEST_TOTAL - sum(map(len, found.files.values()))
            try:
                data = _download(http, server, address, deadline)
                if len(data) > room:
                    raise _Unreadable(f"past the limit of {LARGEST_TOTAL // MB} MB for all files")
                found.files = {name: data} | found.files
            except _Unreadable as error:
                found.unread.append(f"{name}: {error}")
    return found


def _links(server: Server, text: str, taken: Collection[str]) -> dict[str, str]:
    """Each attachment's address, and a name for it."""
    pattern = (
        rf"(?<![\w/=]){re.escape(server.web)}/(?:user-attachments|{REPOSITORY})/files/\d{{1,20}}/"
        r"((?:[\w.%+~@=-]|\([\w.%+-]*\)){0,255}\w)(?![\w/%])"
    )
    names: dict[str, str] = {}
    for link in re.finditer(pattern, text):
        if link[0] in names or re.search(r"(?i)%2[ef]|%5c", link[1]):
            continue
        name = re.sub(r"[^\w.+()\[\] -]", "_", shareable(unquote(link[1])))[-100:]
        if name in taken or name in names.values():
            name = f"upload-{len(names) + 1}/{name}"
        names[link[0]] = name
    return names


def _download(http: httpx.Client, server: Server, address: str, deadline: float) -> bytes:
    retry = retrying(
        lambda error: isinstance(error, _Interrupted), ATTEMPTS, subject="an attachment: "
    )
    return retry(_follow, http, server, address, deadline)


def _follow(http: httpx.Client, server: Server, address: str, deadline: float) -> bytes:
    for _ in range(MOST_REDIRECTS + 1):
        _check(deadline)
        try:
            with http.stream("GET", address) as response:
                if response.next_request is None:
                    return _content(response, deadline)
                target = response.next_request.url
        except (httpx.RequestError, httpx.InvalidURL) as error:
            raise _Interrupted("the download failed") from error
        if not server.is_storage(target):
            raise _Unreadable("redirects away from the server's storage")
        address = str(target)
    raise _Unreadable("redirects too often")


def _content(response: httpx.Response, deadline: float) -> bytes:
    status = response.status_code
    if response.is_server_error or status == 429:
        raise _Interrupted(f"the server answered {status}")
    is_page = response.headers.get("content-type", "").startswith("text/html")
    if status in (401, 403, 404) or (status == 200 and is_page):  # the page asks to sign in
        raise _Unreadable("is private or deleted; paste its text instead")
    if status != 200:
        raise _Unreadable(f"the server answered {status}")
    data = bytearray()
    for chunk in response.iter_raw():  # still compressed: the reader caps what it expands to
        data += chunk
        if len(data) > LARGEST_FILE:
            raise _Unreadable(f"is larger than {LARGEST_FILE // MB} MB")
        _check(deadline)
    return bytes(data)


def _check(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise _Unreadable(f"the downloads took more than {SECONDS} s")

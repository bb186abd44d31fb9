"""Preview a built site on loopback."""

from __future__ import annotations

import os
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from triage.errors import TriageError

LOOPBACK = "127.0.0.1"


class _Handler(SimpleHTTPRequestHandler):
    def guess_type(self, path: str | os.PathLike[str]) -> str:
        kind = "text/plain" if os.fspath(path).endswith(".md") else super().guess_type(path)
        return f"{kind}; charset=utf-8" if kind.startswith("text/") else kind

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        page = Path(self.directory, "404.html")
        if code == HTTPStatus.NOT_FOUND and page.is_file():
            self.error_message_format = page.read_text(encoding="utf-8").replace("%", "%%")
        super().send_error(code, message, explain)

    def log_message(self, format: str, *args: Any) -> None:
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64  # an example fetches many small files at once


def preview_server(folder: Path, port: int) -> ThreadingHTTPServer:
    """Port 0 picks a free one."""
    try:
        return _Server((LOOPBACK, port), partial(_Handler, directory=folder))
    except OSError as error:
        raise TriageError(f"port {port}: {error.strerror}; choose another with --port") from error

"""GitHub's REST API, with its pagination, rate limits and passing failures."""

from __future__ import annotations

import time
from typing import Any

import httpx
from tenacity import RetryCallState

from triage.bot.log import inert
from triage.bot.retry import ATTEMPTS, BACK_OFF, failure, retrying
from triage.bot.server import Server
from triage.errors import TriageError

LONGEST_WAIT = 600  # seconds, for all the rate limits of one run
MOST_PAGES = 100


class ApiError(TriageError):
    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(inert(message))
        self.status = status


class RateLimited(ApiError):
    """The limit lasts longer than a run should wait."""


class Unanswered(ApiError):
    """A server error or a lost connection. The request may have taken effect all the same."""


class _Throttled(RateLimited):
    """One refusal under a rate limit, which may yet be waited out."""

    def __init__(self, message: str, response: httpx.Response) -> None:
        super().__init__(message)
        self.response = response


class GitHub:
    def __init__(self, server: Server, token: str) -> None:
        if not (token.isascii() and token.isprintable()):
            raise TriageError("GITHUB_TOKEN holds characters that no token has")
        headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
        self.server = server
        self._http = server.client(
            headers | {"Authorization": f"Bearer {token}"} if token else headers
        )
        self._waited = 0

    def close(self) -> None:
        self._http.close()

    def call(self, method: str, path: str, body: object = None, *, repeatable: bool = True) -> Any:
        """The reply's JSON. Unless `repeatable`, a call is never resent once it may have run."""
        return _json(self._send(method, httpx.URL(self.server.api + path), body, repeatable))

    def lookup(self, path: str) -> dict[str, Any]:
        """An object that the bot can do without: empty if the server does not give it."""
        try:
            found = self.call("GET", path)
        except ApiError as error:
            if isinstance(error, RateLimited) or error.status == 410:
                raise
            return {}
        return found if isinstance(found, dict) else {}

    def pages(self, path: str) -> list[Any]:
        items: list[Any] = []
        address = httpx.URL(self.server.api + path, params={"per_page": 100})
        for _ in range(MOST_PAGES):
            response = self._send("GET", address, None, repeatable=True)
            page = _json(response)
            if not isinstance(page, list):
                raise ApiError(f"GET {path}: the reply is not a JSON list; check GITHUB_API_URL")
            items += page
            if "next" not in response.links:
                return items
            address = address.join(response.links["next"]["url"])
            if not self.server.is_api(address):
                raise ApiError(f"GET {path}: the next page is not on {self.server.api}")
        raise ApiError(f"GET {path}: has more than {MOST_PAGES} pages")

    def _send(
        self, method: str, address: httpx.URL, body: object, repeatable: bool
    ) -> httpx.Response:
        def passing(error: BaseException) -> bool:
            return isinstance(error, _Throttled) or (repeatable and isinstance(error, Unanswered))

        return retrying(passing, wait=self._pause)(self._send_once, method, address, body)

    def _send_once(self, method: str, address: httpx.URL, body: object) -> httpx.Response:
        request = f"{method} {address.path}"
        try:
            response = self._http.request(method, address, json=body)
        except httpx.RequestError as error:
            reason = f"no answer from {address.host} ({type(error).__name__})"
            raise Unanswered(f"{request}: {reason}") from error
        if response.is_success:
            return response
        message = f"{request}: {response.status_code} {_message(response)}"
        if _rate_limit_wait(response, 1):
            raise _Throttled(message, response)
        if response.is_server_error and response.status_code != 501:  # not implemented
            raise Unanswered(message)
        raise ApiError(message, response.status_code)

    def _pause(self, state: RetryCallState) -> float:
        """Seconds until the next attempt. Raises RateLimited where a limit lasts too long."""
        error = failure(state)
        if not isinstance(error, _Throttled):
            return BACK_OFF(state)
        seconds = _rate_limit_wait(error.response, state.attempt_number)
        self._waited += seconds
        if state.attempt_number >= ATTEMPTS or self._waited > LONGEST_WAIT:
            raise RateLimited(f"{error}; run again when the rate limit ends, in {seconds} s")
        return seconds


def _rate_limit_wait(response: httpx.Response, attempt: int) -> int:
    """Seconds to wait, by the order of rules in GitHub's documentation; 0 if this is no limit."""
    if response.status_code not in (403, 429):
        return 0
    after, reset = (response.headers.get(name, "") for name in ("retry-after", "x-ratelimit-reset"))
    if after.isdecimal():
        return max(int(after), 1)
    if response.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(int(reset) - int(time.time()), 0) + 1
    if response.status_code == 429 or "secondary rate limit" in _message(response).lower():
        return 60 << (attempt - 1)
    return 0


def _json(response: httpx.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        return None


def _message(response: httpx.Response) -> str:
    reply = _json(response)
    message = reply.get("message") if isinstance(reply, dict) else None
    return str(message or response.reason_phrase)[:200].rstrip(".")

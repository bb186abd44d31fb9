"""How the bot tries again after a passing failure."""

from __future__ import annotations

import time
from collections.abc import Callable

from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception,
    stop_after_attempt,
    wait_exponential,
)

from triage.bot.log import note

ATTEMPTS = 4
BACK_OFF = wait_exponential()  # 1, 2, 4 seconds


def retrying(
    passing: Callable[[BaseException], bool],
    attempts: int = ATTEMPTS,
    wait: Callable[[RetryCallState], float] = BACK_OFF,
    subject: str = "",
) -> Retrying:
    """Repeats a call whose error is `passing`, logs each pause, and raises the last error."""

    def log(state: RetryCallState) -> None:
        note(f"{subject}{failure(state)}; trying again in {state.upcoming_sleep:.0f} s")

    return Retrying(
        retry=retry_if_exception(passing),
        stop=stop_after_attempt(attempts),
        wait=wait,
        sleep=time.sleep,
        before_sleep=log,
        reraise=True,
    )


def failure(state: RetryCallState) -> BaseException | None:
    """The error of the latest attempt."""
    return state.outcome.exception() if state.outcome else None

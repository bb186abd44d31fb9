"""Read one issue on GitHub, and keep exactly one comment on it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from urllib.parse import quote

from triage.bot.comment import MARKER
from triage.bot.github import ApiError, GitHub, Unanswered
from triage.bot.retry import retrying
from triage.bot.thread import Comment, Issue, User

ACTIONS_LOGIN = "github-actions[bot]"


class Conversation:
    def __init__(self, github: GitHub, repository: str, number: int, author: str = "") -> None:
        self._github = github
        self._repository = f"/repos/{repository}"
        self._path = f"{self._repository}/issues/{number}"
        self._logins = {ACTIONS_LOGIN, author.lower()} - {""}

    def issue(self, as_in_event: Issue | None) -> Issue:
        """The issue as it is now: an event can be old by the time that it runs, or runs again."""
        if as_in_event is None:
            issue = Issue.parse(self._github.call("GET", self._path))
            if not issue.number:
                raise ApiError(f"GET {self._path}: the reply is no issue; check GITHUB_API_URL")
            return issue
        issue = Issue.parse(self._github.lookup(self._path))
        lags = bool(issue.updated) and issue.updated < as_in_event.updated
        return issue if issue.title and not lags else as_in_event

    def comments(self) -> list[Comment]:
        return list(map(Comment.parse, self._github.pages(f"{self._path}/comments")))

    def own(self, comments: Iterable[Comment]) -> list[Comment]:
        """The bot's comments. Anyone can copy the marker, so the author counts too."""
        return [
            comment
            for comment in comments
            if comment.body.startswith(MARKER)
            and comment.author.login
            and (comment.author.login in self._logins or comment.author.login == self._token_login)
        ]

    def can_write(self, user: User) -> bool:
        """A comment does not show that its author is a member if the membership is private."""
        path = f"{self._repository}/collaborators/{quote(user.login, safe='')}/permission"
        return self._github.lookup(path).get("permission") in ("admin", "write")

    def publish(self, body: str, own: list[Comment]) -> str:
        """Leave one comment that says `body`, and tell what that took."""

        def unsure(error: BaseException) -> bool:
            """The comment to edit has been deleted, or the post may have arrived after all."""
            if own:
                return isinstance(error, ApiError) and error.status == 404
            return isinstance(error, Unanswered)

        for attempt in retrying(unsure):
            if attempt.retry_state.attempt_number > 1:
                own = self.own(self.comments())
            with attempt:
                outcome = self._settle(body, own) if own else self._post(body)
        return outcome

    def add_label(self, label: str) -> None:
        self._github.call("POST", f"{self._path}/labels", {"labels": [label]})

    @cached_property
    def _token_login(self) -> str:
        """Empty for the token of a workflow or an app, which may not ask."""
        return User.parse(self._github.lookup("/user")).login

    def _post(self, body: str) -> str:
        path = f"{self._path}/comments"
        posted = Comment.parse(self._github.call("POST", path, {"body": body}, repeatable=False))
        self._logins.add(posted.author.login)
        # Another run may have posted at the same moment. Both then keep the older comment.
        own = self.own(self.comments())
        if own[1:]:
            self._settle(body, own)
        return "posted the comment"

    def _settle(self, body: str, own: list[Comment]) -> str:
        kept, *extra = sorted(own, key=lambda comment: comment.id)
        path = f"{self._repository}/issues/comments"
        for comment in extra:
            try:
                self._github.call("DELETE", f"{path}/{comment.id}")
            except ApiError as error:
                if error.status != 404:
                    raise
        if kept.body.strip() == body.strip():
            return "the comment is up to date"
        self._github.call("PATCH", f"{path}/{kept.id}", {"body": body})
        return "edited the comment"

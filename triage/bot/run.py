"""From an event, or an issue's address, to a comment."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from triage.api import diagnose, load_knowledge
from triage.bot.answers import take_answers
from triage.bot.attachments import download_all
from triage.bot.comment import State, write_comment
from triage.bot.conversation import Conversation
from triage.bot.event import Event, Ignored, read_event
from triage.bot.github import ApiError, GitHub
from triage.bot.log import inert, note
from triage.bot.server import Server, web_address
from triage.bot.text import asks_for_triage, own_words, template_lines
from triage.bot.thread import Comment, Issue
from triage.errors import InputError, TriageError
from triage.report import Report, Verdict

ROUNDS = 3
_GONE = (301, 404, 410)


@dataclass(frozen=True)
class Options:
    min_verdict: Verdict = "uncertain"
    label: str = ""
    signatures: Sequence[Path] = ()
    site: str = ""
    author: str = ""
    dry_run: bool = False


@dataclass(frozen=True)
class _Thread:
    issue: Issue
    texts: dict[str, str]  # the reporter's words, as files
    own: list[Comment]
    asked: bool


def run_bot(options: Options, environment: Mapping[str, str], address: str | None = None) -> None:
    server = Server.from_environment(environment)
    token = environment.get("GITHUB_TOKEN", "").strip()
    site = web_address(options.site, "--site")
    if address and not options.dry_run:
        raise TriageError("an issue's address needs --dry-run; to post, comment /triage there")
    event = None
    try:
        if address:
            repository, number = server.issue_at(address)
        else:
            event = read_event(environment)
            repository, number = event.repository, event.issue.number
        if not (token or options.dry_run):
            raise TriageError("GITHUB_TOKEN is not set, and commenting needs it")
        template = template_lines(Path(environment.get("GITHUB_WORKSPACE") or "."))
        with closing(GitHub(server, token)) as github:
            conversation = Conversation(github, repository, number, options.author)
            _Bot(options, server, site, template, conversation, event).run()
    except Ignored as reason:
        note(f"nothing to do: {reason}")
    except ApiError as error:
        _explain(error, address)


def _explain(error: ApiError, address: str | None) -> None:
    """An issue that is gone or locked is nobody's mistake, so it does not fail the workflow."""
    if error.status in _GONE:
        gone = "the issue was deleted or moved, or the token cannot see it"
        if address:
            raise TriageError(f"{address}: {gone} ({error})") from error
        note(f"nothing to do: {gone} ({error})")
    elif error.status == 403 and "locked" in str(error).lower().split():
        note("nothing to do: the issue is locked")
    elif error.status == 403 and not address:
        raise TriageError(f"{error}; the workflow's permissions need `issues: write`") from error
    elif error.status == 401:
        raise TriageError(f"{error}; check GITHUB_TOKEN") from error
    else:
        raise error


@dataclass(frozen=True)
class _Bot:
    options: Options
    server: Server
    site: str
    template: frozenset[str]
    conversation: Conversation
    event: Event | None

    def run(self) -> None:
        thread = self._read()
        for _ in range(ROUNDS):
            self._answer(thread)
            if self.options.dry_run:
                return
            # If the issue changed meanwhile, this run may have overwritten a newer run's comment.
            answered, thread = thread, self._read()
            if thread.texts == answered.texts:
                return

    def _read(self) -> _Thread:
        issue = self.conversation.issue(self.event.issue if self.event else None)
        if issue.is_pull_request:
            raise Ignored("this is a pull request")
        if issue.is_locked and not self.options.dry_run:
            raise Ignored("the issue is locked")
        comments = self.conversation.comments()
        trigger = self.event.comment if self.event else None
        if trigger and not any(comment.id == trigger.id for comment in comments):
            comments.append(trigger)  # the list can lag behind the event
        own = self.conversation.own(comments)
        written = [c for c in comments if c not in own and not c.author.is_bot]

        # Any earlier request counts, because GitHub drops a queued run when a newer one arrives.
        asked = asks_for_triage(issue.body) or any(
            (c.by_maintainer or issue.is_reporter(c.author)) and asks_for_triage(c.body)
            for c in written
        )
        if trigger and not issue.is_reporter(trigger.author):
            if not (trigger.by_maintainer or self.conversation.can_write(trigger.author)):
                raise Ignored("only the reporter and maintainers may ask with /triage")
            asked = True

        body = own_words(issue.body, is_reply=False, template=self.template)
        texts = {"issue.md": f"# {' '.join(issue.title.split())}\n\n{body}"}
        replies = (comment for comment in written if issue.is_reporter(comment.author))
        for number, reply in enumerate(replies, 1):
            if (words := own_words(reply.body, is_reply=True)).strip():
                texts[f"comment-{number}.md"] = words
        return _Thread(issue, texts, own, asked)

    def _answer(self, thread: _Thread) -> None:
        options = self.options
        report, unread = self._diagnose(thread.texts)
        sure_enough = report.at_least(options.min_verdict)
        if not (thread.own or thread.asked):
            if not sure_enough:
                raise Ignored(f"the verdict is {report.verdict}")
            if thread.issue.is_closed and not options.dry_run:
                raise Ignored("the issue is closed")
        earlier = State.of(thread.own[0].body) if thread.own else None
        state = State.after(earlier, report)
        body = write_comment(report, state, unread, self.site)
        if options.dry_run:
            sys.stdout.write(inert(body))
            return
        note(f"{report.verdict}: {self.conversation.publish(body, thread.own)}")
        # Only on a new finding, so that a label which a maintainer took off stays off.
        if sure_enough and state != earlier:
            self._label(thread.issue)

    def _diagnose(self, texts: dict[str, str]) -> tuple[Report, list[str]]:
        attached = download_all(self.server, "\n".join(texts.values()), taken=texts)
        for problem in attached.unread:
            note(f"not read: {problem}")
        base = load_knowledge(self.options.signatures)
        words, answers = take_answers(texts, base.questions)
        try:
            report = diagnose(files={**words, **attached.files}, signatures=base, answers=answers)
        except InputError:
            report = Report("nothing-found", "The issue holds nothing to read.")
        return report, attached.unread

    def _label(self, issue: Issue) -> None:
        label = self.options.label.strip()
        if not label or label.lower() in issue.labels:
            return
        try:
            self.conversation.add_label(label)
        except ApiError as error:
            raise TriageError(f"the comment is there, but the label is not: {error}") from error

"""When the bot speaks, and how its one comment follows the evidence."""

import os
import subprocess
import sys

import pytest

from tests.bot.issues import PORT, PORT_LINE, UNRELATED, VAGUE, WATCHDOG, zipped_recording
from tests.bot.standin import COMMENTS, REPOSITORY, Reply
from triage.bot.comment import MARKER, REVISED

SITE = "https://docs.example/hangs"
PORT_FOUND = "finding: port-in-use"


def test_a_report_gets_the_finding_the_evidence_and_a_fix(github, bot):
    assert bot(github.open(*PORT), "--site", f"{SITE}/").code == 0
    shown, folded = github.reply.split("<details>")
    assert f"({SITE}/causes/port-in-use/)" in shown
    assert f"issue.md:6  {PORT_LINE}" in shown
    assert "**Try first:**" in shown
    assert f"({SITE}/fixes/change-master-port/)" in shown
    assert f"({SITE}/symptoms/address-already-in-use/)" in folded
    assert "automatic reply" in folded.split("</details>")[1]
    assert len(shown.splitlines()) < 30


def test_without_a_site_there_are_no_links_to_it(github, bot):
    bot(github.open(*PORT))
    assert "/causes/" not in github.reply


def test_the_watchdog_log_names_the_silent_ranks(github, bot):
    bot(github.open("NCCL timeout", f"```\r\n{WATCHDOG}\r\n```"))
    assert "Ranks 0, 4 and 6 did not report." in github.reply


def test_an_unrelated_issue_gets_silence(github, bot):
    result = bot(github.open(*UNRELATED), "--label", "hang")
    assert (result.code, github.writes) == (0, [])
    assert "nothing-found" in result.err


def test_a_null_body_leaves_the_title(github, bot):
    assert bot(github.open("Training hangs on two GPUs", None)).code == 0
    assert "finding: uncertain" in github.reply


def test_a_deleted_account_is_nobody_s_reporter(github, bot):
    event = github.open(*UNRELATED)
    github.issue["user"] = github.add_comment(PORT[1], "someone")["user"] = None
    assert (bot(event).code, github.writes) == (0, [])


def test_one_comment_follows_the_evidence(github, bot):
    bot(github.open(*VAGUE))
    assert github.reply.count("**What would decide:**") == 1
    assert "```text" in github.reply.split("**What would decide:**")[1].split("<details>")[0]

    event = github.say(f"Here: {github.attach('logs.zip', zipped_recording())}")
    bot(event)
    assert "Rank 0 is waiting on a logging service." in github.reply
    assert "What would decide" not in github.reply
    assert REVISED not in github.reply

    bot(event)
    assert github.writes == ["POST", "PATCH"]


def test_a_diagnosis_that_no_longer_holds_is_withdrawn(github, bot):
    bot(github.open(*PORT))
    event = github.edit(title=UNRELATED[0], body=UNRELATED[1])
    bot(event)
    assert REVISED in github.reply
    assert "29500" not in github.reply

    bot(event)
    assert github.writes == ["POST", "PATCH"]

    bot(github.edit(title=PORT[0], body=PORT[1]))
    assert PORT_FOUND in github.reply
    assert REVISED not in github.reply


def test_deleting_the_evidence_removes_its_quotation_even_below_the_threshold(github, bot):
    github.open(*VAGUE)
    bot(github.say(PORT[1]), "--min-verdict", "diagnosed")
    assert "comment-1.md:4" in github.reply
    bot(github.delete(github.comments[0]), "--min-verdict", "diagnosed")
    assert REVISED in github.reply
    assert PORT_LINE not in github.reply


def test_the_threshold_can_be_raised(github, bot):
    bot(github.open(*VAGUE), "--min-verdict", "diagnosed")
    assert github.writes == []


@pytest.mark.parametrize(
    ("by", "association", "answered"),
    [
        ("reporter", "NONE", True),
        ("owner", "OWNER", True),
        ("private-member", "CONTRIBUTOR", True),
        ("passer-by", "CONTRIBUTOR", False),
        ("helper[bot]", "MEMBER", False),
    ],
)
def test_the_reporter_and_maintainers_may_ask(github, bot, by, association, answered):
    github.writers.add("private-member")
    github.open(*UNRELATED)
    assert bot(github.say("/triage", by, association), "--label", "hang").code == 0
    assert ["Nothing here points to" in reply for reply in github.replies] == [True] * answered
    assert github.labels == []


def test_a_request_whose_run_was_dropped_is_answered_by_the_next(github, bot):
    github.open(*UNRELATED)
    github.say("/triage", "owner", "OWNER")
    bot(github.say("Thanks for looking."))
    assert len(github.replies) == 1


def test_only_the_reporter_s_own_words_are_evidence(github, bot):
    github.open(*UNRELATED)
    bot(github.say(PORT[1], "passer-by"))
    assert github.requests == []
    link = github.attach("other.log", PORT_LINE.encode())
    bot(github.say(f"> My training hangs too.\n> {PORT_LINE}\n> {link}\n> /triage\n\nWrong issue?"))
    assert (github.writes, github.storage.requests) == ([], [])


def test_a_checked_out_template_is_not_evidence(github, bot, tmp_path):
    template = f"For example: {PORT_LINE}"
    event = github.open("A question", f"{template}\n\nThank you.")
    assert bot(event, "--dry-run").out
    (tmp_path / ".github/ISSUE_TEMPLATE").mkdir(parents=True)
    (tmp_path / ".github/ISSUE_TEMPLATE/bug.md").write_text(f"---\nname: Bug\n---\n{template}\n")
    assert bot(event, "--dry-run").out == ""


def test_pull_requests_bots_and_other_events_are_ignored(github, bot):
    events = [github.open(*PORT, by="nightly[bot]"), github.open(*PORT)]
    events[1] |= {"GITHUB_EVENT_NAME": "push"}
    links = dict.fromkeys(("url", "html_url", "diff_url", "patch_url"), f"{github.url}/pull/7")
    github.issue["pull_request"] = links
    events.append(github.say("/triage"))
    assert [bot(event).code for event in events] == [0, 0, 0]
    assert github.requests == []


def test_a_closed_issue_gets_a_first_comment_only_on_request(github, bot):
    github.open(*PORT)
    github.issue["state"] = "closed"
    bot(github.say("Solved, thanks."))
    assert github.writes == []
    bot(github.say("/triage please"))
    assert PORT_FOUND in github.reply


def test_an_old_event_is_answered_from_the_issue_as_it_is_now(github, bot):
    old = github.open(*VAGUE)
    github.edit(body=PORT[1])
    bot(old)
    assert PORT_FOUND in github.reply


def test_evidence_that_arrives_during_a_run_is_not_lost(github, bot):
    def meanwhile(post):
        github.add_comment(PORT[1], "reporter")
        return post()

    github.intercept("POST", COMMENTS, meanwhile)
    bot(github.open(*VAGUE))
    assert PORT_FOUND in github.reply


def test_the_label_is_added_once_and_stays_off_when_removed(github, bot):
    bot(github.open(*PORT), "--label", "hang report")
    assert github.labels == ["hang report"]
    github.issue["labels"] = []
    bot(github.say("Any news?"), "--label", "hang report")
    assert github.labels == []


def test_the_repository_s_own_signatures_count(github, bot, tmp_path):
    (tmp_path / "own/symptoms").mkdir(parents=True)
    (tmp_path / "own/symptoms/blob-cache-down.md").write_text(
        "---\ntitle: The blob cache stopped answering\nrole: symptom\n"
        "when: {line: 'blobcache: no reply after'}\nsuggests: {storage-stall: decisive}\n"
        "examples: {match: ['blobcache: no reply after 3 s'], reject: ['blobcache: ok']}\n"
        "---\nOur blob cache is down.\n"
    )
    event = github.open("Job problem", "```\nblobcache: no reply after 300 s\n```")
    bot(event, "--signatures", str(tmp_path / "own"))
    assert "The blob cache stopped answering" in github.reply


def test_a_dry_run_prints_what_would_be_posted(github, bot):
    event = github.open(*PORT)
    printed = bot(event, "--dry-run", "--label", "hang").out
    assert github.writes == []
    bot(event)
    assert printed == github.reply


def test_a_dry_run_on_an_old_issue_needs_no_event_and_no_token(github, bot):
    github.open(*PORT)
    github.issue |= {"state": "closed", "locked": True}
    address = f"{github.url}/{REPOSITORY}/issues/7#issuecomment-1"
    result = bot({"GITHUB_SERVER_URL": github.url}, "--dry-run", address)
    assert (result.code, github.writes) == (0, [])
    assert PORT_FOUND in result.out


@pytest.mark.parametrize(
    ("changes", "arguments", "message"),
    [
        ({"GITHUB_TOKEN": ""}, [], "GITHUB_TOKEN is not set"),
        ({"GITHUB_TOKEN": "wrong"}, [], "Bad credentials; check GITHUB_TOKEN"),
        ({"GITHUB_TOKEN": "a\nb"}, [], "GITHUB_TOKEN holds characters"),
        ({"GITHUB_EVENT_PATH": ""}, [], "GITHUB_EVENT_PATH is not set"),
        ({"GITHUB_EVENT_PATH": "absent.json"}, [], "absent.json: No such file"),
        ({"GITHUB_EVENT_PATH": __file__}, [], "test_run.py: is not JSON"),
        ({"GITHUB_REPOSITORY": "example/.."}, [], "expected OWNER/REPO"),
        ({"GITHUB_API_URL": "nonsense"}, [], "GITHUB_API_URL: expected an address"),
        ({}, ["--site", "docs"], "--site: expected an address"),
        ({}, ["--signatures", "absent"], "absent"),
        ({}, ["SERVER/example/trainer/issues/7"], "needs --dry-run"),
        ({}, ["--dry-run", "SERVER/example/trainer/pull/7"], "/OWNER/REPO/issues/NUMBER"),
        ({}, ["--dry-run", "SERVER/example/trainer/issues/8"], "deleted or moved"),
    ],
)
def test_wrong_usage_gets_one_clear_line(github, bot, changes, arguments, message):
    result = bot(
        github.open(*PORT) | changes, *(a.replace("SERVER", github.url) for a in arguments)
    )
    assert (result.code, github.writes) == (2, [])
    assert message in result.err
    assert len(result.err.splitlines()) == 1


def test_a_bare_event_and_a_server_with_only_comments_are_enough(github, tmp_path):
    """The storage host checks nothing, and knows only the paths that it is given."""
    server = github.storage
    server.pages[COMMENTS] = [Reply(200, []), Reply(201, {"id": 1}), Reply(200, [])]
    (tmp_path / "bare.json").write_text('{"issue": {"number": 7, "title": "Training hangs"}}')
    variables = github.variables() | {
        "GITHUB_API_URL": server.url,
        "GITHUB_EVENT_NAME": "issues",
        "GITHUB_EVENT_PATH": str(tmp_path / "bare.json"),
    }
    command = [sys.executable, "-c", "from triage.cli.main import main; main()", "bot"]
    subprocess.run(command, env=os.environ | variables, check=True)
    (posted,) = (request.body["body"] for request in server.requests if request.method != "GET")
    assert posted.startswith(MARKER)


def test_it_asks_questions_and_takes_the_reporter_s_answers(github, bot):
    bot(github.open("DDP training hangs", "Four GPUs, no error."))
    assert "`stops-when=boundary`" in github.reply
    bot(github.say("stops-when=boundary\r\n`unequal-batches: Yes`, and gpu-load=unheard-of"))
    assert "**Answers taken:** `stops-when=boundary`, `unequal-batches=yes`" in github.reply
    assert "Ranks run different numbers of steps" in github.reply.split("<details>")[0]
    assert "`stops-when=start`" not in github.reply

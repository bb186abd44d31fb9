"""Issue text stays text. A Markdown parser tells what is outside code."""

import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.bot.example import EXAMPLE, PAGE, quoted_comment
from tests.bot.issues import PORT_LINE, RECORDING
from triage import diagnose
from triage.bot.comment import DUMPS, State, write_comment
from triage.explain.next_steps import SECOND_DUMP
from triage.report import Check, Evidence, SimilarReport

MARKUP = [
    *("@someone", "@org/team", "#12", "GH-12", "org/repo#12", "deadbeef1", "www.example.com"),
    *("https://github.com/org/repo/issues/12", "[a](b)", "![a](b)", "<img src=x>", "</details>"),
    *("<!--", "-->", "`", "``", "```", "~~~", "**", "\\", "&#64;someone", "\n", "\r", "\n\n", " "),
    *("::error::x", "##[error]x", "\x1b[2J", "\u202e", "word"),
]
OWN_HTML = r"<!-- [\w:, -]+ -->|<details><summary>Details</summary>|</details>|</?sub>"
texts = st.lists(st.sampled_from(MARKUP), min_size=1, max_size=8).map("".join)


@pytest.fixture(scope="module")
def report():
    return diagnose(RECORDING)


def comment(report, unread=()):
    return write_comment(report, State.after(None, report), unread)


def assert_inert(body):
    blocks = MarkdownIt().parse(body)
    tokens = blocks + [child for block in blocks for child in block.children or []]
    for token in tokens:
        assert token.type != "image"
        if token.type == "text":
            assert not re.search(r"(?i)@|#\d|gh-\d|://|www\.|deadbeef", token.content)
        elif token.type.startswith("html"):
            assert not re.sub(OWN_HTML, "", token.content).strip()
        elif token.type == "link_open":
            assert re.match(r"https://(?!github\.com)", token.attrs["href"])
    html = "".join(token.content for token in tokens if token.type.startswith("html"))
    assert html.count("<details>") == html.count("</details>") <= 1
    assert tokens[-1].content == "</sub>"  # no fence was left open


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(text=texts)
def test_whatever_a_report_quotes_stays_text(report, text):
    quoted = (Evidence(text, 1, text),)
    report = replace(
        report,
        summary=f"Rank 0 is at {text}.",
        notes=(f"Rank 0 ran on {text}",),
        groups=tuple(replace(group, where=text) for group in report.groups),
        signatures=tuple(replace(s, evidence=quoted) for s in report.signatures),
        warnings=(text,),
        skipped=(text,),
    )
    assert_inert(comment(report, unread=[text]))


def test_markup_commands_and_secrets_in_an_issue_do_nothing(github, bot):
    secret = "hf_" + "a1B2" * 8
    line = (
        f"{PORT_LINE} @someone #12 ``` </details> <img src=x> ##[error]x {secret} password=hunter22"
    )
    link = github.attach(f"::error::{secret}.log", b"")
    event = github.open("::error::@someone", f"~~~\n{line}\n~~~\n{link}")
    posting, dry = bot(event), bot(event, "--dry-run")
    assert "@someone #12" in github.reply
    assert_inert(github.reply)
    log = posting.out + posting.err + dry.out + dry.err
    assert not re.search(r"(?m)^\s*::|##\[", log)
    assert not re.search(f"{secret}|hunter22", github.reply + log)


def test_entries_and_similar_reports_notify_nobody(report):
    words = "Add @record, as in #12 and https://github.com/a/b/issues/3. Keep `--port <N>`."
    similar = (
        SimilarReport("", "https://github.com/a/b/issues/3#issuecomment-4", (), words),
        SimilarReport("", "https://git.example/a/b/issues/5", (), "Solved."),
    )
    causes = tuple(replace(cause, summary=words, confirm=words) for cause in report.causes)
    body = comment(replace(report, similar=similar, causes=causes))
    assert_inert(body)
    assert "Keep `--port <N>`." in body
    assert "(https://redirect.github.com/a/b/issues/3#issuecomment-4)" in body
    assert "`https://git.example/a/b/issues/5`" in body


def test_a_huge_report_fits_and_keeps_its_finding(report):
    many = ("界" * 5000,) * 500
    causes = tuple(replace(cause, confirm="word " * 20_000) for cause in report.causes)
    huge = replace(report, groups=report.groups * 500, causes=causes, skipped=many, notes=many)
    body = comment(huge, unread=many)
    assert len(body.encode()) <= 65_536
    assert report.summary in body
    assert_inert(body)


def test_an_uncertain_report_asks_for_one_thing(report):
    check = Check("look", "Look at the GPUs", "nvidia-smi\ntriage gpus.txt", ())
    unsure = replace(report, verdict="uncertain", check=check, next_steps=())
    assert "reply with the result.\n\n```text\nnvidia-smi\n```" in comment(unsure)
    assert DUMPS not in comment(unsure)
    for other in (replace(unsure, check=None), replace(unsure, next_steps=(SECOND_DUMP,))):
        assert DUMPS in comment(other)
        assert "Look at the GPUs" not in comment(other)


def test_a_guess_without_evidence_is_not_posted(report):
    causes = tuple(replace(cause, signatures=(), supported=False) for cause in report.causes)
    body = comment(replace(report, verdict="uncertain", causes=causes))
    assert DUMPS in body
    assert "triage capture" in body
    assert not any(cause.title in body for cause in causes)
    assert "Similar solved reports" not in body


def test_the_manual_s_example_has_today_s_finding(github):
    """Its figures move with the knowledge base; `python -m tests.bot.example` renews them."""
    shown = EXAMPLE.search(PAGE.read_text())[0]
    assert shown.split("**Cause")[0] == quoted_comment(github).split("**Cause")[0]

"""The HTML report, opened in Chromium. Dumps built here are synthetic."""

import re
from dataclasses import replace

import pytest

import triage
from tests.site.browser import DESKTOP, PHONE, chromium, serious_findings, watched_page
from tests.support import BACKWARD, BATCH, STUDY, WATCHDOG, dump, recording, run, steps, timeout
from triage.render import wording
from triage.render.html import picture, render_html
from triage.report import Report, SimilarReport

MARKUP = "</pre></title><img src=x onerror=alert(1)><script>alert(2)</script>"


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def opened(browser, tmp_path):
    """Shows a report from a file, which must be the only thing that the browser loads."""
    path = tmp_path / "report.html"
    with watched_page(browser, path.as_uri()) as page:

        def show(html):
            path.write_text(html, encoding="ascii")
            page.goto(path.as_uri())
            return page

        yield show


def colours(page):
    return page.eval_on_selector_all(
        ".grid span", "cells => cells.map(cell => getComputedStyle(cell).backgroundColor)"
    )


def test_the_command_prints_the_ranks_their_stacks_and_the_evidence(opened):
    folder = recording("meter-relocks")
    report = triage.diagnose(folder)
    page = opened(run(folder, "--format", "html").stdout)
    assert page.inner_text("h1") == report.summary
    first, second, third, suspect = colours(page)
    assert first == second == third != suspect
    assert all(frame in page.text_content(".bands") for g in report.groups for frame in g.stack)
    evidence = report.signature(report.causes[0].signatures[0]).evidence[0]
    assert page.inner_text(".quote mark") == evidence.text
    assert all(line in page.text_content(".quote") for line in evidence.before + evidence.after)
    assert report.causes[0].fixes[0].command in page.inner_text(".cards")


def test_one_rank_in_1024_stands_out_and_fits_a_phone(opened):
    files = {f"rank{n}.txt": dump(n + 100, *(BATCH if n == 700 else BACKWARD)) for n in range(1024)}
    page = opened(render_html(triage.diagnose(files=files)))
    cells = colours(page)
    assert (len(cells), cells.count(cells[700]), len(set(cells))) == (1024, 1, 2)
    page.set_viewport_size(PHONE)
    assert page.locator(".grid").bounding_box()["height"] < PHONE["height"]


def test_silent_ranks_are_drawn_without_any_stack():
    drawn = picture(triage.diagnose(WATCHDOG))
    assert len(drawn.cells) == 8
    assert [rank for rank, band in drawn.cells if band.tone in ("silent", "suspect")] == [0, 4, 6]
    assert drawn.bands[-1].doing == "reported the timeout"


def test_no_line_is_quoted_twice_for_the_causes(opened):
    page = opened(render_html(triage.diagnose(WATCHDOG)))
    places = page.locator(".cards .quote figcaption").all_text_contents()
    assert len(places) == len(set(places)) > 0


def test_an_absurd_world_size_draws_only_the_known_ranks():
    report = Report("uncertain", "Stuck.", suspect_ranks=(3,), world_size=10**9)
    assert [rank for rank, _ in picture(report).cells] == [3]


def test_log_text_stays_text(opened):
    frame = f"fit (<b>{MARKUP.replace('(', '[').replace(')', ']')}.py:3)"
    files = {
        "<i>.log": f"卡住 {MARKUP}\n{timeout(0).strip()} {MARKUP}\n",
        "rank0.txt": dump(10, BACKWARD[0], frame),
    }
    report = replace(
        triage.diagnose(files=files),
        summary=f"卡住 {MARKUP}",
        notes=(MARKUP,),
        warnings=(MARKUP,),
        next_steps=(MARKUP, f"`{MARKUP}`"),
        similar=(SimilarReport(MARKUP, "javascript:alert(3)", (), MARKUP),),
    )
    page = opened(render_html(report))
    assert page.inner_text("h1") == f"卡住 {MARKUP}"
    assert "<img src=x" in page.text_content(".bands")
    assert any(MARKUP in text for text in page.locator(".quote").all_text_contents())
    assert page.locator("img, script, i, a[href^=javascript]").count() == 0


def test_a_finished_run_has_no_causes(opened):
    page = opened(render_html(triage.diagnose(text=steps(5) + "Training complete\n")))
    assert "Nothing found" in page.inner_text(".eyebrow")
    assert page.locator("#causes").count() == 0


@pytest.mark.parametrize(("viewport", "scheme"), [(DESKTOP, "dark"), (PHONE, "light")])
def test_it_is_accessible(opened, viewport, scheme):
    for folder in (recording("accelerate-retry-forever"), WATCHDOG):
        page = opened(render_html(triage.diagnose(folder)))
        page.set_viewport_size(viewport)
        page.emulate_media(color_scheme=scheme)
        assert serious_findings(page) == []


def test_it_asks_the_reports_questions(opened):
    report = triage.diagnose(text=timeout(1))
    shown = opened(render_html(report)).inner_text("main")
    assert report.questions
    for question in report.questions:
        assert all(f"--answer {question.id}={a.value}" in shown for a in question.answers)


def test_it_claims_what_the_terminal_claims_in_the_same_words(opened):
    unknown = 0
    for folder in sorted(STUDY.glob("founding/*/input")):
        report = triage.diagnose(folder)
        terminal = " ".join(triage.render_report(report, width=200).split())
        page = opened(render_html(report))
        shown = page.inner_text("main")
        sentences = (
            report.summary,
            wording.UNDECIDED,
            wording.UNKNOWN,
            wording.usual_heading(report),
        )
        for words in (*sentences, "Not the cause", "Safe to ignore"):
            assert (words in shown) == (words in terminal), (folder, words)
        odds = re.compile(r"(?:likely|possible), (?:over )?\d+%")
        assert set(odds.findall(shown)) == set(odds.findall(terminal)), folder
        if wording.UNKNOWN in terminal:
            unknown += 1
            assert page.locator("dt", has_text="Fix").count() == 0
    assert unknown > 0

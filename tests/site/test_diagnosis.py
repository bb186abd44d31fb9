"""Diagnosing in Chromium. The report that the page saves must be the command's, byte for byte."""

import bz2
import gzip
import lzma
import shutil

import pytest

import triage
from tests.read.samples import zstd
from tests.site.browser import (
    DESKTOP,
    PHONE,
    clear,
    outcome,
    paste,
    saved_html,
    serious_findings,
    watched_page,
)
from tests.site.private import MARKUP
from tests.support import ROOT, STUDY, WATCHDOG, recording, run, steps, timeout

FOUNDING = sorted(STUDY.glob("founding/*/input/*"))
NCCL = ["g14-stacks", "g23-traces", "g30-bundle", "g04-log", "g01-ras"]


@pytest.fixture(scope="module")
def started(browser, home):
    """One page for all tests, since the engine takes some seconds to start."""
    with watched_page(browser, home) as page:
        page.goto(home)
        yield page


@pytest.fixture
def page(started):
    clear(started)
    return started


@pytest.fixture
def command(site):
    def printed(*paths, cwd=None, stdin="", form="html"):
        done = run(*paths, "--format", form, "--signatures", site.private, cwd=cwd, stdin=stdin)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return printed


@pytest.fixture
def command_on_text(command, tmp_path):
    def printed(text, *options, form="html"):
        (tmp_path / "text").write_text(text)  # the name that pasted text gets
        return command("text", *options, cwd=tmp_path, form=form)

    return printed


def drop(page, *paths):
    """A drag from the desktop, which unlike the file picker can bring folders."""
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "x": 200, "y": 200, "data": data})
    page.wait_for_selector("#attached li")


@pytest.mark.parametrize("path", FOUNDING, ids=lambda path: path.parent.parent.name)
def test_a_pasted_founding_case(page, home, command_on_text, path):
    paste(page, path.read_text())
    assert saved_html(page) == command_on_text(path.read_text())
    assert page.url == home


@pytest.mark.parametrize("name", NCCL)
def test_the_files_of_a_job_on_nccl(page, command, name):
    folder = recording(name)
    paths = sorted(folder.iterdir())
    page.set_input_files("#files", paths)
    assert saved_html(page) == command(*(path.name for path in paths), cwd=folder)


def test_a_dropped_folder_and_its_archives(page, command, tmp_path):
    folder = shutil.copytree(recording("token-budget-batches"), tmp_path / "job")
    archives = [shutil.make_archive(folder, form, folder) for form in ("zip", "gztar")]
    for path in (folder, *archives):
        clear(page)
        drop(page, path)
        assert saved_html(page) == command(tmp_path.joinpath(path).name, cwd=tmp_path)


def test_compressed_and_oddly_encoded_logs(page, command, tmp_path):
    logs = {
        "rank0.log.gz": gzip.compress(timeout(0).encode()),
        "rank1.log.bz2": bz2.compress(timeout(1).encode()),
        "rank2.log.xz": lzma.compress(timeout(2).encode()),
        "rank3.log.zst": zstd.compress(timeout(3).encode()),
        "rank4.log": timeout(4).encode("utf-16"),
        "rank6.log": ("正在加载数据集，训练已经开始。\n" * 9 + timeout(6)).encode("gb18030"),
    }
    for name, content in logs.items():
        (tmp_path / name).write_bytes(content)
    page.set_input_files("#files", [tmp_path / name for name in logs])
    assert saved_html(page) == command(*logs, cwd=tmp_path)


def test_a_pasted_progress_bar_keeps_its_carriage_returns(page, command_on_text):
    log = "".join(f"\r {n}0%|##   | {n}/10 [00:0{n}<00:09, 1.0it/s]" for n in range(4))
    log += "\n" + timeout(1)
    paste(page, log)
    assert saved_html(page) == command_on_text(log)


def test_a_long_paste_becomes_a_file(page, command, tmp_path):
    log = steps(40_000) + timeout(5)
    (tmp_path / "pasted.log").write_text(log)
    paste(page, log)
    assert saved_html(page) == command("pasted.log", cwd=tmp_path)
    assert page.input_value("#query") == ""


def test_a_private_entry_is_diagnosed_and_all_text_stays_text(page, home, command_on_text):
    log = f"[rank7]: BlobCache: no reply after 42 s {MARKUP}\n"
    paste(page, log)
    assert saved_html(page) == command_on_text(log)
    assert MARKUP in page.inner_text("#report .quote")
    assert page.locator("#report img, #report script").count() == 0
    assert page.locator("#report a[href='causes/blob-cache-down/']").count() > 0


def test_the_report_is_copied_as_markdown_and_sends_nothing(page, command_on_text):
    paste(page, timeout(2))
    outcome(page)
    clear(page)
    requests = []
    page.context.on("request", lambda request: requests.append(request.url))
    paste(page, timeout(3))
    outcome(page)
    page.get_by_role("button", name="Copy as Markdown").click()
    page.get_by_role("button", name="Copied").wait_for()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == command_on_text(timeout(3), form="markdown")
    assert requests == []


def test_typed_words_are_diagnosed_on_request(page, command_on_text):
    words = "training hangs after the first epoch"
    page.fill("#query", words)
    page.get_by_role("button", name="Diagnose").click()
    assert saved_html(page) == command_on_text(words)
    assert page.locator("#results a").count() > 0


def test_an_answer_ranks_again_and_can_be_changed_and_withdrawn(page, site, command_on_text):
    log = timeout(1)
    question = triage.diagnose(text=log, signatures=site.base).questions[0]
    first, second = question.answers[:2]
    paste(page, log)
    before = outcome(page)
    for answer in (first, second):
        button = f"button[name='{question.id}'][value='{answer.value}']"
        page.click(button)
        page.wait_for_selector(f"{button}[aria-pressed=true]:focus")
        assert page.locator("[aria-pressed=true]").count() == 1
        assert saved_html(page) == command_on_text(log, "--answer", f"{question.id}={answer.value}")
    assert serious_findings(page) == []
    page.click(button)
    page.wait_for_selector("[aria-pressed=true]", state="detached")
    assert outcome(page) == before


def test_each_example_shows_trouble_and_gives_way_to_the_users_own_job(page, command_on_text):
    examples = page.locator("#samples button").all()
    assert len(examples) > 2
    for example in examples[::-1]:
        clear(page)
        example.click()
        assert "Nothing found" not in outcome(page)
        assert page.is_hidden("#problem")
    paste(page, timeout(1))
    page.wait_for_selector("#attached li", state="detached")
    assert saved_html(page) == command_on_text(timeout(1))


def test_two_files_of_one_name_are_both_read_and_one_can_be_removed(page, tmp_path):
    for rank in (0, 11, 11):
        path = tmp_path / str(rank) / "stderr.log"
        if not path.exists():
            path.parent.mkdir()
            path.write_text(timeout(rank))
        page.set_input_files("#files", path)
    assert page.locator("#attached li").count() == 2
    page.get_by_role("button", name="Remove stderr.log").click()
    assert triage.diagnose(text=timeout(11)).summary in outcome(page)


def test_a_file_that_is_no_log_gets_the_commands_message(page, tmp_path):
    (tmp_path / "shot.png").write_bytes((ROOT / "docs/images/site.png").read_bytes())
    page.set_input_files("#files", tmp_path / "shot.png")
    assert f"triage: {outcome(page).strip()}\n" == run("shot.png", cwd=tmp_path).stderr


def test_a_file_past_the_limit_gets_the_command_to_use(page, tmp_path):
    with (tmp_path / "it's big.log").open("wb") as file:
        file.truncate(300_000_000)
    page.set_input_files("#files", file.name)
    message = outcome(page)
    assert f"is 300 MB, and this page reads up to {page.inner_text('#limit')}" in message
    assert "triage 'it'\\''s big.log'" in message


@pytest.mark.parametrize(("viewport", "scheme"), [(PHONE, "dark"), (DESKTOP, "light")])
def test_the_report_is_accessible(page, viewport, scheme):
    page.set_viewport_size(viewport)
    page.emulate_media(color_scheme=scheme)
    for folder in (recording("accelerate-retry-forever"), WATCHDOG):
        clear(page)
        page.set_input_files("#files", sorted(folder.iterdir()))
        outcome(page)
        assert serious_findings(page) == []


def test_following_a_link_does_not_lose_the_files(page, home):
    page.set_input_files("#files", sorted(recording("meter-relocks").iterdir()))
    before = outcome(page)
    page.click("#report a[href^='#']")
    page.go_back()
    with page.expect_popup() as opening:
        page.click("#report .card a[href^='causes/']")
    opening.value.wait_for_url(f"{home}causes/*/")
    opening.value.close()
    assert outcome(page) == before


def test_back_from_a_linked_page_returns_to_the_report_without_a_download(page, home):
    paste(page, (recording("unknown-label") / "train.log").read_text())
    before = outcome(page)
    requests = []
    page.context.on("request", lambda request: requests.append(request.url))
    page.click("#report .card a[href^='causes/']")
    page.wait_for_url(f"{home}causes/*/")
    page.go_back()
    assert outcome(page) == before
    assert not any(url.endswith((".gzip", ".xz")) for url in requests)


def test_a_run_that_takes_too_long_is_ended_and_the_next_one_works(browser, home):
    with watched_page(browser, home) as page:
        page.clock.install()
        page.goto(home)
        paste(page, timeout(1))
        outcome(page)
        # The worker never hears of this job, so that it cannot finish first.
        page.evaluate("void (window.post = Worker.prototype.postMessage)")
        page.evaluate("void (Worker.prototype.postMessage = () => (window.asked = true))")
        page.set_input_files("#files", WATCHDOG / "log.txt")
        page.wait_for_function("() => window.asked")
        page.clock.fast_forward("01:01")
        assert "more than 60 seconds" in outcome(page)
        assert "triage log.txt" in outcome(page)
        page.evaluate("void (Worker.prototype.postMessage = window.post)")
        clear(page)
        paste(page, timeout(2))
        assert triage.diagnose(text=timeout(2)).summary in outcome(page)


def test_an_engine_that_cannot_be_loaded_says_so(browser, home):
    with browser.new_context() as context:
        context.route("**/*.gzip", lambda route: route.fulfill(status=404))
        page = context.new_page()
        page.goto(home)
        page.fill("#query", timeout(1))
        assert "could not be loaded" in outcome(page)

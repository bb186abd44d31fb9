"""Searching by words in Chromium."""

import re

import pytest

from tests.site.browser import paste, search
from tests.site.private import MARKUP
from triage.knowledge.entries import STOPS


@pytest.fixture
def found(page, home):
    return lambda words: [address.removeprefix(home) for address in search(page, words)]


def test_the_first_result_is_the_page_that_was_meant(found):
    expected = {
        "wombat": "causes/blob-cache-down/",
        "why has my wombat store stopped zxqvk": "causes/blob-cache-down/",
        "wombta": "causes/blob-cache-down/",
        "womb": "causes/blob-cache-down/",
        "shared memory docker": "causes/shared-memory-exhausted/",
        "unevn batchs": "causes/uneven-batches/",
        "nccl timout": "symptoms/nccl-watchdog-timeout/",
        "NCCL 超时": "symptoms/nccl-watchdog-timeout/",
        "how to install": "install/",
        "hang at exit": "stops/exit/",
        "training stuck at 0%": "stops/first-step/",
        "ddp hangs after first epoch": "stops/epoch-end/",
        "启动时卡住": "stops/startup/",
    }
    assert {words: found(words)[0] for words in expected} == expected


def test_a_word_for_a_hang_alone_asks_where_it_stops(found):
    for words in (
        "训练卡住",
        "程序卡死了",
        "my training is stuck",
        "hnags",
        "deepspeed hangs, no error",
    ):
        assert found(words)[: len(STOPS)] == [f"stops/{stop}/" for stop in STOPS], words


def test_plain_phrases_lead_to_causes_before_fixes_or_the_manual(found):
    for words in (
        "gpu 100% but no progress",
        "dataloader hangs",
        "数据加载卡住",
        "gpu 0% util",
        "hangs with multiple gpus",
    ):
        folders = [address.split("/")[0] for address in found(words)[:3]]
        assert {"causes", "stops"} & set(folders[:2]), words
        assert not {"fixes", "manual"} & set(folders), words


def test_a_setting_finds_the_fix_that_sets_it(page, home, found):
    assert "fixes/disable-nccl-p2p/" in found("NCCL_P2P_DISABLE=1")[:2]
    assert (page.url, page.is_visible("progress")) == (home, False)


def test_nonsense_finds_nothing(page, found):
    for words in ("zxqvk jjqwp", "purple monkey dishwasher", "best pizza", "今天天气很好"):
        assert found(words) == [], words
        assert "Nothing found" in page.inner_text("#status")
    assert found(" ") == []
    assert page.inner_text("#status") == ""


def test_a_search_loads_no_engine_and_sends_no_word(page, found):
    requests = []
    page.context.on("request", lambda request: requests.append(request.url))
    found("quokka")
    assert MARKUP in page.inner_text("#results h3")
    assert page.locator("#results img, #results script").count() == 0
    assert requests
    assert not any(re.search("quokka|/engine/|worker", url) for url in requests)


def test_a_search_has_an_address_enter_opens_its_first_result_and_back_returns(page, home):
    page.goto(f"{home}fixes/")
    page.keyboard.press("/")
    page.wait_for_selector("#query:focus")
    page.keyboard.type("quokka cache")
    page.keyboard.press("Enter")
    page.wait_for_url(f"{home}symptoms/blob-cache-silent/")
    page.go_back()
    page.wait_for_selector("#results a")
    assert page.url == f"{home}#q=quokka+cache"

    shared = page.context.new_page()
    shared.goto(page.url)
    assert "Quokka" in shared.inner_text("#results h3")
    shared.goto(f"{home}#q=wombat")
    shared.wait_for_selector("#results li:first-child h3:has-text('Wombat')")


def test_pasted_words_are_searched_at_once_and_stay_out_of_the_address(page, home):
    page.context.route("**/worker.js", lambda route: None)  # the engine never arrives
    paste(page, "quokka")
    page.wait_for_selector("#results a")
    page.keyboard.type(" cache")
    page.wait_for_selector("#results:not([aria-busy]) a")
    assert page.is_visible("progress")
    assert page.url == home

"""Reading the site in Chromium. Every page is also watched for errors and outside requests."""

import pytest

from tests.site.browser import DESKTOP, PHONE, search, serious_findings, watched_page


def test_from_where_it_stops_to_a_fix_without_javascript(browser, home, site):
    with watched_page(browser, home, java_script_enabled=False) as page:
        page.goto(home)
        page.get_by_role("link", name="At an epoch's end").click()
        page.click(".card h3 a[href$='/uneven-batches/']")
        page.locator(".card h3 a").first.click()
        fix = site.base.fixes[site.base.causes["uneven-batches"].fixes[0]]
        assert page.url == f"{home}fixes/{fix.id}/"
        assert page.locator("pre").first.inner_text() == fix.command


def test_the_copy_button_copies_the_exact_command(page, home, site):
    page.goto(f"{home}fixes/restart-blob-cache/")
    page.get_by_role("button", name="Copy").first.click()
    page.get_by_role("button", name="Copied").wait_for()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == site.base.fixes["restart-blob-cache"].command


def test_an_index_is_filtered_by_words_family_and_stop(page, home, site):
    def shown():
        links = page.locator("[data-family]:visible > a").all()
        return {link.get_attribute("href").split("/")[-2] for link in links}

    page.goto(f"{home}causes/")
    page.get_by_label("Family").select_option("divergence")
    page.get_by_label("Where it stops").select_option("epoch-end")
    causes = site.base.causes.values()
    expected = {c.id for c in causes if c.family == "divergence" and "epoch-end" in c.stops}
    assert shown() == expected != set()
    assert page.locator("h2:visible").count() == 1
    page.reload()
    assert shown() == expected
    for folder, words, name in (
        ("symptoms", "QUOKKA cache", "blob-cache-silent"),
        ("fixes", "blobcache", "restart-blob-cache"),
    ):
        page.goto(f"{home}{folder}/")
        page.get_by_label("Filter by words").fill(words)
        assert shown() == {name}
        page.get_by_label("Where it stops").select_option("exit")
        assert shown() == set()
        assert page.inner_text("#filter [role=status]").startswith("0 of")


@pytest.mark.parametrize(("viewport", "scheme"), [(DESKTOP, "light"), (PHONE, "dark")])
def test_each_kind_of_page_is_accessible(browser, home, site, viewport, scheme):
    harmless = next(s.id for s in site.base.symptoms.values() if s.role == "harmless")
    check = next(fix.id for fix in site.base.fixes.values() if fix.outcomes)
    addresses = [
        *("stops/exit/", "symptoms/nccl-watchdog-timeout/", f"symptoms/{harmless}/"),
        *("causes/thread-deadlock/", f"fixes/{check}/", "fixes/", "manual/", "manual/site/"),
        *("install/", "causes/", "404.html"),
    ]
    with watched_page(browser, home, viewport=viewport, color_scheme=scheme) as page:
        page.goto(home)
        assert search(page, "nccl timeout")
        assert serious_findings(page) == []
        for address in addresses:
            page.goto(home + address)
            assert serious_findings(page) == [], address

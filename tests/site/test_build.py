"""The files of the built site."""

import lzma
import re
from functools import cache
from html import unescape
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

import triage
from tests.site.private import BASE_URL, MARKUP, SOURCE
from tests.support import ROOT
from triage.knowledge.entries import STOPS

REAL_LINE = r"<code>([^<]*)</code></pre></div>\s*<figcaption[^>]*>A real line"


class Tags(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.found = []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.found.append((tag, dict(attrs)))


@cache
def tags(path):
    return Tags(path.read_text()).found


@pytest.fixture(scope="module")
def pages(site):
    return sorted(site.folder.rglob("index.html"))


def html(site, address):
    return (site.folder / address / "index.html").read_text()


def linked(site, address, folder):
    found = re.findall(rf'href="\.\./\.\./{folder}/([\w-]+)/"', html(site, address))
    return list(dict.fromkeys(found))


def test_the_build_warns_of_nothing(site):
    assert site.stderr == ""


def test_every_entry_and_every_page_of_the_manual_has_a_page(site):
    for folder in ("symptoms", "causes", "fixes"):
        written = {path.parent.name for path in site.folder.glob(f"{folder}/*/index.html")}
        assert written == set(getattr(site.base, folder))
    manual = {path.parent.name for path in site.folder.glob("manual/*/index.html")}
    assert manual == {path.stem for path in (ROOT / "docs").glob("*.md")}


def test_a_file_that_was_there_stays(site):
    assert (site.folder / "CNAME").read_text() == "example.org"


def test_the_wheel_carries_only_the_lab_of_the_corpus(site):
    carried = {path.name for path in (site.installed / "triage" / "bundled").iterdir()}
    assert carried == {"site", "docs", "scenarios", "lab"}


def test_links_are_relative_and_none_is_dead(site, pages):
    @cache
    def anchors(folder, path):
        target = (folder / unquote(path)).resolve()
        target = target / "index.html" if target.is_dir() else target
        if target.is_file() and target.is_relative_to(site.folder):
            found = tags(target) if target.suffix == ".html" else []
            return {"", *(attrs.get("id") for _, attrs in found)}
        return set()

    dead = []
    for page in pages:
        for tag, attrs in tags(page):
            link = urlsplit(attrs.get("href", attrs.get("src", "")))
            if link.scheme:
                assert link.scheme in ("https", "http")
                assert tag == "a" or attrs.get("rel") == "canonical"
            elif any(link) and unquote(link.fragment) not in anchors(page.parent, link.path):
                dead.append(f"{page.parent.name}: {link.geturl()}")
    assert dead == []


def test_every_page_has_a_title_a_description_and_distinct_ids(pages):
    for page in pages:
        assert re.search(r"<title>\S.+</title>", page.read_text())
        assert any(a.get("name") == "description" and a["content"] for _, a in tags(page)), page
        ids = [attrs["id"] for _, attrs in tags(page) if "id" in attrs]
        assert len(ids) == len(set(ids)), page


def test_the_sitemap_lists_every_page(site, pages):
    listed = {url[0].text for url in ElementTree.parse(site.folder / "sitemap.xml").getroot()}
    names = (page.relative_to(site.folder).as_posix() for page in pages)
    assert listed == {f"{BASE_URL}/{name.removesuffix('index.html')}" for name in names}


def test_entry_text_cannot_inject_markup(site, pages):
    for page in pages:
        for tag, attrs in tags(page):
            assert not any(name.startswith("on") for name in attrs), page
            if tag in ("script", "img"):
                assert re.search(r"(?:static|images)/", attrs.get("src", "")), page
    for address in ("symptoms/blob-cache-silent", "causes/blob-cache-down"):
        assert MARKUP in unescape(html(site, address))


def test_a_symptoms_causes_stand_as_a_diagnosis_of_its_message_ranks_them(site):
    compared = 0
    for symptom in list(site.base.symptoms.values())[::5]:
        text = html(site, f"symptoms/{symptom.id}")
        message = re.search(r'(?s)<figure class="example">.*?<(code|blockquote)>(.*?)</\1>', text)
        headed = re.findall(r'<(?:h3|li)><a href="\.\./\.\./causes/([\w-]+)/"', text)
        if symptom.role == "symptom" and message and "the likeliest first" in text:
            own = {c.id for c in site.base.causes.values() if symptom.id in c.symptoms}
            assert own <= set(headed)
            own -= set(re.findall(r"causes/([\w-]+)/", text.partition("speaks against")[2]))
            report = triage.diagnose(text=unescape(message[2]), signatures=site.base)
            ranked = [cause.id for cause in report.causes if cause.id in own]
            shown = re.findall(r"causes/([\w-]+)/", text.partition("the likeliest first")[2])
            assert shown[: len(ranked)] == ranked, symptom.id
            compared += len(ranked) > 1
    assert compared > 10


def test_a_symptom_leads_with_a_whole_message_which_its_title_repeats(site):
    text = html(site, "symptoms/nccl-watchdog-timeout")
    assert re.search("<title>.*: Watchdog caught collective operation timeout", text)
    assert "SeqNum=" in text.partition("<figcaption")[0].partition("<figure")[2]
    assert "not a real log" in text
    assert "Tell them apart" in text


def test_a_line_that_is_called_real_is_in_a_recording(site):
    recorded = "".join(
        path.read_text(errors="replace")
        for path in (ROOT / "corpus/study/lab").glob("*/input/**/*.*")
    )
    shown = [
        unescape(found[1])
        for name in site.base.symptoms
        if (found := re.search(REAL_LINE, html(site, f"symptoms/{name}")))
    ]
    assert len(shown) > 20
    assert [line for line in shown if not all(p in recorded for p in line.split("..."))] == []


def test_the_list_of_symptoms_leaves_none_out(site):
    listed = re.findall(r'href="\.\./symptoms/([\w-]+)/"', html(site, "symptoms"))
    assert sorted(listed) == sorted(site.base.symptoms)


def test_each_stop_leads_to_its_causes(site):
    for stop in STOPS:
        assert f'href="stops/{stop}/"' in html(site, "")
        expected = {cause.id for cause in site.base.causes.values() if stop in cause.stops}
        assert expected <= set(linked(site, f"stops/{stop}", "causes"))


def test_a_cause_links_its_fixes_and_reports(site):
    for cause in site.base.causes.values():
        assert set(cause.fixes) <= set(linked(site, f"causes/{cause.id}", "fixes"))
    for case in site.base.cases.values():
        if case.source.startswith("https://"):
            assert f'href="{case.source}"' in html(site, f"causes/{case.causes[0]}")


def test_a_reproduction_marks_the_line_where_each_rank_waits(site):
    text = html(site, "causes/thread-deadlock")
    assert re.search(r'class="suspect" data-standing="rank 3">\s*with self\.lock:', text)
    assert re.search(r'class="waiting" data-standing="ranks 0-2">.*backward\(\)', text)
    assert "<ins>threading.RLock()</ins>" in text


def test_a_fix_traces_its_counts_to_threads(site):
    fix = max(site.base.fixes, key=lambda name: len(site.base.results(name)))
    results = site.base.results(fix)
    text = html(site, f"fixes/{fix}")
    worked, failed = sum(r.worked for r in results), sum(r.failed for r in results)
    assert f"Worked for {worked}, failed for {failed}" in text
    assert all(f'href="{r.source}"' in text for r in results if r.worked or r.failed)


def test_the_command_for_older_versions_stands_wherever_the_fix_does(site):
    for address in ("fixes/restart-blob-cache", "causes/blob-cache-down"):
        assert re.search(r"(?s)Before PyTorch 2\.2:.*blobcache reload", html(site, address))


def test_look_alikes_show_no_ids(site):
    for name in site.base.causes:
        assert not re.search(r'/causes/[\w-]+/"><code>', html(site, f"causes/{name}")), name


def test_the_labs_own_commands_have_no_copy_button(site):
    for name in site.base.causes:
        section = re.search(r'(?s)id="reproduced".*id="signs"', html(site, f"causes/{name}"))
        for command in re.findall(r'copyable"><pre.*?<code>(.*)', section[0] if section else ""):
            assert command.startswith("python -m triage.lab verify "), name


def test_no_note_on_labelling_is_published(site):
    notes = re.compile(r"(?i)(?:out of|is in|not in) the input|the input is|in the excerpt")
    assert [case.id for case in site.base.cases.values() if notes.search(case.resolution)] == []


def test_the_source_is_linked_and_can_be_installed(site):
    assert f'<a href="{SOURCE}" rel="noreferrer">Source</a>' in html(site, "")
    assert f"@ git+{SOURCE}" in html(site, "install")


def test_every_page_is_also_markdown_without_markup_or_dead_links(site, pages):
    parser = MarkdownIt()
    for path in [site.folder / "llms.txt", *(page.with_name("index.md") for page in pages)]:
        blocks = parser.parse(path.read_text())
        tokens = [*blocks, *(child for block in blocks for child in block.children or ())]
        assert any(token.tag == "h1" for token in tokens), path
        assert not any(token.type.startswith("html") for token in tokens), path
        for href in (token.attrs["href"] for token in tokens if token.type == "link_open"):
            link = urlsplit(href.removeprefix(f"{BASE_URL}/"))
            assert link.scheme or not link.path or (path.parent / link.path).is_file(), (path, href)
    fix = site.base.fixes["restart-blob-cache"]
    assert f"```\n{fix.command}\n```" in (site.folder / f"fixes/{fix.id}/index.md").read_text()
    listed = (site.folder / "llms.txt").read_text()
    assert all(f"({BASE_URL}/causes/{name}/index.md)" in listed for name in site.base.causes)


def test_the_engine_is_under_ten_megabytes_and_names_no_folder_of_this_machine(site):
    parts = list((site.folder / "engine").iterdir())
    assert sum(path.stat().st_size for path in parts) < 10_000_000
    packed = lzma.decompress(next(path for path in parts if path.suffix == ".xz").read_bytes())
    assert b"blob-cache-down" in packed
    assert bytes(site.private.parent) not in packed

"""The pages of the site: where each lives, its template, and what it is about."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from triage.knowledge.entries import STOPS, Cause, Symptom
from triage.site.catalogue import Catalogue
from triage.site.examples import examples_of, headline
from triage.site.manual import read_manual
from triage.site.reproductions import Reproduction, read_reproductions
from triage.site.search_index import Listing


class Page(NamedTuple):
    address: str  # a folder, from the root of the site
    template: str
    context: dict[str, Any]
    listing: Listing | None = None  # if the search is to find it


def site_pages(catalogue: Catalogue, docs: Path, words: dict[str, Any]) -> Iterator[Page]:
    base, addresses = catalogue.base, catalogue.addresses
    reproductions = read_reproductions(base)
    chapters = read_manual(docs, words["manual"])

    yield Page("", "home.html", {"stops": STOPS})
    yield Page("install/", "install.html", {}, Listing("Guide", **words["install"]))
    for stop in STOPS:
        named = words["stops"][stop]
        title = f"Training stops {named['title'].lower()}"
        listing = Listing("Guide", title, named["sign"], asked=named["asked"])
        yield Page(f"stops/{stop}/", "stop.html", {"stop": stop, "stops": STOPS}, listing)
    for folder in ("symptoms", "causes", "fixes", "manual"):
        yield Page(f"{folder}/", f"{folder}.html", {"chapters": chapters})
    for cause in catalogue.causes:
        yield _cause_page(cause, catalogue, reproductions)
    for symptom in base.symptoms.values():
        yield _symptom_page(symptom, words["roles"][symptom.role]["one"], catalogue, reproductions)
    for fix in base.fixes.values():
        kind, text = words["kinds"][fix.kind]["one"], f"{fix.command}\n" * 3 + base.body(fix.id)
        listing = Listing(kind, fix.title, fix.summary, fix.id, text)
        yield Page(addresses[fix.id], "fix.html", {"fix": fix}, listing)
    for chapter in chapters:
        listing = Listing("Manual", chapter.title, chapter.opening, text=chapter.text)
        context = {"chapter": chapter, "chapters": chapters}
        yield Page(chapter.address, "chapter.html", context, listing)


def _symptom_page(
    symptom: Symptom, kind: str, catalogue: Catalogue, reproductions: list[Reproduction]
) -> Page:
    examples = examples_of(symptom, (each.report for each in reproductions))
    message = headline(symptom, examples[0]) if examples else ""
    shown = examples[0].text if examples and symptom.role == "symptom" else ""
    causes = catalogue.ranked_for(symptom, shown)
    context = {"symptom": symptom, "examples": examples, "message": message, "causes": causes}
    text = "\n".join([message, catalogue.base.body(symptom.id), *(each.text for each in examples)])
    likeliest = tuple(catalogue.addresses[cause.id] for cause, _ in causes[:3])
    listing = Listing(kind, symptom.title, symptom.summary, symptom.id, text, leads_to=likeliest)
    return Page(catalogue.addresses[symptom.id], "symptom.html", context, listing)


def _cause_page(cause: Cause, catalogue: Catalogue, reproductions: list[Reproduction]) -> Page:
    own = [each for each in reproductions if cause.id in each.causes]
    own.sort(key=lambda each: (each.causes[0] != cause.id, not each.report.groups))
    signs = catalogue.symptoms_of(cause, ("decisive", "strong", "moderate", "weak"))
    body = catalogue.base.body(cause.id).partition("## Look-alikes")[0]  # those are other causes
    text = "\n".join([body, cause.confirm, *(symptom.title for symptom in signs)])
    names = f"{cause.id} {cause.family}"
    listing = Listing("Cause", cause.title, cause.summary, names, text, prior=cause.prior)
    context = {"cause": cause, "reproductions": own}
    return Page(catalogue.addresses[cause.id], "cause.html", context, listing)

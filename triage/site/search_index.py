"""The index that static/words.js searches: one file, so that no request reveals a query."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from triage.site.markup import plain

# How much a word counts in each part of a page. A word in the title always gets about 60 of 100.
TITLE, SUMMARY, TEXT = 5.0, 1.5, 0.6
HALF_WEIGHT = 3.0
USUAL_WORDS = 150  # a longer text counts for less, word for word
LONGEST_SUMMARY = 220


class Listing(NamedTuple):
    """What a search knows of a page. The texts are Markdown."""

    kind: str
    title: str
    summary: str
    names: str = ""  # counts like the title
    text: str = ""
    asked: str = ""  # a pattern; a short search that matches it lists this page first
    leads_to: tuple[str, ...] = ()  # a symptom's likeliest causes, by address
    prior: str = ""  # a cause's


def search_index(listings: dict[str, Listing], language: dict[str, Any]) -> dict[str, Any]:
    """`listings` are by address. `terms` gives each word's pages as pairs of number and weight."""
    pages = []
    terms: dict[str, list[int]] = defaultdict(list)
    for number, (address, page) in enumerate(listings.items()):
        summary = plain(page.summary)
        if len(summary) > LONGEST_SUMMARY:
            summary = summary[:LONGEST_SUMMARY].rpartition(" ")[0] + "…"
        row = {
            "address": address,
            "kind": page.kind,
            "title": plain(page.title),
            "summary": summary,
        }
        extras = {"asked": page.asked, "leadsTo": page.leads_to, "prior": page.prior}
        pages.append(row | {key: value for key, value in extras.items() if value})
        for term, count in _counts(page).items():
            terms[term] += [number, max(1, round(100 * count / (count + HALF_WEIGHT)))]
    return {"pages": pages, "terms": list(terms.items()), **language}


def _counts(page: Listing) -> dict[str, float]:
    text = list(_words(re.sub(r"https?://\S+", "", page.text)))
    counts: dict[str, float] = defaultdict(float)
    for words, weight in (
        (Counter(set(_words(f"{page.title} {page.names}"))), TITLE),
        (Counter(set(_words(page.summary))), SUMMARY),
        (Counter(text), TEXT * min(1, USUAL_WORDS / (len(text) or 1)) ** 0.7),
    ):
        for word, times in words.items():
            counts[word] += weight * times
    return dict(sorted(counts.items()))


def _words(text: str) -> Iterable[str]:
    """A name such as NCCL_P2P_DISABLE counts whole and in parts. Long numbers are examples."""
    for name in re.findall(r"[a-z\d]\w*", text.lower(), re.ASCII):
        for word in {name, *name.split("_")}:
            if len(word) > 1 and not re.search(r"\d{4}", word):
                yield word

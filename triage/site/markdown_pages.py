"""Each page as Markdown, for coding agents. It is converted from the HTML, so the two agree."""

from __future__ import annotations

import re

from bs4 import BeautifulSoup
from bs4.filter import SoupStrainer
from markdownify import MarkdownConverter

_CONVERTER = MarkdownConverter(heading_style="atx", bullets="-", escape_underscores=False)
_FOLDER_LINK = re.compile(r"^(?!\w+:)([^#]*/)(?=#|$)")


def as_markdown(html: str) -> str:
    """The page's main part, without its controls. Links lead to the other pages' Markdown."""
    main = BeautifulSoup(html, "html.parser", parse_only=SoupStrainer("main"))
    for tag in main.find_all(True):
        if tag.name == "nav" or tag.has_attr("data-html-only"):
            tag.extract()
        elif tag.name == "a":
            tag["href"] = _FOLDER_LINK.sub(r"\1index.md", str(tag["href"]))
        elif tag.name in ("dt", "summary"):
            tag.name = "h4"
        elif tag.name == "dd":
            tag.name = "div"
        elif tag.name in ("del", "ins"):
            sign = "-" if tag.name == "del" else "+"
            tag.string = "".join(f"{sign} {row}\n" for row in tag.get_text().splitlines())
        elif tag.name == "ol" and "cards" in tag.get_attribute_list("class"):
            for card in tag.find_all("li", recursive=False):
                card.name = "div"
    for text in main.find_all(string=re.compile("<")):
        if not text.find_parent(["code", "pre"]):  # or a Markdown viewer would take it for a tag
            text.replace_with(text.replace("<", r"\<"))
    return _CONVERTER.convert_soup(main).strip() + "\n"

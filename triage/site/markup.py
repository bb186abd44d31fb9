"""Markdown to HTML, with links that work from wherever a page lies. Raw HTML stays text."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from triage.render.html import statements

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_COMMENT_BLOCK = re.compile(r"(?ms)^<!--.*?-->[ \t]*$")
_SCHEMES = ("https", "http", "mailto")
_SHELLS = ("sh", "bash", "shell")
_FILES = ("python", "yaml", "toml")


def plain(markdown: str) -> str:
    """The words of a paragraph, for a title, a description or a search result."""
    tokens = _MARKDOWN.parseInline(markdown)[0].children or []
    return "".join(" " if token.type.endswith("break") else token.content for token in tokens)


def _fence(_: object, tokens: list[Token], number: int, *__: object) -> str:
    """Output gets no copy button, nor does a list of commands, whose lines are alternatives."""
    text, language = tokens[number].content, tokens[number].info.strip()
    copyable = language in _FILES or (language in _SHELLS and len(statements(text)) == 1)
    block = Markup('<div class="code{}"><pre tabindex="0"><code>{}</code></pre></div>\n')
    return str(block.format(" copyable" * copyable, text))


_MARKDOWN.add_render_rule("fence", _fence)


class Linker:
    """Knows where everything lies, and collects the files of the manual that pages refer to."""

    def __init__(
        self, addresses: dict[str, str], titles: dict[str, str], docs: Path, repository: str
    ) -> None:
        self.addresses = addresses
        self.titles = titles
        self.files: dict[str, Path] = {}
        self.warnings: dict[str, None] = {}
        self._docs = docs
        self._repository = repository

    def at(self, address: str) -> PageWriter:
        return PageWriter(self, address)

    def resolve(self, target: str, source: str) -> str | None:
        """Where a link written in docs/ leads: a path from the site's root, or a web address."""
        name = posixpath.normpath(posixpath.join("docs", unquote(target)))
        path = self._docs / name.removeprefix("docs/")
        if name.startswith("docs/"):
            if not path.is_file():
                self.warnings[f"{source}: the link to {target} leads nowhere"] = None
                return None
            if path.suffix == ".md" and path.parent == self._docs:
                return quote(f"manual/{path.stem}/")
            address = f"manual/{name.removeprefix('docs/')}"
            self.files[address] = path
            return quote(address)
        if name.startswith("signatures/") and Path(name).stem in self.addresses:
            return self.addresses[Path(name).stem]
        inside = self._repository and not name.startswith(("..", "/"))
        return self._repository + quote(name) if inside else None


class PageWriter:
    """What templates call `page`."""

    def __init__(self, linker: Linker, address: str) -> None:
        self.address = address
        self.root = "../" * address.count("/") or "./"
        self._linker = linker

    def to(self, entry_id: str) -> str:
        return self.root + self._linker.addresses[entry_id]

    def inline(self, markdown: str) -> Markup:
        return self._html(_MARKDOWN.parseInline(markdown))

    def blocks(self, markdown: str) -> Markup:
        tokens = _MARKDOWN.parse(_COMMENT_BLOCK.sub("", markdown))
        taken: Counter[str] = Counter()
        for number, token in enumerate(tokens):
            if token.type == "heading_open":
                slug = _slug(plain(tokens[number + 1].content))
                token.attrs["id"] = f"{slug}-{taken[slug]}" if taken[slug] else slug
                taken[slug] += 1
            elif align := token.attrs.pop("style", None):  # the site's policy forbids inline styles
                token.attrs["class"] = str(align).replace("text-align:", "align-")
        # What may scroll must take focus. Text cannot hold these tags, since it is escaped.
        return Markup(
            str(self._html(tokens))
            .replace("<pre>", '<pre tabindex="0">')
            .replace("<table>", '<div class="scrolls" tabindex="0"><table>')
            .replace("</table>", "</table></div>")
        )

    def _html(self, tokens: list[Token]) -> Markup:
        for token in tokens:
            if token.children:
                token.children = self._linked(token.children)
        return Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))

    def _linked(self, tokens: list[Token]) -> list[Token]:
        result: list[Token] = []
        in_link = False
        for number, token in enumerate(tokens):
            href = None
            if token.type == "link_open":
                target = self._target(str(token.attrs["href"]))
                in_link = target is not None
                token.attrs["href"], token.hidden = target or "", not in_link
            elif token.type == "link_close":
                token.hidden, in_link = not in_link, False
            elif token.type == "image":
                target = self._target(str(token.attrs["src"]))
                if target and target.startswith(self.root):
                    token.attrs["src"] = target
                else:  # showing it would send a request elsewhere
                    href, token = target, Token("text", "", 0, content=token.content or "image")
            elif token.type == "code_inline" and self._is_other_entry(token.content):
                href = self.to(token.content)
                if not self.address.startswith("manual/"):  # which speaks of the ids themselves
                    title = plain(self._linker.titles[token.content])
                    label = number == 0 and any(t.content.startswith(":") for t in tokens[1:2])
                    token = Token("text", "", 0, content=title if label else f"“{title}”")
            if href and not in_link:
                opening = Token("link_open", "a", 1, attrs={"href": href})
                result += [opening, token, Token("link_close", "a", -1)]
            else:
                result.append(token)
        return result

    def _is_other_entry(self, text: str) -> bool:
        return self._linker.addresses.get(text, self.address) != self.address

    def _target(self, href: str) -> str | None:
        try:
            parts = urlsplit(href)
        except ValueError:
            return None
        if parts.scheme or parts.netloc:
            return href if parts.scheme in _SCHEMES else None
        if not parts.path:
            return href
        target = self._linker.resolve(parts.path, self.address)
        if target is None:
            return None
        root = "" if urlsplit(target).scheme else self.root
        return root + target + (f"#{parts.fragment}" if parts.fragment else "")


def _slug(heading: str) -> str:
    """As GitHub makes them, so that the same links work there and here."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")

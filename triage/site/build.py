"""Render every page, add the search index and the engine, and put the result in its folder."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import NamedTuple

import yaml

from triage.errors import TriageError
from triage.knowledge.base import KnowledgeBase
from triage.knowledge.checkout import bundled
from triage.render.html import stylesheet, templates
from triage.site.catalogue import Catalogue
from triage.site.engine import pack_engine
from triage.site.markdown_pages import as_markdown
from triage.site.markup import Linker, plain
from triage.site.pages import site_pages
from triage.site.publish import publish
from triage.site.pyodide import fetch_pyodide, read_pyodide
from triage.site.samples import read_samples
from triage.site.search_index import search_index


class Built(NamedTuple):
    pages: int
    warnings: list[str]


def build_site(
    out: Path,
    base: KnowledgeBase,
    base_url: str = "",
    repository: str = "",
    pyodide: Path | None = None,
) -> Built:
    """`base_url` is where the site will be served, and `repository` where its files are shown.

    `pyodide` is a folder with that npm package. Without it npm is asked, and if that fails too the
    site only searches.
    """
    base_url, repository = _folder_address(base_url), _folder_address(repository)
    warnings = []
    try:
        runtime = read_pyodide(pyodide) if pyodide else fetch_pyodide()
    except TriageError as error:
        if pyodide:
            raise
        runtime = None
        warnings.append(f"{error}. This site will only search; to diagnose, pass --pyodide DIR")
    engine = pack_engine(runtime, base) if runtime else None

    site, docs = Path(bundled("site")), Path(bundled("docs"))
    words = yaml.safe_load((site / "words.yaml").read_text(encoding="utf-8"))
    samples, sample_files = read_samples(words["samples"] if engine else [])
    catalogue = Catalogue(base)
    titles = {name: base.entry(name).title for name in catalogue.addresses}
    linker = Linker(catalogue.addresses, titles, docs, repository)
    pages = list(site_pages(catalogue, docs, words))
    environment = templates()
    environment.filters["plain"] = plain
    environment.globals.update(
        base=base,
        catalogue=catalogue,
        words=words,
        pages=pages,
        base_url=base_url,
        source=re.sub(r"(?:/-)?/(?:blob|tree|src)/.*|/$", "", repository),
        engine=engine and engine.manifest,
        samples=samples,
    )

    texts = {}
    for page in pages:
        template = environment.get_template(page.template)
        html = template.render(page.context, page=linker.at(page.address))
        texts[f"{page.address}index.html"] = html
        texts[f"{page.address}index.md"] = as_markdown(html)
    for name in ("404.html", "llms.txt", *(["sitemap.xml"] if base_url else [])):
        texts[name] = environment.get_template(name).render(style=stylesheet())
    index = search_index({p.address: p.listing for p in pages if p.listing}, words["search"])
    texts["static/search.json"] = json.dumps(index, separators=(",", ":"))

    # Contents only: an installation's files may be read-only.
    assets = {f"static/{path.name}": path for path in (site / "static").iterdir()}
    files = {name: path.read_bytes() for name, path in (assets | linker.files).items()}
    files |= {name: text.encode() for name, text in texts.items()}
    publish(files | sample_files | (engine.files if engine else {}), out)
    return Built(len(pages), [*warnings, *linker.warnings])


def _folder_address(address: str) -> str:
    if address and not address.startswith(("https://", "http://")):
        raise TriageError(f"{address}: an address must start with https:// or http://")
    return address and address.rstrip("/") + "/"

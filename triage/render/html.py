"""The report as one self-contained page. The site shares its templates and its picture of ranks."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from triage.explain.ranks import rank_list
from triage.knowledge.checkout import bundled
from triage.render import wording
from triage.report import Group, Question, Report
from triage.version import __version__

TONES = 6  # the classes tone-0 to tone-5 in style.css
MOST_CELLS = 16_384  # a log can claim any world size


class Band(NamedTuple):
    """Ranks or processes of one colour. Those known only from a log have no group."""

    tone: str
    label: str
    doing: str
    ranks: tuple[int, ...]
    group: Group | None = None


class Picture(NamedTuple):
    bands: list[Band]
    cells: list[tuple[int, Band]]  # by rank


def render_html(report: Report) -> str:
    page = (
        _shared()
        .get_template("report.html")
        .render(report=report, style=stylesheet(), on_site=False)
    )
    # ASCII survives whatever encoding the shell redirects it in.
    return page.encode("ascii", "xmlcharrefreplace").decode("ascii")


def render_for_site(report: Report, answered: Iterable[Question]) -> str:
    """The same report as a part of the site's home page, with links to the entries' pages.

    `answered` are the questions behind `report.answers`, whose buttons stay.
    """
    template = _shared().get_template("report_body.html")
    return template.render(report=report, on_site=True, questions=[*answered, *report.questions])


def stylesheet() -> Markup:
    return Markup(Path(bundled("site"), "static", "style.css").read_text(encoding="utf-8"))


def templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(bundled("site"), "templates")),
        autoescape=True,
        undefined=StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    only_code = MarkdownIt("zero").enable("backticks")
    environment.filters["code_spans"] = lambda text: Markup(only_code.renderInline(text))
    environment.tests["web_address"] = lambda text: text.startswith(("https://", "http://"))
    environment.globals.update(
        wording=wording, picture=picture, statements=statements, version=__version__
    )
    return environment


_shared = cache(templates)  # compiling a template takes longer than a diagnosis


def statements(script: str) -> list[str]:
    """The lines that do something when pasted. Some fixes are only instructions, in comments."""
    rows = re.sub(r"(?:\\|&&|\|)\n", " ", script).splitlines()
    return [row for row in rows if row.strip() and not row.lstrip().startswith("#")]


def picture(report: Report) -> Picture:
    """Give each place where ranks stand a colour, and each rank of the job a cell."""
    calm = sorted((g for g in report.groups if not g.suspect), key=lambda group: -group.count)
    tones = {group: str(number % TONES) for number, group in enumerate(calm)}
    bands = [Band(tones.get(g, "suspect"), g.label, g.doing, g.ranks, g) for g in report.groups]

    drawn = {rank for band in bands for rank in band.ranks}
    world = range(report.world_size or 0)
    others = "reported the timeout" if report.silent_ranks else "gave no stack"
    for tone, doing, ranks in (
        ("suspect", "suspected, with no stack", report.suspect_ranks),
        ("silent", "did not report the timeout", report.silent_ranks),
        ("unseen", others, world if len(world) <= MOST_CELLS else ()),
    ):
        rest = tuple(rank for rank in ranks if rank not in drawn)
        if rest and (drawn or tone != "unseen"):
            bands.append(Band(tone, rank_list(rest), doing, rest))
            drawn.update(rest)

    by_rank = {rank: band for band in reversed(bands) for rank in band.ranks}
    return Picture(bands, [(rank, by_rank[rank]) for rank in sorted(by_rank)])

"""A report in any of its formats. Each renderer is imported when it is first asked for."""

from __future__ import annotations

import json
from typing import Literal

from triage.render.screen import Screen
from triage.render.terminal import render_terminal
from triage.report import Report

Format = Literal["text", "json", "markdown", "html"]


def rendered(report: Report, form: str, verbose: bool, screen: Screen) -> str:
    """`screen` serves the text format. Raises ValueError if `form` is no `Format`."""
    if form == "text":
        return render_terminal(report, screen, verbose)
    if form == "json":
        return json.dumps(report.to_dict(), indent=2) + "\n"
    if form == "markdown":
        from triage.render.markdown import render_markdown

        return render_markdown(report, verbose)
    if form == "html":
        from triage.render.html import render_html

        return render_html(report)
    raise ValueError(f"{form!r} is not one of text, json, markdown and html")


def notebook_cell(report: Report) -> str:
    """The HTML report in a frame, so that its styles do not reach the notebook's own page."""
    from html import escape

    # Without this base, a link within the page would load the notebook into the frame.
    page = rendered(report, "html", False, Screen())
    page = escape(page.replace("<title>", '<base href="about:srcdoc"><title>', 1))
    return (
        f'<iframe title="triage report" srcdoc="{page}" sandbox="allow-popups"'
        ' style="width: 100%; height: 44em; border: 0; resize: vertical"></iframe>'
    )

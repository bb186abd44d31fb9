import html
import re

import pytest

import triage
from tests.support import WATCHDOG, run


@pytest.fixture(scope="module")
def report():
    return triage.diagnose(WATCHDOG)


@pytest.mark.parametrize("form", ["text", "json", "markdown", "html"])
def test_the_library_renders_what_the_command_prints(report, form):
    printed = run(WATCHDOG, "--format", form, env={"COLUMNS": ""}).stdout
    assert triage.render_report(report, form) == printed


def test_an_unknown_format_is_named(report):
    with pytest.raises(ValueError, match="'pdf' is not one of"):
        triage.render_report(report, "pdf")


def test_a_report_prints_as_the_terminal_report(report):
    assert f"{report}\n" == triage.render_report(report)


def test_a_notebook_displays_the_html_report_in_a_frame(report):
    frame = re.fullmatch(r'<iframe [^<>]*srcdoc="([^"]*)"[^<>]*></iframe>', report._repr_html_())
    assert re.sub("<base .*?>", "", html.unescape(frame[1])) == triage.render_report(report, "html")

"""`triage kb new`: from a pasted line to entries that lint and match. The lines are synthetic."""

import pytest

from tests.support import run, seen
from triage import diagnose

LINE = "[rank3]: 2026-03-01 10:00:02,113 ERROR blobcache (v2): no reply from /mnt/b/7 in 30.5 s"
LATER = "[rank0]: 2026-04-09 23:10:44,002 ERROR blobcache (v2): no reply from /data/c in 600 s"


def new(tmp_path, *arguments, **options):
    return run("kb", "new", *arguments, "--signatures", tmp_path / "team", **options)


def test_a_cause_and_its_fix_diagnose_the_next_outage(tmp_path):
    assert new(tmp_path, "cause", "--id", "blobs-down", stdin=LINE + "\n").returncode == 0
    fix = new(tmp_path, "fix", LINE, "--cause", "blobs-down", "--command", "blobctl restart")
    assert fix.returncode == 0
    assert run("kb", "lint", tmp_path / "team").stdout == "0 faults\n"
    cause = diagnose(text=LATER, signatures=tmp_path / "team").causes[0]
    assert (cause.id, cause.fixes[0].command) == ("blobs-down", "blobctl restart")


@pytest.mark.parametrize(
    "line",
    [
        '\x1b[31mlease [a+b]*  lost: it\'s "gone" \\ # {x}\x1b[0m',
        "存储服务 没有响应 30 秒",
        "blobcache gave up " + "and again " * 100,
    ],
)
def test_a_symptom_matches_the_line_that_it_came_from(tmp_path, line):
    assert new(tmp_path, "symptom", line, "--id", "ours", "--cause", "disk-full").returncode == 0
    assert "ours" in seen(diagnose(text=line, signatures=tmp_path / "team"))


def test_a_secret_stays_out_of_the_entry(tmp_path):
    line = "blobcache refused password=hunter2hunter2 again"
    assert run("kb", "new", "symptom", line, env={"TRIAGE_SIGNATURES": tmp_path}).returncode == 0
    assert not any("hunter" in f"{path}{path.read_text()}" for path in tmp_path.rglob("*.md"))
    assert "blobcache-refused-again" in seen(diagnose(text=line, signatures=tmp_path))


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["symptom", LINE, "--cause", "disk-ful"], "did you mean disk-full"),
        (["symptom", "loss 0.5"], "common in healthy logs"),
        (["symptom", "12:00 17"], "no fixed words"),
        (["symptom", "one line\nand another"], "exactly one line"),
        (["cause", LINE, "--id", "disk-full"], "belongs to another entry"),
        (["cause", LINE, "--id", "../x"], "lower-case words"),
        (["fix", LINE], "needs --cause and --command"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(tmp_path, arguments, problem):
    done = new(tmp_path, *arguments)
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert problem in done.stderr


def test_no_entry_is_replaced(tmp_path):
    new(tmp_path, "symptom", LINE)
    assert "exists already" in new(tmp_path, "symptom", LINE).stderr

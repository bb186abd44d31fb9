import pytest

from triage.site.markup import Linker, plain

REPOSITORY = "https://example.org/blob/main/"


@pytest.fixture
def linker(tmp_path):
    (tmp_path / "usage.md").write_text("# Usage")
    (tmp_path / "shot.png").write_bytes(b"")
    return Linker({"a-fix": "fixes/a-fix/"}, {"a-fix": "A <fix>"}, tmp_path, REPOSITORY)


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("`a-fix`", '<a href="../../fixes/a-fix/"><code>a-fix</code></a>'),
        ("`no-fix`", "<code>no-fix</code>"),
        ("[`a-fix`](#top)", '<a href="#top"><code>a-fix</code></a>'),
        ("[x](usage.md#options)", '<a href="../../manual/usage/#options">x</a>'),
        ("[x](../signatures/fixes/a-fix.md)", '<a href="../../fixes/a-fix/">x</a>'),
        ("[x](../README.md)", f'<a href="{REPOSITORY}README.md">x</a>'),
        ("[x](../../outside.txt)", "x"),
        ("[x](//example.org/)", "x"),
        ("![x](shot.png)", '<img src="../../manual/shot.png" alt="x" />'),
        ("![x](https://example.org/a.png)", '<a href="https://example.org/a.png">x</a>'),
        ("<b>x</b>", "&lt;b&gt;x&lt;/b&gt;"),
    ],
)
def test_links(linker, markdown, html):
    assert linker.at("manual/page/").inline(markdown) == html


def test_an_entry_names_another_by_its_title(linker):
    page, link = linker.at("causes/other/"), '<a href="../../fixes/a-fix/">'
    assert page.inline("`a-fix`: like it") == f"{link}A &lt;fix&gt;</a>: like it"
    assert page.inline("`a-fix` is like it") == f"{link}“A &lt;fix&gt;”</a> is like it"


@pytest.mark.parametrize(
    ("language", "text", "copyable"),
    [
        ("sh", "# why\ntriage a.log \\\n  --json", True),
        ("yaml", "a: 1\nb: 2", True),
        ("sh", "triage capture\ntriage run -- python train.py", False),
        ("sh", "# only advice", False),
        ("text", "Rank 5 is waiting.", False),
    ],
)
def test_only_what_can_be_pasted_whole_gets_a_copy_button(linker, language, text, copyable):
    assert ("copyable" in linker.at("").blocks(f"```{language}\n{text}\n```")) == copyable


def test_without_a_repository_a_link_to_its_file_is_plain_text(tmp_path):
    assert Linker({}, {}, tmp_path, "").at("").inline("[x](../README.md)") == "x"


def test_a_link_to_a_missing_page_is_dropped_with_a_warning(linker):
    assert linker.at("manual/page/").inline("[x](gone.md)") == "x"
    assert "gone.md" in next(iter(linker.warnings))


def test_headings_get_the_anchors_that_github_gives_them(linker):
    html = linker.at("").blocks("## The `--json` flag\n\n## Limits\n\n## Limits")
    assert all(f'id="{name}"' in html for name in ("the---json-flag", "limits", "limits-1"))


def test_plain_keeps_the_words():
    assert plain("Set `a<b`,\nand [see](x.md) *this*.") == "Set a<b, and see this."

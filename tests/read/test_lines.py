import re
import textwrap

import pytest

from tests.read.samples import LOG, ROWS, TIMEOUT, document, texts
from triage.read import limits

SAME_ROWS = {
    "crlf": LOG.replace("\n", "\r\n"),
    "cr": LOG.replace("\n", "\r"),
    "syslog's escapes": LOG.replace("\n", "#015\n").replace("INFO", "#033[32mINFO#033[0m"),
    "bom": LOG.encode("utf-8-sig"),
    "powershell": LOG.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": LOG.encode("utf-16-be"),
    "utf-32": LOG.encode("utf-32"),
    "colours": re.sub(r"(\w+)", "\x1b[1;31m\\1\x1b[0m", LOG),
    "colours without their escape": re.sub(r"(INFO|timeout)", r"[32m\1[0m", LOG),
    "a title and a link": "\x1b]0;job\x07" + LOG.replace("main()", "\x1b]8;;x\x1b\\main()"),
    "a hole": LOG.replace("[E Pro", "\0" * 60_000 + "[E Pro"),
    "a hole at the start": "\0" * 600_000 + LOG,
    "no-break spaces": LOG.replace(" ", "\xa0"),
    "no-break spaces in latin-1": LOG.replace(" ", "\xa0").encode("latin-1"),
    "quoted": "".join(f"> {row}\n" for row in ROWS),
    "quoted twice": "".join(f"> > {row}\n" for row in ROWS),
    "trailing spaces": LOG.replace("\n", "   \n"),
}


@pytest.mark.parametrize("form", SAME_ROWS)
def test_however_it_was_saved_a_log_gives_the_same_lines_and_numbers(form):
    lines = document(SAME_ROWS[form]).lines
    assert [(line.number, line.text) for line in lines] == list(enumerate(ROWS, 1))


def test_blank_lines_are_dropped_but_counted():
    lines = document(LOG.replace("\n", "\n\n")).lines
    assert [(line.number, line.text) for line in lines] == list(
        zip(range(1, 20, 2), ROWS, strict=True)
    )


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        ("INFO 开始训练，共 3 轮", "gbk"),
        ("学習を開始します", "cp932"),
        ("Начало обучения", "cp1251"),
        ("INFO données chargées à 12h", "latin-1"),
    ],
)
def test_a_line_in_another_encoding_spoils_neither_itself_nor_the_rest(text, codec):
    data = "INFO 完成\n".encode() + text.encode(codec) + b"\n" + LOG.encode()
    assert texts(data) == ["INFO 完成", text, *ROWS]


@pytest.mark.parametrize("width", [72, 80, 93, 100])
def test_lines_wrapped_by_a_terminal_are_joined(width):
    cut = [row[at : at + width] for row in ROWS for at in range(0, len(row), width)]
    assert texts("\n".join(cut)) == ROWS


@pytest.mark.parametrize("width", [60, 72, 78])
@pytest.mark.parametrize("line_end", ["\n", " \n", "\n\n"])
def test_lines_wrapped_between_words_are_joined(width, line_end):
    wrapped = (textwrap.wrap(row, width, break_on_hyphens=False) for row in ROWS)
    text = "".join(row + line_end for rows in wrapped for row in rows)
    assert {TIMEOUT, ROWS[-1], ROWS[1]} <= set(texts(text))


def test_a_screen_copied_with_its_padding_is_joined():
    cut = [row[at : at + 80].ljust(80) for row in ROWS for at in range(0, len(row), 80)]
    assert texts("\n".join(cut)) == ROWS


def test_a_space_trimmed_from_the_last_column_is_put_back():
    row = "a" * 30 + " " + "b" * 48 + " and then " + "c" * 75 + " ends"
    cut = [row[at : at + 80].rstrip() for at in range(0, len(row), 80)]
    assert texts("\n".join(["start", *cut])) == ["start", row]


@pytest.mark.parametrize(
    "rows",
    [
        [f"step {n} ".ljust(79, "x") + "1" for n in range(5)],
        ["=" * 80, "summary of the run", "=" * 80, "all done"],
        ["Taking the entire process down".rjust(79, "x") + ".", "terminate called"] * 4,
    ],
)
def test_rows_that_merely_share_a_length_are_not_joined(rows):
    assert texts("\n".join(rows)) == rows


@pytest.mark.parametrize("joiner", [" ", "  "])
def test_a_paste_without_line_breaks_is_split_again(joiner):
    lines = document(joiner.join(ROWS)).lines
    assert [line.text.strip() for line in lines] == [row.strip() for row in ROWS]
    assert {line.number for line in lines} == {1}


def test_a_flattened_paste_keeps_its_ranks():
    lines = document(" ".join(f"[rank{n % 2}]: {row}" for n, row in enumerate(ROWS))).lines
    assert [(line.origin.rank, line.text) for line in lines] == [
        (n % 2, row) for n, row in enumerate(ROWS)
    ]


def test_a_time_within_a_message_does_not_split_it():
    row = "2025-03-01 10:00:00,120 - INFO - resuming the run begun at 2025-02-27 08:15:00 on 8 GPUs"
    assert texts(row) == [row]


def test_a_tag_glued_to_another_writers_line_starts_a_line():
    lines = document(f"start\n[rank0]: step 7[rank3]:{TIMEOUT}").lines
    assert [(line.number, line.origin.rank, line.text) for line in lines[1:]] == [
        (2, 0, "step 7"),
        (2, 3, TIMEOUT),
    ]


def test_a_long_line_comes_in_pieces_and_none_cuts_a_message():
    for padding in range(limits.LINE - 1200, limits.LINE + 200, 100):
        pieces = texts("x" * padding + " out of memory " + "y" * 40_000)
        assert max(map(len, pieces)) <= limits.LINE
        assert any(" out of memory " in piece for piece in pieces)


def bar(done, total=50, label="Epoch 0: "):
    return (
        f"{label}{100 * done // total:3d}%|██  | {done}/{total} [00:0{done % 10}<00:30,  1.50it/s]"
    )


def test_only_the_last_redraw_of_a_bar_is_kept():
    assert texts("".join("\r" + bar(n) for n in range(40))) == [bar(39)]


def test_bars_with_other_labels_or_totals_are_other_bars():
    drawn = [bar(1), bar(1, 49), bar(1, label="eval"), bar(2), bar(2, 49)]
    assert texts("\r".join(drawn)) == drawn[2:]


def test_a_bar_that_falls_back_is_kept_beside_the_one_ahead():
    assert texts("\r".join([bar(29), bar(30), bar(11), bar(12)])) == [bar(30), bar(12)]


@pytest.mark.parametrize("drawn", [bar(3), "17it [00:04,  3.90it/s, loss=[1, 2]]"])
def test_a_message_glued_to_a_bar_is_its_own_line(drawn):
    lines = document(f"start\n\r{drawn}{TIMEOUT}\n").lines
    assert [(line.number, line.text) for line in lines[1:]] == [(2, drawn), (2, TIMEOUT)]


def test_redraws_keep_the_prefix_of_their_row():
    (line,) = document(f"[default2]:\r{bar(1)}\r{bar(2)}\n").lines
    assert (line.text, line.origin.local_rank) == (bar(2), 2)


def test_a_counter_redrawn_with_backspaces_keeps_its_last_state():
    drawn = [f"{n}/9 [{'=' * n}>{'.' * (9 - n)}] - ETA: {9 - n}s" for n in range(1, 8)]
    assert texts("Epoch 1/3\n" + ("\b" * 30).join(drawn)) == ["Epoch 1/3", drawn[-1]]


@pytest.mark.parametrize("repeats", [1, 3000], ids=["small", "large"])
def test_carriage_returns_alone_end_lines_though_there_are_bars(repeats):
    log = f"{bar(1)}\n{LOG * repeats}[rank1]: {TIMEOUT}\nthe launcher's last word\n"
    assert document(log.replace("\n", "\r")).lines == document(log).lines


def test_a_character_cut_in_half_does_not_change_its_lines_encoding():
    assert texts("完成 ███".encode()[:-1] + b" done\n") == ["完成 ██\ufffd done"]

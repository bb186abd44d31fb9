"""Undo what a terminal or a clipboard did to text. No function here adds or removes a row."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import NamedTuple

from triage.safe_text import without_escapes

_INVISIBLE = dict.fromkeys("\ufeff\u200b\u200e\u200f\u2060", "")
_SPACES = dict.fromkeys("\xa0\u2007\u202f", " ")
_COMMON_WIDTHS = (60, 72, 80, 100, 120, 132, 160, 200)
_NARROWEST, _WIDEST = 40, 320
_FEW_ROWS = 100
_PROOF_AT_WORDS = 3  # different rows that were cut
_ZEROS = str.maketrans("123456789", "0" * 9)
_SAMPLE = 20_000  # rows
_LINE_START = (
    r"\[(?:rank|default)\d|\[?\d{4}-\d\d-\d\d|\[?[IWEF]\d{3,4} |\s*\d+: |\s*\d+%\||Traceback \("
    r'|\s*File "|\s{2,}\S|(?:INFO|WARNING|ERROR)\b|[A-Z][\w.]*(?:Error|Warning): |[\w.-]+:\d+:\d+ '
    r"|Thread \w+ \(|```|nccl[A-Z]\w+: "
)


def plain(text: str) -> str:
    """Drop colours, NULs and invisible characters. Every way to redraw a line becomes `\\r`."""
    text = text.replace("\0", "")
    if "#01" in text:  # as syslog and SageMaker spell control characters
        text = text.replace("#015", "\r").replace("#011", "\t").replace("#010", "\b")
    if "\x1b" in text:
        text = without_escapes(re.sub(r"\x1b\[(?:\d*[AF]|[01]?G)", "\r", text))
    if "[0m" in text or "[39m" in text:  # the escape was lost or spelt out on the way
        text = re.sub(r"(?:\^\[|\\x1b|\\033|\\u001b|#033|[␛←\ufffd])?\[\d[\d;]{0,30}m", "", text)
    if "\b" in text:
        text = re.sub("\b+", "\r", text)
    if not text.isascii():
        for odd, usual in (_INVISIBLE | _SPACES).items():
            text = text.replace(odd, usual)
    return text


class Wrap(NamedTuple):
    width: int
    at_words: bool = False  # as a mail program or `fold -s` does, where a terminal cuts anywhere


def find_wrap(rows: list[str]) -> Wrap | None:
    """How these rows were cut, if they were.

    Rows can be of the greatest length, or near it, by chance. But then they end as messages do,
    and the rows below them begin as others do.
    """
    width = max(map(len, rows), default=0)
    if not _NARROWEST <= width <= _WIDEST:
        return None
    rows = rows[:_SAMPLE]
    tight = [
        (row, below)
        for row, below in pairwise(rows)
        if _is_tight(row, below, width) and row[-1] not in ".!)]}'\"" and not _is_drawn(row)
    ]
    if not tight:
        return None
    usual = _usual_starts(rows, width)
    cuts = [pair for pair in tight if _is_cut(*pair) and _start(pair[1]) not in usual]
    cut = [(row, below) for row, below in cuts if len(row) == width]
    different = len({_letters(row) for row, _ in cut})
    # A terminal cuts at the last column, or one before it if that held a space.
    ragged = len({_letters(row) for row, _ in cuts if len(row) < width - 1})
    blind = {_letters(row) for row, below in cut if not _splits_long_word(row, below, width)}
    if (
        ragged > len(blind)
        and ragged + different >= _PROOF_AT_WORDS
        and len(cuts) >= len(tight) / 4
    ):
        return Wrap(width, at_words=True)
    cut_twice = any(len(below) == width for _, below in cut)
    usual_width = width in _COMMON_WIDTHS and (len(cut) > 1 or len(rows) < _FEW_ROWS)
    proven = cut_twice or different >= (1 if usual_width else 2)
    full = sum(len(row) == width for row, _ in tight)
    return Wrap(width) if proven and len(cut) >= full / 2 else None


def unwrap(rows: list[str], wrap: Wrap) -> list[str]:
    """Join cut rows. A row that was joined to the one above it is left empty."""
    width = wrap.width
    # A selection or tmux trims the space that happened to fall in the last column.
    trimmed = not any(row.endswith(" ") for row in rows)
    usual = _usual_starts(rows, width) if wrap.at_words else ()
    joined = list(rows)
    for index in reversed(range(len(rows) - 1)):
        row, below = rows[index], rows[index + 1]
        if wrap.at_words:
            if not _is_tight(row, below, width) or not _continues(row, below):
                continue
            if _start(below) in usual or (row[-1] in ".!)]" and not _is_cut(row, below)):
                continue
            whole = row.endswith(" ") or _splits_long_word(row, joined[index + 1], width)
            gap = "" if whole else " "
        elif len(row) == width and _continues(row, below):
            gap = ""
        elif trimmed and len(row) == width - 1 and _is_cut(row, below) and row[-1] not in ".:)]":
            gap = " "
        else:
            continue
        joined[index], joined[index + 1] = row + gap + joined[index + 1], ""
    return joined


def _is_tight(row: str, below: str, width: int) -> bool:
    """Whether the first word below would not have fitted on the row."""
    return bool(row) and len(row) + 1 + len(below.partition(" ")[0]) > width


def _splits_long_word(row: str, below: str, width: int) -> bool:
    word = row.rpartition(" ")[2] + below[:width].partition(" ")[0]
    return len(row) == width and len(word) >= width


def _usual_starts(rows: list[str], width: int) -> set[str]:
    """How the rows begin that surely continue no other."""
    pairs = pairwise(["", *rows])
    return {_start(below) for row, below in pairs if not _is_tight(row, below, width - 1)}


def _is_drawn(row: str) -> bool:
    """Rules, boxes and bars fill the terminal's width on purpose."""
    return (len(set(row[-8:].strip())) == 1 and row[-1] in "=-*#─━") or row.endswith(
        ("|", "│", "+", "╮", "╯", "it/s]", "s/it]")
    )


def _continues(row: str, below: str) -> bool:
    if "%|" in row and not row.endswith("]") and "%|" not in below:
        return below.startswith((" ", "|", "█")) or below.endswith("]")  # half a progress bar
    if _is_drawn(row):
        return set(below) == {row[-1]} and len(below) < len(row)
    alike = _start(row) == _start(below)  # as the rows of one logger are
    return bool(below) and not alike and not re.match(_LINE_START, below)


def _is_cut(row: str, below: str) -> bool:
    sentence = below[:1].isupper() and below[1:2].islower() and not row.rstrip().endswith(",")
    return _continues(row, below) and not sentence


def _start(row: str) -> str:
    return row[:6].translate(_ZEROS)


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text))

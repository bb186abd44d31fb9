import bz2
import gzip
import lzma
import random
import zipfile

import pytest

from tests.read.samples import LOG, ROWS, tar_of, texts, zip_of, zstd
from triage.errors import InputError
from triage.read import limits
from triage.read.inputs import read_inputs

DATA = LOG.encode()
COMPRESSIONS = {
    "gz": gzip.compress,
    "bz2": lambda data: bz2.compress(data, 1),
    "xz": lambda data: lzma.compress(data, preset=0),
    "zst": zstd.compress,
}
ARCHIVES = {
    "tar": tar_of,
    "zip": zip_of,
    "stored.zip": lambda members: zip_of(members, zipfile.ZIP_STORED),
    "tar.gz": lambda members: gzip.compress(tar_of(members)),
    "tar.zst": lambda members: zstd.compress(tar_of(members)),
}
noise = random.Random(0)
LONG = "".join(f"step {n} batch {noise.getrandbits(128):x}\n" for n in range(12_000)).encode()


@pytest.mark.parametrize("kind", COMPRESSIONS)
def test_compression_is_known_by_content_and_may_come_in_several_parts(kind):
    assert texts(COMPRESSIONS[kind](DATA) * 2, "no-suffix") == ROWS * 2


@pytest.mark.parametrize("kind", ARCHIVES)
def test_members_are_named_sorted_and_sifted(kind, tmp_path):
    path = tmp_path / f"run.{kind}"
    members = {
        "rank10.log.gz": gzip.compress(DATA),
        "model.pt": bytes(700_000),
        "./rank2.log": DATA,
        "more.zip": zip_of({"a.log": DATA}),
    }
    path.write_bytes(ARCHIVES[kind](members))
    read = read_inputs([path])
    assert [(each.name, each.lines[0].origin.rank) for each in read.documents] == [
        (f"{path}/more.zip/a.log", None),
        (f"{path}/rank2.log", 2),
        (f"{path}/rank10.log.gz", 10),
    ]
    assert (read.skipped, read.warnings) == ([f"{path}/model.pt (binary file)"], [])
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("kind", [*COMPRESSIONS, *ARCHIVES])
def test_a_truncated_file_gives_what_was_readable_and_says_so(kind):
    whole = COMPRESSIONS[kind](LONG) if kind in COMPRESSIONS else ARCHIVES[kind]({"a.log": LONG})
    read = read_inputs(texts={"cut": whole[: len(whole) * 3 // 4]})
    (only,) = read.documents
    assert only.truncated
    assert len(only.lines) > 4000
    assert LONG.decode().startswith("\n".join(line.text for line in only.lines))
    assert read.warnings[0].startswith("cut")
    assert "truncated" in read.warnings[0]


def test_a_tar_cut_between_members_is_noticed():
    read = read_inputs(
        texts={"cut.tar": tar_of({"a.log": b"x" * 511 + b"\n", "b.log": DATA})[:1024]}
    )
    assert read.warnings == ["cut.tar: the archive is truncated; what came before was read"]


def test_only_the_last_attempt_in_an_archive_is_read():
    members = {f"run/attempt_{n}/0/stderr.log": DATA for n in (10, 9)}
    read = read_inputs(texts={"logs.tar": tar_of(members)})
    assert [each.name for each in read.documents] == ["logs.tar/run/attempt_10/0/stderr.log"]
    assert read.skipped[0].startswith("logs.tar/run/attempt_9 (")


def test_nesting_has_a_limit():
    data = DATA
    for _ in range(limits.NESTING):
        data = gzip.compress(data)
    assert texts(data) == ROWS
    with pytest.raises(InputError, match=r"^deep\.gz: .*nested past the limit"):
        read_inputs(texts={"deep.gz": gzip.compress(data)})


@pytest.mark.parametrize("kind", ["gz", "zst", "zip"])
def test_expansion_has_a_limit(kind, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION", 2 * limits.MB)
    flood = (b"x" * 99 + b"\n") * 100_000
    data = zip_of({"a": flood, "b": flood}) if kind == "zip" else COMPRESSIONS[kind](DATA + flood)
    try:
        (message,) = read_inputs(texts={"bomb": data}).warnings
    except InputError as error:
        message = str(error)
    assert message.startswith("bomb")
    assert "expands past the limit" in message

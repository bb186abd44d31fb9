"""Whatever the bytes, reading ends in lines or in an InputError."""

import bz2
import gzip
import json
import lzma
import os
import random
import zipfile

import pytest

from tests.read.samples import LOG, ROWS, tar_of, zip_of, zstd
from triage.errors import InputError
from triage.read import limits
from triage.read.inputs import read_inputs

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "60"))
DATA = LOG.encode()
NOTEBOOK = {"cells": [{"outputs": [{"text": ROWS, "traceback": ROWS, "data": {}}]}]}
SEEDS = {
    "log": DATA,
    "issue": f"# It hangs\n\nI see:\n```\n{LOG}```\n> why?\n<!-- x -->".encode(),
    "utf-16": LOG.encode("utf-16"),
    "records": "".join(json.dumps({"log": row, "rank": 1}) + "\n" for row in ROWS).encode(),
    "notebook": json.dumps(NOTEBOOK, indent=1).encode(),
    "export": json.dumps(
        [{"time": -n, "log": row} for n, row in enumerate(ROWS)], indent=1
    ).encode(),
    "csv": ("time,message\n" + "".join(f'1,"{row}"\n' for row in ROWS)).encode(),
    "html": f"<html><pre>{LOG}</pre><tr><td>1</td></tr></html>".encode(),
    "gz": gzip.compress(DATA, mtime=0),
    "bz2": bz2.compress(DATA),
    "xz": lzma.compress(DATA),
    "zst": zstd.compress(DATA),
    "tar": tar_of({"a" * 120: DATA, "b": DATA})[:5000],
    "zip": zip_of({"a": DATA, "b": DATA}),
    "lzma zip": zip_of({"a": DATA}, zipfile.ZIP_LZMA),
}
PIECES = [
    *(bytes([byte]) for byte in b'\n\r\0\b\x1b\x1e\xff>#"{[ '),
    *b"```|~~~|<!--|<pre>|[rank1]: |3: |node1: ".split(b"|"),
    *"²: |\\ud800|\x1b[|\u2028|卡住，|rank|- ".encode().split(b"|"),
    b" 5%|# | 1/20 [00:01<00:19, 1it/s]",
    b"9" * 5000,
]


def damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 6)):
        at = rng.choice([0, rng.randrange(len(data) + 1), data.find(b"\n", rng.randrange(999)) + 1])
        action = rng.random()
        if action < 0.4:
            data[at : at + 1] = rng.randbytes(1)
        elif action < 0.85:
            data[at:at] = rng.choice(PIECES)
        else:
            del data[at : at + rng.choice([3, 100, 10_000])]
    return bytes(data)


@pytest.mark.parametrize("thinned", [False, True])
@pytest.mark.parametrize("seed", SEEDS)
def test_damaged_input_never_crashes(seed, thinned, monkeypatch):
    if thinned:
        monkeypatch.setattr(limits, "WHOLE_FILE", 200)
    rng = random.Random(seed)
    for _ in range(ROUNDS):
        name = rng.choice(["file", "file.md"])
        try:
            read = read_inputs(texts={name: damaged(SEEDS[seed], rng)}, literals=["timeout", "p 1"])
        except InputError as error:
            assert str(error).startswith(name)
            continue
        for document in read.documents:
            numbers = [line.number for line in document.lines]
            assert numbers == sorted(numbers)
            for line in document.lines:
                assert line.text.strip()
                assert not set(line.text) & set("\n\r\0\x1b")

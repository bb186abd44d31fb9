"""samples/format-1.tar.gz is a real capture of the scenario accelerate-retry-forever, with its
paths and host name replaced. Every release must open it: never regenerate it."""

import gzip
import io
import json
import random
import tarfile
from pathlib import Path

import pytest

from triage import diagnose
from triage.capture.bundle import Bundle
from triage.capture.saving import save
from triage.capture.system.logs import log_of
from triage.errors import InputError
from triage.read.inputs import read_inputs

SAMPLE = Path(__file__).parent / "samples" / "format-1.tar.gz"


def rewritten(edit):
    """The sample, in reverse order, with `edit(name, text)` applied to each file."""
    buffer = io.BytesIO()
    with tarfile.open(SAMPLE) as source, tarfile.open(fileobj=buffer, mode="w:gz") as target:
        for member in reversed(source.getmembers()):
            data = edit(member.name, source.extractfile(member).read().decode()).encode()
            member.size, member.pax_headers = len(data), {}
            target.addfile(member, io.BytesIO(data))
    return {"job.tar.gz": buffer.getvalue()}


def with_manifest(**fields):
    def edit(name, text):
        return json.dumps(json.loads(text) | fields) if name.endswith("manifest.json") else text

    return rewritten(edit)


def test_format_1_opens():
    report = diagnose(SAMPLE)
    assert (report.suspect_ranks, report.causes[0].id) == ((2,), "dataset-blocked")
    assert (report.world_size, report.warnings) == (3, ())
    assert {dump.origin.host for dump in read_inputs([SAMPLE]).dumps} == {"node01"}


def test_evidence_cites_the_line_of_the_file_in_the_bundle():
    frames = [f for dump in read_inputs([SAMPLE]).dumps for f in dump.threads[0].frames if f.source]
    with tarfile.open(SAMPLE) as archive:
        lines = archive.extractfile("triage-bundle/nodes/node01/stacks.jsonl").readlines()
    assert frames
    assert all(json.loads(lines[f.at.number - 1])["source"] == f.source for f in frames)


def test_a_newer_format_asks_for_an_upgrade():
    with pytest.raises(InputError, match=r"job\.tar\.gz: is a bundle of format 3.*upgrade"):
        diagnose(files=with_manifest(format=3))


def test_a_damaged_manifest_is_named():
    with pytest.raises(InputError, match=r"manifest\.json is missing or damaged"):
        diagnose(files=with_manifest(format=None))


def test_a_silent_node_becomes_a_sentence():
    report = diagnose(files=with_manifest(unreachable=[{"host": "n7", "reason": "no reply"}]))
    assert "Node n7 did not answer: no reply." in report.notes


def test_a_truncated_bundle_gives_what_it_holds():
    whole = gzip.decompress(SAMPLE.read_bytes())
    inputs = read_inputs(texts={"job": whole[: len(whole) // 2]})
    assert inputs.processes
    assert "truncated" in inputs.warnings[0]


@pytest.mark.parametrize("seed", range(15))
def test_values_of_the_wrong_type_still_give_a_report(seed):
    chance = random.Random(seed)
    junk = [None, -1, 2**70, "\ud800", [], {"a": []}, 1.5, True]

    def spoil(line):
        record = json.loads(line)
        return json.dumps(record | {chance.choice(list(record)): chance.choice(junk)})

    def edit(name, text):
        return "\n".join(map(spoil, text.splitlines())) if name.endswith(".jsonl") else text

    assert json.dumps(diagnose(files=rewritten(edit)).to_dict(), ensure_ascii=False).encode()


def test_a_log_keeps_its_bars_and_loses_its_keys():
    key = "-----BEGIN RSA PRIVATE KEY-----\nsynthetic\n-----END RSA PRIVATE KEY-----"
    log = log_of("out", f"half a li\n 1%\r 2%\n{key}\n".encode(), cut=True)
    assert log.text.startswith(" 1%\r 2%\n")
    assert "synthetic" not in log.text


def test_merging_keeps_a_shared_log_once_and_different_logs_apart():
    merged = Bundle()
    for text in (b"same", b"same", b"other"):
        part = Bundle()
        part.add_log(log_of("../out", text, cut=False))
        merged.merge(part)
    assert merged.files == {"logs/_out.log": b"same", "logs/2-_out.log": b"other"}


def test_saving_never_overwrites_and_falls_back_to_the_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    saved = [save(b"a", str(tmp_path), "host"), save(b"b", f"{tmp_path}/no/folder", "host")]
    assert [each.path.read_bytes() for each in saved] == [b"a", b"b"]
    assert "cannot write to" in saved[1].words


def test_nodes_that_name_one_new_folder_keep_a_bundle_each(tmp_path):
    for host in ("left", "right"):
        save(b"", f"{tmp_path}/hang/", host)
    assert len(list((tmp_path / "hang").iterdir())) == 2

import json

import pytest

from tests.read.samples import LOG, ROWS, TIMEOUT, document, texts, write_tree
from triage.read.inputs import read_inputs


@pytest.mark.parametrize(
    "record",
    [
        lambda row: {"log": row + "\n", "stream": "stderr", "time": "2025-03-01T10:00:00.1Z"},
        lambda row: {"level": "info", "message": f"\x1b[31m{row}\x1b[0m"},
        lambda row: {"severity": "ERROR", "jsonPayload": {"msg": row}},
    ],
)
def test_a_record_on_each_line_reads_as_its_message(record):
    lines = document("".join(json.dumps(record(row)) + "\n" for row in ROWS)).lines
    assert [(line.number, line.text) for line in lines] == list(enumerate(ROWS, 1))


def test_a_records_writer_holds_for_every_line_of_its_traceback():
    record = {"msg": "failed", "exc_info": "\n".join(ROWS[4:]), "rank": 6, "hostname": "node1"}
    read = read_inputs(texts={"job.jsonl": json.dumps(record)})
    assert [line.text for line in read.documents[0].lines] == ["failed", *ROWS[4:]]
    assert (read.dumps[0].origin.rank, read.dumps[0].origin.host) == (6, "node1")


def test_json_that_a_job_printed_stays_as_it_is():
    assert texts(LOG + '{"text": "a sample"}') == [*ROWS, '{"text": "a sample"}']


def test_an_exported_list_of_records_is_a_log():
    assert texts(json.dumps([{"textPayload": row} for row in ROWS], indent=2)) == ROWS


def test_a_notebook_gives_its_outputs_at_the_rows_that_hold_them():
    cells = [
        {"cell_type": "markdown", "source": ["It hangs"]},
        {
            "cell_type": "code",
            "outputs": [
                {"output_type": "stream", "text": ["step 1\n", "step"]},
                {"output_type": "stream", "text": [" 2\n", TIMEOUT + "\n"]},
                {"output_type": "display_data", "data": {"image/png": "AAAA"}},
                {"output_type": "error", "traceback": ["\x1b[0;31mKeyboardInterrupt\x1b[0m"]},
            ],
            "source": ["raise RuntimeError('never printed')"],
        },
    ]
    notebook = json.dumps({"cells": cells, "nbformat": 4}, indent=1)
    read = document(notebook, "run.ipynb")
    lines = read.lines
    assert [line.text for line in lines] == ["step 1", "step 2", TIMEOUT, "KeyboardInterrupt"]
    rows = notebook.split("\n")
    assert all(line.text[:4] in rows[read.place(line)[1] - 1] for line in lines)


def test_torchruns_error_file_gives_its_traceback_and_settings_are_skipped(tmp_path):
    failure = {"message": ROWS[-1], "extraInfo": {"py_callstack": "\n".join(ROWS[4:])}}
    files = {"attempt_0/1/error.json": json.dumps({"message": failure}), "config.json": '{"a": 1}'}
    read = read_inputs([write_tree(tmp_path, files)])
    assert (read.dumps[0].error.text, read.dumps[0].origin.local_rank) == (ROWS[-1], 1)
    assert read.skipped == ["config.json (not a log)"]


@pytest.mark.parametrize("prefix", ["[pod/job-1/main] ", "[default2]:", " 3: ", "node-07: "])
def test_records_may_follow_a_launchers_prefix(prefix):
    records = [*({"message": row} for row in ROWS[:4]), {"message": "\n".join(ROWS[4:])}]
    lines = document("".join(f"{prefix}{json.dumps(record)}\n" for record in records)).lines
    plain = document("".join(f"{prefix}{row}\n" for row in ROWS)).lines
    assert [(line.text, line.origin) for line in lines] == [(p.text, p.origin) for p in plain]


@pytest.mark.parametrize("before", [23, 60_000], ids=["small", "large"])
def test_records_may_begin_after_any_amount_of_other_output(before):
    records = "".join(json.dumps({"level": "info", "message": row}) + "\n" for row in ROWS)
    lines = document("Collecting a-package-to-install\n" * before + records).lines
    assert [(line.number, line.text) for line in lines[-10:]] == list(enumerate(ROWS, before + 1))

"""Synthetic exports, in the layouts that log stores and browsers write."""

import csv
import html
import io
import json
from datetime import datetime, timedelta

import pytest
import yaml

from tests.read.samples import LOG, ROWS, TIMEOUT, document, texts, write_tree
from triage import diagnose, render_report
from triage.read.inputs import read_inputs

TIMES = [datetime(2025, 3, 1, 10) + timedelta(seconds=1.5 * n) for n in range(len(ROWS))]
OLDEST_FIRST = list(zip(TIMES, ROWS, strict=True))


def iso(time):
    return time.isoformat() + "Z"


def ms(time):
    return int(time.timestamp() * 1000)


def table(rows, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(rows)
    return buffer.getvalue()


def lines_of(records):
    return "".join(json.dumps(record) + "\n" for record in records)


JSON = {
    "cloudwatch": lambda log: {
        "events": [{"timestamp": ms(t), "message": m, "ingestionTime": 1} for t, m in log],
        "nextForwardToken": "f/1",
    },
    "insights": lambda log: [
        {"@timestamp": str(t), "@log": "1:group", "@message": m} for t, m in log
    ],
    "insights api": lambda log: {
        "results": [
            [{"field": "@timestamp", "value": str(t)}, {"field": "@message", "value": m}]
            for t, m in log
        ]
    },
    "cloud logging": lambda log: {
        "entries": [{"jsonPayload": {"message": m}, "timestamp": iso(t)} for t, m in log]
    },
    "loki": lambda log: {
        "status": "success",
        "data": {
            "result": [
                {"stream": {"job": "a"}, "values": [[f"{ms(t)}000000", m] for t, m in log[n::2]]}
                for n in (0, 1)
            ]
        },
    },
    "grafana": lambda log: [{"line": m, "timestamp": f"{ms(t)}000000"} for t, m in log],
    "elasticsearch": lambda log: {
        "hits": {"hits": [{"_source": {"@timestamp": iso(t), "log": m + "\n"}} for t, m in log]}
    },
    "datadog": lambda log: {
        "data": [{"attributes": {"message": m, "timestamp": iso(t), "tags": []}} for t, m in log]
    },
    "azure": lambda log: {
        "tables": [
            {
                "columns": [{"name": "TimeGenerated"}, {"name": "LogMessage"}],
                "rows": [[iso(t), m] for t, m in log],
            }
        ]
    },
    "opentelemetry": lambda log: {
        "logRecords": [{"timeUnixNano": str(ms(t)), "body": {"stringValue": m}} for t, m in log]
    },
    "kaggle": lambda log: [{"stream_name": "stderr", "time": ms(t), "data": m} for t, m in log],
    "other names": lambda log: [{"ts": ms(t), "level": "info", "what": m} for t, m in log],
    "no times": lambda log: [{"message": m} for _, m in log],
    "one instant": lambda log: [{"message": m, "time": iso(TIMES[0])} for _, m in log],
}
TEXT = {
    "cloudwatch.csv": lambda log: table([("timestamp", "message"), *((ms(t), m) for t, m in log)]),
    "cloud-logging.csv": lambda log: table(
        [
            ("insertId", "jsonPayload.message", "textPayload", "timestamp"),
            *(("x", "", m, iso(t)) for t, m in log),
        ]
    ),
    "kibana.csv": lambda log: table(
        [("@timestamp", "message"), *((f"{t:%b %d, %Y @ %H:%M:%S}", m) for t, m in log)]
    ),
    "spreadsheet.csv": lambda log: (
        "\ufeffsep=;\r\n" + table([("Line", "Time"), *((m, t) for t, m in log)], delimiter=";")
    ),
    "headless.csv": lambda log: table((iso(t), "pod-1", m) for t, m in log),
    "other-names.csv": lambda log: table([("Zeit", "Meldung"), *log]),
    "no-suffix": lambda log: table([("time", "msg"), *log], delimiter="\t"),
    "splunk.json": lambda log: lines_of({"result": {"_raw": m, "_time": iso(t)}} for t, m in log),
    "journal.json": lambda log: lines_of(
        {"__REALTIME_TIMESTAMP": str(ms(t)), "MESSAGE": m} for t, m in log
    ),
    "pages.json": lambda log: lines_of(JSON["cloudwatch"](half) for half in (log[:5], log[5:])),
    "gcloud.txt": lambda log: yaml.safe_dump_all(
        ({"insertId": "x", "textPayload": m, "timestamp": iso(t)} for t, m in log),
        explicit_start=True,
    ),
    "grafana.txt": lambda log: "".join(f"{ms(t)}\t{iso(t)}\t{m}\n" for t, m in log),
    "logcli.txt": lambda log: "".join(f'{t:%FT%T}Z {{job="a"}} {m}\n' for t, m in log),
    "aws-tail.txt": lambda log: "".join(f"{t:%FT%T.%f}+00:00 a/algo-1 {m}\n" for t, m in log),
}
ESCAPED = list(map(html.escape, ROWS))
PAGES = {
    "pre": "<h1>Build 7</h1><pre>\n" + "\n".join(ESCAPED) + "\n</pre><p>Version 2.4</p>",
    "spans": "<pre>" + "".join(f"<b><span>{row}</span></b>\n" for row in ESCAPED) + "</pre>",
    "breaks": "<br>\n".join(row.replace(" ", "&nbsp;") for row in ESCAPED),
    "divs": "<nav>Jobs</nav>\n" + "\n  ".join(f"<div>{row}</div>" for row in ESCAPED),
    "numbered": "".join(
        f"<tr>\n <td>{n}</td>\n <td><div>{row}</div></td>\n</tr>" for n, row in enumerate(ESCAPED)
    ),
}


def only_log(tmp_path, name, text):
    """As found in a folder, where a file must prove to be a log."""
    read = read_inputs([write_tree(tmp_path, {name: text})])
    assert read.warnings == []
    return [line.text for line in read.documents[0].lines]


@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])
@pytest.mark.parametrize("form", [*JSON, *TEXT])
def test_an_export_reads_as_the_clean_log(form, step, tmp_path):
    log = OLDEST_FIRST[::step]
    if form in JSON:
        assert only_log(tmp_path, "logs.json", json.dumps(JSON[form](log), indent=2)) == ROWS
    else:
        assert only_log(tmp_path, form, TEXT[form](log)) == ROWS


@pytest.mark.parametrize("form", PAGES)
def test_a_saved_page_reads_as_the_clean_log(form, tmp_path):
    head = "<!DOCTYPE html><html><head><title>Log</title><script>a = '<p>'</script></head>"
    assert only_log(tmp_path, "log.html", f"{head}<body>{PAGES[form]}</body></html>") == ROWS


@pytest.mark.parametrize("ties", [1, -1])
def test_lines_of_one_instant_keep_their_order_whichever_way_the_store_put_them(ties):
    log = [(TIMES[9], row) for row in ROWS[4:][::ties]] + OLDEST_FIRST[3::-1]
    assert texts(json.dumps(JSON["grafana"](log))) == ROWS


def test_a_message_of_several_lines_stays_the_right_way_up():
    log = [(TIMES[4], "\n".join(ROWS[4:])), *OLDEST_FIRST[3::-1]]
    assert texts(TEXT["cloudwatch.csv"](log), "a.csv") == ROWS
    assert texts(json.dumps(JSON["insights"](log))) == ROWS
    assert texts(TEXT["grafana.txt"](log)) == ROWS


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(JSON["loki"](OLDEST_FIRST[::-1]), indent=1),
        TEXT["cloudwatch.csv"](OLDEST_FIRST[::-1]),
        f"<html>\n<body>{PAGES['pre']}",
    ],
    ids=["json", "csv", "html"],
)
def test_evidence_points_at_the_row_of_the_file(text):
    (evidence,) = diagnose(files={"export": text}).signature("nccl-watchdog-timeout").evidence
    assert TIMEOUT in text.split("\n")[evidence.line - 1]


@pytest.mark.parametrize("frame", ["$ aws logs get-log-events\n{}\n$ ", "```json\n{}\n```\n"])
def test_json_may_be_copied_with_its_command_or_fence(frame):
    assert texts(frame.format(json.dumps(JSON["cloudwatch"](OLDEST_FIRST), indent=1))) == ROWS


def test_a_table_without_messages_says_so():
    (warning,) = read_inputs(texts={"a.csv": "timestamp,level\n1,2\n3,4\n"}).warnings
    assert warning.startswith("a.csv: has no field that holds messages")


def test_an_empty_message_is_a_blank_line():
    assert texts(json.dumps(JSON["insights"]([(TIMES[0], ""), *OLDEST_FIRST]))) == ROWS


def test_each_stream_is_a_host():
    events = [{"logStreamName": f"job/algo-{n}", "message": "start"} for n in (1, 2)]
    lines = document(json.dumps({"events": events})).lines
    assert [(line.origin.host, line.text) for line in lines] == [
        ("algo-1", "start"),
        ("algo-2", "start"),
    ]


def test_a_cut_export_gives_its_whole_records_and_says_so():
    text = json.dumps(JSON["cloudwatch"](OLDEST_FIRST), indent=2)
    read = read_inputs(texts={"cut.json": text[: text.index("being reduced")]})
    assert [line.text for line in read.documents[0].lines] == ROWS[:-1]
    assert "cut.json: the JSON is cut short" in read.warnings[0]


def test_data_and_pages_beside_a_log_are_not_logs(tmp_path):
    files = {
        "train.log": LOG,
        "report.html": render_report(diagnose(text=LOG), "html"),
        "report.json": render_report(diagnose(text=LOG), "json"),
        "metrics.csv": "step,loss,time\n1,0.5,1740823200\n2,0.4,1740823201\n",
        "spam.csv": "label,message\n1,CUDA out of memory again today\n0,see you at five\n",
        "chats.json": json.dumps([{"turns": [{"role": "user", "content": "it hangs"}] * 3}] * 3),
        "help.html": "<html><p>On a timeout, look for this:</p><pre>NCCL error</pre><p>Thanks.</p>",
    }
    read = read_inputs([write_tree(tmp_path, files)])
    assert [each.name for each in read.documents] == ["train.log"]


@pytest.mark.parametrize(
    "opening",
    [
        json.dumps({"lr": 0.1, "log": "out"}, indent=1),
        "\n".join(f"-rw-r--r-- 1 a b 9 2025-02-0{day} 10:00:00 ckpt" for day in range(9, 4, -1)),
        "epoch,time,loss",
    ],
    ids=["settings", "a listing by date", "a table's header"],
)
def test_a_log_that_only_opens_like_an_export_is_read_as_it_is(opening):
    assert texts(f"{opening}\n{LOG}") == [*opening.split("\n"), *ROWS]

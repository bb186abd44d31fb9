"""What `gcloud logging read` prints by default: a YAML document for each record."""

from __future__ import annotations

import re
from contextlib import suppress

import yaml

from triage.read.exports import Export, records
from triage.read.exports.order import oldest_first


class _Loader(yaml.BaseLoader):
    """Keeps every value a string, and takes no alias, with which a small file could be vast."""

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        if self.check_event(yaml.AliasEvent):
            raise yaml.YAMLError
        return super().compose_node(parent, index)


def read(text: str) -> Export | None:
    found = []
    row = 1
    for document in re.split(r"(?m)^(?=---$)", text):
        with suppress(yaml.YAMLError):
            value = yaml.load(document, _Loader)
            record = records.flattened(value) if isinstance(value, dict) else {}
            if field := records.message_field(record):
                found.append(
                    (row + document[: document.find("Payload:")].count("\n"), record, field)
                )
        row += document.count("\n")
    return Export(oldest_first(records.entries(found))) if found else None

"""Read a symptom's examples as the inputs that they stand for."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

from triage.read import bundle
from triage.read.inputs import read_inputs
from triage.read.model import Inputs

NODE_FILES = (bundle.PROCESSES, bundle.STACKS, bundle.MEASUREMENTS)
NODE = "nodes/example"


def example_inputs(example: str | dict[str, str], cases: Path, literals: Sequence[str]) -> Inputs:
    """An example is one text, texts by file name, a case's folder, or one node's bundle files."""
    files = example if isinstance(example, dict) else {"example": example}
    if "case" in files:
        return read_inputs([cases / files["case"] / "input"], literals=literals)
    if not files.keys() <= set(NODE_FILES):
        return read_inputs(texts=files, literals=literals)
    manifest = {"format": bundle.FORMAT, "nodes": [{"host": "example", "folder": NODE}]}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, bundle.MANIFEST).write_text(json.dumps(manifest), encoding="utf-8")
        Path(folder, NODE).mkdir(parents=True)
        for name in NODE_FILES:
            Path(folder, NODE, name).write_text(files.get(name, "") + "\n", encoding="utf-8")
        return read_inputs([folder], literals=literals)

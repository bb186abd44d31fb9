"""The jobs that the home page offers to diagnose with one click."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from triage.knowledge.checkout import bundled


def read_samples(wanted: list[dict[str, str]]) -> tuple[list[dict[str, Any]], dict[str, bytes]]:
    """From the rows of words.yaml: each with its files' paths added, and the files by address."""
    samples = []
    files: dict[str, bytes] = {}
    for row in wanted:
        paths, address = [], f"samples/{row.get('recording')}/"
        if "recording" in row:
            folder = Path(bundled("corpus/study/lab"), row["recording"], "input")
            paths = sorted(
                p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file()
            )
            files |= {address + path: (folder / path).read_bytes() for path in paths}
        samples.append({"text": "", "address": address, "paths": paths} | row)
    return samples, files

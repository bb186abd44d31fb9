"""The facts and the vocabulary's names, against the manual and the entries."""

import re
from typing import get_args

import pytest

from tests.support import ROOT, STUDY
from triage.api import load_knowledge
from triage.job.build import build_job
from triage.job.log import Meaning
from triage.knowledge.facts import Fact
from triage.knowledge.vocabulary import FrameTag, OperationKind, Trait
from triage.read.inputs import read_inputs

BASE = load_knowledge()
MANUAL = (ROOT / "docs" / "entries.md").read_text()
TYPES = {None: "", str: "text", int: "number"}


def test_the_manuals_table_is_the_declaration():
    section = MANUAL.partition("\n### Facts\n")[2].partition("\n## ")[0]
    rows = re.findall(r"(?m)^\| `.*", section)
    assert rows == [f"| `{fact}` | {TYPES[fact.value_type]} | {fact.meaning} |" for fact in Fact]


def test_the_vocabulary_defines_every_name_that_the_analysis_asks_for():
    vocabulary = BASE.vocabulary
    assert {*get_args(Meaning), *get_args(OperationKind)} <= vocabulary.lines.keys()
    assert set(get_args(FrameTag)) <= {rule.means for rule in vocabulary.frames}
    used = {trait for activity in vocabulary.activities.values() for trait in activity.traits}
    assert used == set(get_args(Trait))


def test_the_manual_defines_every_trait():
    assert [trait for trait in get_args(Trait) if f"`{trait}`" not in MANUAL] == []


@pytest.mark.parametrize("folder", sorted(STUDY.glob("nccl/g[02]*")), ids=lambda path: path.name)
def test_values_have_their_declared_types(folder):
    job = build_job(read_inputs([folder / "input"]), BASE)
    for fact in Fact:
        for value in filter(None, (finding.value for finding in job.facts.named(fact))):
            assert fact.value_type is not None, fact
            assert str(fact.value_type(value)) == value

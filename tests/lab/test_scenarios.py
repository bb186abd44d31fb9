"""The committed scenarios, and their recordings."""

import importlib.util
import json
import re
from pathlib import Path

import pytest

from triage.lab import load_scenario, load_scenarios, on_nccl, prepare
from triage.lab.recorder import Timeouts, labels, verify

CORPUS = Path(__file__).parents[2] / "corpus"
SCENARIOS = load_scenarios(CORPUS / "scenarios")
ABSOLUTE_SOURCE_PATH = re.compile(rb"(?<![\w./>-])/[\w./+-]+\.py\b")

each_scenario = pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.name)


@each_scenario
def test_the_scripts_compile_with_the_fix_applied(scenario, tmp_path):
    launch = prepare(scenario, tmp_path, fixed=scenario.fix is not None)
    scripts = list(launch.cwd.glob("*.py"))
    assert scripts
    for script in scripts:
        compile(script.read_text(), script.name, "exec")


@pytest.mark.parametrize("scenario", [s for s in SCENARIOS if s.nccl_edits], ids=lambda s: s.name)
def test_the_nccl_variant_compiles_with_the_fix_applied(scenario, tmp_path):
    launch = prepare(on_nccl(scenario), tmp_path, fixed=scenario.fix is not None)
    source = "".join(script.read_text() for script in launch.cwd.glob("*.py"))
    assert '"nccl"' in source
    assert '"gloo"' not in source
    compile(source, scenario.name, "exec")


@each_scenario
def test_the_recording_is_labelled_as_its_scenario_says(scenario):
    case = json.loads((CORPUS / "study/lab" / scenario.name / "case.json").read_text())
    assert labels(scenario).items() <= case.items()


@each_scenario
def test_the_recording_holds_only_stand_in_paths(scenario):
    files = [p for p in (CORPUS / "study/lab" / scenario.name / "input").rglob("*") if p.is_file()]
    assert files
    for file in files:
        for path in ABSOLUTE_SOURCE_PATH.findall(file.read_bytes()):
            assert path.startswith((b"/home/user/", b"/opt/venv/", b"/usr/")), file


@pytest.mark.lab
@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="needs the lab extra")
@pytest.mark.usefixtures("namespaces")
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("filtered-shards", {"stacks/rank0.txt": b"backward (", "stacks/rank2.txt": b"barrier ("}),
        ("unknown-label", {"train.log": b"[rank2]: KeyError: 'B-MISC'"}),
        ("healthy-traces", {"nccl_trace_rank_1": b"/home/user/project/kmeans.py"}),
    ],
)
def test_a_scenario_reproduces_live(name, expected):
    files = verify(load_scenario(name, CORPUS / "scenarios"), Timeouts())
    for file, text in expected.items():
        assert text in files[file]

"""The Action's own steps, and the workflows."""

import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.bot.issues import PORT, VAGUE
from tests.bot.openapi import ROOT, cached
from tests.bot.standin import TOKEN

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
SET_UP_PYTHON, INSTALL, ANSWER = ACTION["runs"]["steps"]
WORKFLOW = ROOT / "docs/examples/triage.yml"


def run_step(step, folder, variables, inputs=None):
    """As the runner does: expressions are filled in, then bash runs the script."""
    context = {"github.action_path": str(ROOT), "github.token": TOKEN}
    context["steps.python.outputs.python-path"] = sys.executable

    def expand(text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: context[found[1]], text)

    for name, declared in ACTION["inputs"].items():
        context[f"inputs.{name}"] = (inputs or {}).get(name, expand(declared["default"]))
    environment = {
        "PATH": os.defpath,
        "HOME": str(folder),
        **{name: value for name, value in variables.items() if name != "GITHUB_TOKEN"},
        **{name: expand(value) for name, value in step["env"].items()},
    }
    command = [step["shell"], "--noprofile", "--norc", "-eo", "pipefail", "-c", expand(step["run"])]
    return subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runner temp")
    offline = {
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": cached("wheels").as_uri(),
    }
    result = run_step(INSTALL, folder, {"RUNNER_TEMP": str(folder), **offline})
    assert result.returncode == 0, result.stderr
    return {"RUNNER_TEMP": str(folder)}


def test_the_action_installs_itself_and_comments(installed, github, tmp_path):
    result = run_step(ANSWER, tmp_path, installed | github.open(*PORT))
    assert result.returncode == 0, result.stderr
    assert "finding: port-in-use" in github.reply


def test_inputs_arrive_and_no_text_reaches_the_shell(installed, github, tmp_path):
    shell = '"; touch made; $(touch made) `touch made`'
    event = installed | github.open(f"{PORT[0]} {shell}", f"{shell}\n\n{PORT[1]}")
    result = run_step(ANSWER, tmp_path, event, {"label": shell, "site": "https://docs.example"})
    assert result.returncode == 0, result.stderr
    assert (github.labels, (tmp_path / "made").exists()) == ([shell], False)
    assert "https://docs.example/causes/port-in-use/" in github.reply


@pytest.mark.parametrize(
    ("inputs", "code", "output"),
    [
        ({"dry-run": "true"}, 0, "What would decide"),
        ({"dry-run": "yes"}, 2, "dry-run must be true or false"),
        ({"min-verdict": "diagnosed"}, 0, "the verdict is uncertain"),
        ({"signatures": "\nno such folder\n"}, 2, "no such folder"),
    ],
)
def test_inputs_that_keep_it_from_writing(installed, github, tmp_path, inputs, code, output):
    result = run_step(ANSWER, tmp_path, installed | github.open(*VAGUE), inputs)
    assert (result.returncode, github.writes) == (code, [])
    assert output in result.stdout + result.stderr


def test_the_callers_python_stays_on_its_path():
    assert SET_UP_PYTHON["with"]["update-environment"] is False
    assert "GITHUB_PATH" not in INSTALL["run"] + ANSWER["run"]


def test_no_expression_stands_in_a_script():
    assert "${{" not in INSTALL["run"] + ANSWER["run"]


def test_the_workflow_may_only_write_to_issues():
    assert yaml.safe_load(WORKFLOW.read_text())["permissions"] == {"issues": "write"}


def test_the_manual_lists_every_input():
    listed = re.findall(r"(?m)^\| `([\w-]+)` \|", (ROOT / "docs/bot.md").read_text())
    assert listed == list(ACTION["inputs"])


def actionlint(folder, *workflows):
    command = [cached("actionlint"), *workflows]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_actionlint_accepts_every_workflow():
    actionlint(ROOT, *ROOT.glob("docs/examples/*.yml"), *ROOT.glob(".github/workflows/*.y*ml"))


def test_actionlint_accepts_the_action_as_the_workflow_uses_it(tmp_path):
    """It reads an action's metadata only where a workflow uses that action by its path."""
    (tmp_path / ".git").mkdir()
    (tmp_path / ".github/workflows").mkdir(parents=True)
    shutil.copy(ROOT / "action.yml", tmp_path)
    local = WORKFLOW.read_text().replace("OWNER/REPO@main", "./\n        with: {label: hang}")
    (tmp_path / ".github/workflows/triage.yml").write_text(local)
    actionlint(tmp_path)

import ast
import shlex

import pytest

from tests.support import WATCHDOG, recording, run
from triage import diagnose
from triage.render.screen import Screen, cells
from triage.render.terminal import render_terminal


@pytest.mark.parametrize("width", [50, 64, 80, 132])
@pytest.mark.parametrize("folder", [WATCHDOG, recording("rec-09")], ids=["log", "stacks"])
def test_only_a_link_or_a_commands_unbreakable_word_passes_the_edge(folder, width):
    lines = render_terminal(diagnose(folder), Screen(width)).splitlines()
    too_long = [line.rstrip("\\") for line in lines if cells(line) > width]
    assert [line for line in too_long if len(shlex.split(line)) > 1] == []


def test_a_wide_terminal_shows_the_evidence_whole():
    ending = "ran for 1800337 milliseconds before timing out."
    assert ending in run(WATCHDOG, env={"COLUMNS": "220"}).stdout
    assert ending not in run(WATCHDOG, env={"COLUMNS": ""}).stdout


def test_wide_characters_count_twice():
    screen = Screen(50)
    screen.wrap("训练卡住" * 20, "Seen  ")
    lines = screen.text().splitlines()
    assert max(map(cells, lines)) == 50
    assert "".join(line[6:] for line in lines) == "训练卡住" * 20


def test_a_command_that_was_broken_to_fit_means_the_same():
    shell = "docker run --shm-size 8g -e 'GREETING=a # b' --ulimit memlock=-1 trainer:latest"
    python = "if ready:\n    loader = DataLoader(data, name='a  b', num_workers=0)  # for one run"
    shown = []
    for command in (shell, python):
        screen = Screen(50)
        screen.code(command, 0)
        shown.append(screen.text())
        assert max(map(len, screen.text().splitlines())) <= 50
    assert shlex.split(shown[0].replace("\\\n", "")) == shlex.split(shell)
    assert ast.dump(ast.parse(shown[1])) == ast.dump(ast.parse(python))

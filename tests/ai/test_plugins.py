"""Plug-in policies under `remnant sim`."""

import json
import re
import sys
from pathlib import Path

import pytest

from tui.cli.main import main

BROKEN_POLICIES_SOURCE = """
from engine.systems.common_actions import EndTurnAction, GiveOrderAction

class Raises:
    def __init__(self, tactics, rng): pass
    def choose(self, fight, question): return 1 / 0

class Illegal(Raises):
    def choose(self, fight, question): return EndTurnAction(99)

class Endless(Raises):
    def __init__(self, tactics, rng): self.tactics = tactics
    def choose(self, fight, question):
        actor = question.actors[0]
        is_turn = question.kind == "turn"
        return GiveOrderAction(actor, (actor,), None) if is_turn else self.tactics.plain(fight, question)

class Silent(Raises):
    def choose(self, fight, question): pass
"""


@pytest.fixture(autouse=True)
def install_plugin_modules(tmp_path, monkeypatch):
    documentation = (Path(__file__).parents[2] / "docs/policies.md").read_text()
    example = re.search(r"```python\n(.*?)```", documentation, re.DOTALL)[1]
    assert len(example.splitlines()) < 30
    (tmp_path / "coward.py").write_text(example)
    (tmp_path / "broken.py").write_text(BROKEN_POLICIES_SOURCE)
    dist_info = tmp_path / "coward-1.dist-info"
    dist_info.mkdir()
    (dist_info / "METADATA").write_text("Name: coward\nVersion: 1\n")
    (dist_info / "entry_points.txt").write_text("[remnant.policies]\ncoward = coward:Coward\n")
    monkeypatch.syspath_prepend(tmp_path)
    yield
    for name in ("coward", "broken"):
        sys.modules.pop(name, None)


def run_simulation(policy, rules="d6"):
    flags = f"--team-ai {policy} --rules {rules} --fights 3 --jobs 1 --seed 1 --difficulty hard --json"
    return main(["sim", *flags.split()])


@pytest.mark.parametrize("rules", ["d6", "roc"])
def test_documented_policy_gives_same_result_by_import_path_as_by_entry_point(rules, capsys):
    reports = []
    for name in ("coward:Coward", "coward", "tactician"):
        assert run_simulation(name, rules) == 0
        reports.append(json.loads(capsys.readouterr().out)["usage"])
    assert reports[0] == reports[1] != reports[2]


def test_listing_names_a_plugin_without_importing_it(capsys):
    main(["list", "policies", "--json"])
    assert "coward" in [row["id"] for row in json.loads(capsys.readouterr().out)]
    assert "coward" not in sys.modules


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("broken:Raises", "'broken:Raises' raised ZeroDivisionError"),
        ("broken:Illegal", "'broken:Illegal' answered illegally"),
        ("broken:Endless", "never ends its turn"),
        ("broken:Silent", "it returned None"),
        ("broken:Missing", "cannot load the policy 'broken:Missing'"),
    ],
)
def test_failing_policy_stops_simulation_with_named_error(name, message, capsys):
    assert run_simulation(name) == 1
    assert message in capsys.readouterr().err


@pytest.fixture
def policy_directory(tmp_path, monkeypatch):
    """A directory that is not on `sys.path`, with the documented policy in `ai.py`."""
    directory = tmp_path / "elsewhere"
    directory.mkdir()
    source = (tmp_path / "coward.py").read_text()
    (directory / "ai.py").write_text(source, encoding="utf-8-sig", newline="\r\n")
    monkeypatch.chdir(directory)
    return directory


def test_policy_file_may_have_the_name_of_a_game_package(policy_directory, capsys):
    reports = []
    for name in ("ai.py:Coward --jobs 2", "coward:Coward"):
        assert main(["sim", "--fights=2", "--jobs=1", "--seed=1", "--json", "--team-ai", *name.split()]) == 0
        reports.append(json.loads(capsys.readouterr().out)["usage"])
    assert reports[0] == reports[1]


def test_exception_in_a_policy_names_file_line_and_seed(tmp_path, capsys):
    assert run_simulation(f"{tmp_path / 'broken.py'}:Raises") == 1
    expected = (
        f"raised ZeroDivisionError at {tmp_path / 'broken.py'}, line 6: division by zero (seed 1, round 1)"
    )
    assert capsys.readouterr().err.endswith(f"{expected}\n")


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("ai.py:Cowrad", "", "has no class 'Cowrad'; it has Coward"),
        ("ai:Coward", "", "give your own file as PATH.py:Class"),
        ("ai.py", "", "write it like ai.py:Class"),
        ("absent.py:Mine", "", "there is no Python file"),
        ("mine.py:Mine", "\nclass Mine(:\n", "mine.py, line 2: "),
        ("mine.py:Mine", "import sys\n\nsys.exit(3)\n", "mine.py, line 3: 3"),
    ],
)
def test_policy_that_cannot_load_is_explained(policy_directory, name, source, message, capsys):
    (policy_directory / "mine.py").write_text(source)
    assert run_simulation(name) in (1, 2)
    assert message in capsys.readouterr().err

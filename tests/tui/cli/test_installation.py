"""`--version`, shell completion, and modules that hide the game's packages."""

import os
import shutil
import subprocess
import sys
import tomllib
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from pathlib import Path

import pytest
import shtab

from tui.cli import installation_info
from tui.cli.parser import COMPLETION_SHELLS, LADDER_ROLES
from tui.lab.experiments import POLICY_KEYS_BY_ROLE

PROJECT = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text("utf-8"))["project"]


@pytest.mark.parametrize(("suffix", "expected"), [(".py", "pure"), (EXTENSION_SUFFIXES[0], "compiled")])
def test_version_names_the_kind_of_module_that_would_be_imported(monkeypatch, suffix, expected):
    monkeypatch.setattr(
        installation_info, "find_spec", lambda name: ModuleSpec(name, None, origin=f"flow{suffix}")
    )
    assert installation_info.format_version() == f"{PROJECT['version']} {expected}"


def test_version_flag_prints_one_line(remnant):
    result = remnant("--version")
    assert (result.code, result.out) == (0, f"{installation_info.format_version()}\n")


def test_distribution_name_is_a_script():
    assert PROJECT["scripts"][PROJECT["name"]] == PROJECT["scripts"]["remnant"]


def test_parser_choices_match_their_sources():
    assert set(COMPLETION_SHELLS) <= set(shtab.SUPPORTED_SHELLS)
    assert tuple(POLICY_KEYS_BY_ROLE) == LADDER_ROLES


@pytest.mark.parametrize("shell", COMPLETION_SHELLS)
def test_completion_script_has_the_commands_and_flags(remnant, shell):
    script = remnant(f"--print-completion {shell}").out
    assert "ladder" in script
    assert "max-rounds" in script


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize(
    ("words", "expected"), [("tu", "tune"), ("sim --rules r", "roc"), ("sim --pack mi", "mine.toml")]
)
def test_bash_completes_commands_choices_and_paths(remnant, words, expected):
    Path("mine.toml").touch()
    Path("script").write_text(remnant("--print-completion bash").out)
    variables = f"COMP_WORDS=(remnant {words}); COMP_CWORD={len(words.split())}"
    line = f"source ./script; {variables}; _shtab_remnant; echo $COMPREPLY"
    assert subprocess.run(["bash", "-c", line], capture_output=True, text=True).stdout.strip() == expected


def test_module_that_hides_a_package_is_named(tmp_path):
    (tmp_path / "ai.py").write_text("class Mine: pass\n")
    script = "import sys; from tui.cli.main import main; sys.exit(main())"
    result = subprocess.run(
        [sys.executable, "-P", "-c", script, "sim", "--team-ai", "ai:Mine"],
        env=os.environ | {"PYTHONPATH": str(tmp_path), "REMNANT_HOME": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    assert result.stderr.startswith(f"remnant: {tmp_path / 'ai.py'} hides the game's own package 'ai'")

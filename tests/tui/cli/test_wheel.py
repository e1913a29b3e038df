"""Runs the walk-throughs in docs/lab.md against the built wheel, outside the checkout."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
PACKAGE_NAMES = ("ai", "content", "engine", "saves", "tui")
SAMPLE_FLAGS = {"sim": " --fights 4 --jobs 1", "tune": " --fights 8 --jobs 1"}
# `brawler` halves the cost of `tune`. Under roc, `tune` then misses the target and writes no patch.
TUNE_POLICY_FLAGS = {"d6": " --team-ai brawler --foe-ai brawler", "roc": ""}


def list_code_blocks(heading):
    """Return the language and text of each code block in the section `heading` of docs/lab.md."""
    section = (ROOT / "docs" / "lab.md").read_text("utf-8").split(f"## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"```(\w+)\n(.*?)\n```", section, re.S)


@pytest.fixture(scope="module")
def site_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", directory], cwd=ROOT, check=True
    )
    install_arguments = ["install", "--quiet", "--no-deps", "--no-index", "--target", directory / "site"]
    subprocess.run([sys.executable, "-m", "pip", *install_arguments, *directory.glob("*.whl")], check=True)
    return directory / "site"


@pytest.fixture
def run_command(site_directory, tmp_path):
    environment_overrides = {"PYTHONPATH": str(site_directory), "REMNANT_HOME": str(tmp_path / "home")}
    env = (
        os.environ
        | environment_overrides
        | {"PATH": f"{site_directory / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    )

    def run_command(line, stdin_text="", exit_codes=(0,)):
        result = subprocess.run(
            line, shell=True, cwd=tmp_path, env=env, input=stdin_text, capture_output=True, text=True
        )
        assert result.returncode in exit_codes, result.stderr
        assert "Traceback" not in result.stderr
        return result.stdout

    assert str(site_directory) in run_command(
        f"'{sys.executable}' -c 'import content; print(content.__file__)'"
    )
    return run_command


def list_package_files(root_directory):
    return {
        path.relative_to(root_directory).as_posix()
        for package_name in PACKAGE_NAMES
        for path in (root_directory / package_name).rglob("*.*")
        if path.is_file() and path.suffix != ".pyc" and not path.name.startswith(".")
    }


def test_the_wheel_has_every_module_and_data_file(site_directory):
    installed_files = list_package_files(site_directory)
    assert list_package_files(ROOT) - installed_files == set()
    assert {"ai/ranking/weights/d6.json", "tui/lab/templates/report.html"} <= installed_files


@pytest.mark.parametrize("rules", ["d6", "roc"])
def test_the_boss_walkthrough_works_from_the_wheel_with_small_samples(run_command, tmp_path, rules):
    outputs = []
    for language, block in list_code_blocks("Walk-through: make and tune a boss"):
        if language == "toml":
            (tmp_path / "lair" / "warden.toml").write_text(block)
            continue
        for line in block.replace("--rules d6", f"--rules {rules}").splitlines():
            command = line.split()[1]
            sample_flags = SAMPLE_FLAGS.get(command, "") + (
                TUNE_POLICY_FLAGS[rules] if command == "tune" else ""
            )
            # So small a confirmation may miss the target, for which `tune` exits with 1.
            outputs.append(run_command(line + sample_flags, exit_codes=(0, 1) if command == "tune" else (0,)))
    _, checked, drawn, simulated, tuned, confirmed, _ = outputs
    assert "no problems" in checked
    assert "Weir Warden's shell, Weir Warden's tail" in " ".join(drawn.split())
    assert re.search(r"Main cause( of losses)?: [^:]*Weir Warden", " ".join(simulated.split()))
    for text in (tuned, (tmp_path / "tuned.toml").read_text()):
        assert "[foes.weir-warden]" in text or "[encounters.weir]" in text
    assert "4 fights from seed 900000" in confirmed
    for name in ("tuning.html", "weir.html", "weir.md"):
        assert "Weir Warden" in (tmp_path / name).read_text("utf-8")


@pytest.mark.parametrize("rules", ["d6", "roc"])
def test_the_comparison_walkthrough_works_from_the_wheel(run_command, tmp_path, rules):
    outputs = []
    for language, block in list_code_blocks("Walk-through: compare and replay"):
        if language == "diff":
            old, new = (line[2:] for line in block.splitlines())
            file = tmp_path / "mine" / "example.toml"
            assert old in file.read_text()
            file.write_text(file.read_text().replace(old, new))
        elif block.startswith("remnant replay"):
            outputs.append(run_command(f"{block} --plain", "r\n" * 31 + "b\n" * 40 + "t\n" + "\n" * 2000))
        else:
            outputs.append(run_command(block.replace("--rules d6", f"--rules {rules}")))
    _, checked, simulated, compared, played = outputs
    assert "no problems" in checked
    assert re.search(r"Worst fight: seed \d+, defeat", simulated)
    assert "The team wins more often in B" in compared
    assert re.search(r", Defeat\n.*You take control.*(Victory|Defeat|Draw) in round", played, re.S)

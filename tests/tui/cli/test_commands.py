"""Command dispatch, listings, exit codes and packs on the command line."""

import json
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from engine.definitions.challenge import CHALLENGE_NAMES
from engine.model.components import Difficulty
from engine.model.scenario import ObjectiveKind
from engine.registry import RULESETS
from tui.cli.list_command import build_content_listings
from tui.cli.shared_flags import CHALLENGES, DIFFICULTIES, OBJECTIVES, RULESET_IDS


def test_parser_choices_match_the_engine():
    assert tuple(RULESETS) == RULESET_IDS
    assert set(DIFFICULTIES) == set(get_args(Difficulty))
    assert CHALLENGES == CHALLENGE_NAMES
    assert set(OBJECTIVES) == set(get_args(ObjectiveKind))


def test_help_imports_no_game_package():
    script = """if True:
        import contextlib, sys
        from tui.cli.main import main
        with contextlib.suppress(SystemExit):
            main(["sim", "--help"])
        sys.exit(sorted(sys.modules.keys() & {"ai", "content", "engine", "rich", "saves", "textual"}) or 0)"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "--rules {d6,roc}" in result.stdout


@pytest.mark.parametrize("kind", build_content_listings())
def test_list_prints_one_row_per_entry(remnant, kind):
    rows = json.loads(remnant(f"list {kind} --json").out)
    assert bool(rows) == (kind != "saves")
    assert all(row["id"] and row["name"] for row in rows)
    assert len(remnant(f"list {kind}").out.splitlines()) == max(1, len(rows))


@pytest.mark.parametrize(
    ("command_line", "exit_code", "expected_message"),
    [
        ("sim first-blod", 2, "did you mean first-blood"),
        ("sim --team sgae", 2, "did you mean sage"),
        ("sim --team-ai tactican", 2, "did you mean tactician"),
        ("sim --versus team-ai=tactican", 2, "did you mean tactician"),
        ("sim --versus taem=rust", 2, "did you mean team"),
        ("sim --set foes.ursaa.health=3", 2, "did you mean ursa"),
        ("sim --set foes.ursa.health=0", 1, "out of range"),
        ("sim --set foes.ursa.helth=9", 1, "did you mean health"),
        ("sim --sweep foes.ursa.health=20", 2, "20..60"),
        ("sim --target 70%", 2, "--sweep"),
        ("sim --fights 0", 2, "whole number"),
        ("sim --versus hero=0", 1, "from 1 to 4"),
        ("sim --campaign --level 5", 2, "--level is for single fights"),
        ("sim --runs 5", 2, "--campaign"),
        ("sim --challenge hard", 2, "--campaign"),
        ("sim --campaign --challenge herd", 2, "did you mean hard"),
        ("sim --pack nowhere", 1, "no such file"),
        ("sim --log nowhere/log", 1, "nowhere/log"),
        ("list foez", 2, "did you mean foes"),
        ("simm", 2, "did you mean sim"),
        ("check nowhere", 1, "no such file"),
        ("replay nowhere", 1, "cannot be read"),
        ("skirmish", 1, "needs a terminal"),
        ("lab --plain", 1, "remnant sim"),
    ],
)
def test_error_message_names_the_cause(remnant, command_line, exit_code, expected_message):
    result = remnant(command_line)
    assert (result.code, result.out) == (exit_code, "")
    assert expected_message in result.err


def test_new_pack_is_valid(remnant):
    assert remnant("new-pack mine").code == 0
    result = remnant("check mine")
    assert result.code == 0
    assert "d6 against a budget of 16d6" in result.out
    assert "example" in remnant("list encounters --pack mine").out
    assert "example" not in remnant("list encounters").out


def test_new_pack_does_not_overwrite_an_existing_pack(remnant):
    remnant("new-pack mine")
    Path("mine/example.toml").write_text("# edited")
    assert remnant("new-pack mine").code == 1
    assert Path("mine/example.toml").read_text() == "# edited"


def test_check_reports_every_invalid_field(remnant):
    remnant("new-pack mine")
    Path("mine/example.toml").write_text("[foes.ursa]\nnmae = 'U'\nd6.health = 'many'")
    result = remnant("check mine/example.toml")
    assert (result.code, result.err.count("example.toml: foes.ursa.")) == (1, 2)


def test_invalid_pack_in_data_directory_is_skipped(remnant):
    remnant("new-pack home/packs/mine")
    Path("home/packs/bad.toml").write_text("[[[")
    result = remnant("list encounters")
    assert (result.code, "example" in result.out, "bad.toml" in result.err) == (0, True, True)
    assert "Remnant Tactics" in remnant("--plain --pack home/packs/bad.toml", "q\n").out
    assert remnant("check home/packs/mine").code == 0


def test_skirmish_prints_the_command_that_reproduces_it(remnant):
    remnant("new-pack 'my pack'")
    first_output = remnant(
        "skirmish example --pack 'my pack' --plain --watch --hero 2 --set foes.creep.health=5"
    ).out
    command = first_output.splitlines()[-1].strip().removeprefix("remnant ")
    assert remnant(f"{command} --plain --watch").out == first_output
    assert " expected" in first_output
    assert "--dice 5" in remnant(f"{command} --plain --dice 5", "q\n").out


def test_headless_commands_never_import_textual(remnant):
    script = """if True:
        import sys
        from tui.cli.main import main
        for line in ("new-pack mine", "check mine", "list foes", "sim --fights 1 --replays out"):
            assert main(line.split()) == 0
        sys.exit("textual" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_new_pack_cleans_up_when_the_disk_is_full(remnant, tmp_path, monkeypatch):
    original_open = Path.open

    def open_on_full_disk(path, mode="r", *args, **options):
        if "r" in mode:
            return original_open(path, mode, *args, **options)
        original_open(path, mode, *args, **options).close()
        return original_open(Path("/dev/full"), "w", encoding="utf-8")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", open_on_full_disk)
        result = remnant("new-pack nested/mine")
    assert (result.code, "No space left" in result.err) == (1, True)
    assert not (tmp_path / "nested").exists()
    assert remnant("new-pack nested/mine").code == 0


def test_sim_campaign_plays_the_named_challenge(remnant):
    report = json.loads(remnant("sim --campaign milk-run --runs 1 --jobs 1 --challenge Story --json").out)
    assert (report["challenge"], report["usage"]["house.challenge"]) == ("story", 1)

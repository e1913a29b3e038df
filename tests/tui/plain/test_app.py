"""Skirmishes in the `--plain` front end."""

import io
import json
import re

import pytest

from engine.grid.bitboard import encode_square
from engine.presentation.menus import MenuItem
from engine.setup.skirmish_config import SkirmishConfig
from saves.format import deserialize_fight, parse_save_envelope
from tests.support.app_fixture import RULESET_IDS, load_test_library, start_test_fight
from tui import launcher
from tui.plain.app import PlainApp
from tui.plain.console import _format_menu_item
from tui.plain.danger_text import format_square_ranges
from tui.session.settings import SettingsStore
from tui.theme.ascii_fallback import convert_to_ascii


@pytest.fixture
def run_plain_app(monkeypatch, capsys):
    def run_with_input(services, session, *lines):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\r\n" for line in lines)))
        PlainApp(services, []).run_main_loop(session)
        return capsys.readouterr().out

    return run_with_input


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_empty_lines_finish_a_fight(rules, services, run_plain_app):
    session = start_test_fight(services, rules)
    output = run_plain_app(services, session, *[""] * 200)
    assert output.endswith(f"{session.fight.outcome.result} in round {session.fight.round}.\n")
    assert "\x1b" not in output


def test_hint_or_boost_words_do_not_take_a_rows_letter(services, run_plain_app):
    session = start_test_fight(services, "roc")
    output = run_plain_app(services, session, "hint", "boost 9", "boost a", "")
    assert "Hint: " in output
    assert "not one of the choices" in output
    assert next(action for action in session.runner.action_history if action.actor == 0).boost


def test_a_function_keys_name_orders_one_teammate(services, run_plain_app):
    session = start_test_fight(services)
    assert "Orders for Birch" in run_plain_app(services, session, "F2", "b")
    assert session.fight.orders[1].kind == "fall back"


def test_a_turn_accepts_commands_and_coordinates_after_invalid_input(services, run_plain_app):
    session = start_test_fight(services)
    output = run_plain_app(
        services, session, "zzz", "H", "x t2", "? dodge", "map", "m", "99,1", " 3,2 ", "", "o", "s"
    )
    for expected_text in (
        "not one of the choices",
        "unavailable, Aura is full",
        "It spits.",
        "As written: Roll to",
        "####",
    ):
        assert expected_text in output
    assert session.fight.at[0] == encode_square(2, 1)
    assert session.fight.orders[1].kind == "save dust"
    assert services.store.list_saves()


def test_the_title_leads_through_set_up_to_a_fight(services, run_plain_app):
    assert "Drill, Rule of Cool, Round 1" in run_plain_app(services, None, "s", "r", "#2", "e", "d", "f", "q")


def test_launching_without_a_terminal_prints_one_error_line(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("REMNANT_HOME", str(tmp_path))
    assert launcher.launch_skirmish(launcher.PlayOptions(load_test_library()), SkirmishConfig()) == 1
    assert capsys.readouterr().err.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_a_crash_report_contains_the_last_save(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("REMNANT_HOME", str(tmp_path))
    monkeypatch.setattr("sys.stdin", io.StringIO("e\n"))
    monkeypatch.setattr("engine.systems.common_actions.EndTurnAction.execute_action", lambda *_: 1 / 0)
    assert (
        launcher.launch_skirmish(
            launcher.PlayOptions(load_test_library(), plain=True), SkirmishConfig("d6", 1, "drill")
        )
        == 1
    )
    (path,) = tmp_path.glob("crashes/*.json")
    error = capsys.readouterr().err
    assert str(path) in error
    assert "Traceback" not in error
    report, (save,) = json.loads(path.read_text()), tmp_path.glob("saves/*/live.json")
    assert "ZeroDivisionError" in report["traceback"][-1]
    assert report["game"] == json.loads(save.read_text())["game"]
    assert deserialize_fight(parse_save_envelope(report)[1])[0].fight.title == "Drill"


def test_ascii_conversion_preserves_cell_widths():
    assert convert_to_ascii("─ Zoë ×2 霧 ²…") == "- Zoe x2 ?? 2>"


def test_metres_leave_the_name_of_a_save_unchanged(services, run_plain_app):
    SettingsStore(services.store.root).update_setting("units", "metres")
    start_test_fight(services)
    output = run_plain_app(services, None, "g", "", "r", "The 30 ft drop", "back", "c", "m")
    assert "Renamed to The 30 ft drop." in output
    assert "Continue: The 30 ft drop, Round 1" in output
    assert " m" in output
    assert " ft" not in output.replace("The 30 ft drop", "")


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_a_fight_in_metres_prints_no_distance_in_feet(rules, services, run_plain_app):
    SettingsStore(services.store.root).update_setting("units", "metres")
    lines = ("x", "x ash", "m", "back", "?", "status", *[""] * 200)
    output = run_plain_app(services, start_test_fight(services, rules), *lines)
    assert re.search(r"\d m\b", output)
    assert not re.findall(r".*\b(?:ft|feet)\b.*", output)


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_danger_plans_and_team_control_are_available_in_words(rules, services, run_plain_app):
    session = start_test_fight(services, rules)
    output = run_plain_app(
        services,
        session,
        "danger",
        "plans",
        "briefing",
        "x t2",
        "m",
        "3,2",
        "back",
        "back",
        "o",
        "g",
        "4,2",
        "",
        "team",
    )
    for expected_pattern in (
        r"Forecast:\n(  \w+: no attack expected.*\n)?  \w+: [\d.]+ damage expected, \d+ if all hit",
        r"The foes can hit next turn: row [\d-]+.*: column \d",
        r"If you end your turn now:\n  Birch\. Next: ",
        r"(prevents|invites) [\d.]+ damage",
        r"Path: .* to 3,2; \w+\nWithin reach of: .*\nAsh there: .*\nOdds from there: .*\d%",
        r"Ash tells Birch: go to 4,2\.",
        r"You take over the whole team\.",
    ):
        assert re.search(expected_pattern, output)


def test_the_result_lists_contributions_and_the_baseline(services, run_plain_app):
    output = run_plain_app(services, start_test_fight(services), *[""] * 200)
    assert re.search(
        r"\nAsh: dealt \d+.*\nBirch: dealt \d+.*\n"
        r"Turning point, round \d.*\n(Bonus.*\n)?Tactician on this seed: ",
        output,
    )


def test_square_ranges_merge_equal_rows():
    squares = [(0, 0), (1, 0), (3, 0), (0, 1), (1, 1), (3, 1), (4, 3)]
    mask = sum(1 << encode_square(x, y) for x, y in squares)
    assert format_square_ranges(mask) == "row 1-2: column 1-2, 4; row 4: column 5"


@pytest.mark.parametrize(
    ("item", "expected_text"),
    [
        (MenuItem("Restock", outcome="100 Lien", cost="100 Lien"), "Restock: 100 Lien"),
        (MenuItem("Pun", detail="Tell one.", disabled_reason="a joke", is_reference=True), "Pun: Tell one."),
    ],
)
def test_row_states_each_fact_once(item, expected_text):
    assert _format_menu_item(item) == expected_text

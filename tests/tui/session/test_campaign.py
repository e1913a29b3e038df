"""`CampaignSession`: decisions, resuming, failed saves and the team builder."""

import errno
import os
import re
import time
from random import Random

import pytest

from ai.player_turn_automation import USE_SUGGESTION
from saves.export import import_save
from saves.store import SlotOwnershipError
from tests.saves.test_campaign_saves import fail_writes
from tests.support.app_fixture import RULESET_IDS, advance_to_human_question, select_by_keys
from tests.support.pty_client import PtyClient
from tests.support.session_fixture import (
    accept_default_choice,
    advance_session_to,
    build_campaign_services,
    build_scene_chain_library,
    press_campaign_keys,
    read_latest_save,
    start_campaign_session,
)
from tui.crash_report import write_crash_report
from tui.plain.app import PlainApp
from tui.session.campaign import CampaignSession, resume_saved_game
from tui.session.team_repository import list_saved_teams


@pytest.fixture
def services(tmp_path, monkeypatch):
    monkeypatch.setattr("tui.session.campaign.generate_seed", lambda: 7)
    return build_campaign_services(tmp_path)


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_enter_alone_reaches_an_ending_and_then_a_contract(rules, services):
    campaign_session = CampaignSession.start_campaign(services, rules, "milk-run")
    assert not services.store.list_saves()
    campaign = campaign_session.runner.campaign
    for _ in range(120):
        accept_default_choice(campaign_session)
        if campaign.ending and campaign.outing and campaign.outing.kind == "contract":
            break
    assert campaign.outing.kind == "contract"
    assert read_latest_save(services).runner.build_page() == campaign_session.page


def test_the_list_of_sales_stays_open_until_nothing_is_left(services):
    campaign_session = start_campaign_session(services)
    campaign = campaign_session.runner.campaign
    campaign.update_hero(0, dust=("fire", "ice"))
    press_campaign_keys(campaign_session, "s", "s", "enter")
    assert (campaign_session.navigator.menu.title, campaign.heroes[0].dust) == ("Sell", ("ice",))
    press_campaign_keys(campaign_session, "enter")
    assert (len(campaign_session.navigator.levels), campaign.heroes[0].dust) == (1, ())


def test_the_shop_keeps_its_selected_row(services):
    campaign_session = start_campaign_session(services)
    press_campaign_keys(campaign_session, "s", "home", "down", "enter")
    assert campaign_session.navigator.current_menu_level.selected_index == 1


def test_a_campaign_resumes_in_the_shop(services):
    campaign_session = start_campaign_session(services)
    press_campaign_keys(campaign_session, "s", "home", "down", "enter")
    resumed_session = resume_saved_game(services, services.get_latest_save())
    assert (resumed_session.runner.question_kind, resumed_session.page) == ("shop", campaign_session.page)
    assert "Team SAGE" in resumed_session.recap[1].text
    with pytest.raises(SlotOwnershipError):
        campaign_session.go_back()
    assert resumed_session.go_back()
    assert (resumed_session.runner.question_kind, resumed_session.recap) == ("camp", [])


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_a_campaign_fight_resumes_before_or_after_its_outcome(rules, services):
    campaign_session = start_campaign_session(services, rules, question_kind="fight")
    accept_default_choice(campaign_session)
    fight_session = campaign_session.open_fight()
    select_by_keys(advance_to_human_question(fight_session), "enter")
    advance_to_human_question(fight_session)
    campaign_session = resume_saved_game(services, services.get_latest_save())
    resumed_session = campaign_session.open_fight()
    assert (resumed_session.human_question, resumed_session.runner.action_history) == (
        fight_session.human_question,
        fight_session.runner.action_history,
    )
    assert "Team SAGE" in resumed_session.notice
    while menu_controller := advance_to_human_question(resumed_session):
        select_by_keys(menu_controller, "enter")
    campaign_session = resume_saved_game(services, services.get_latest_save())
    accept_default_choice(campaign_session)
    assert campaign_session.page.result_lines[0].text.startswith(
        f"{resumed_session.fight.outcome.result} in round {resumed_session.fight.round}"
    )


def test_default_answers_persist_across_fights_and_reloads(services):
    campaign_session = start_campaign_session(services, "roc", question_kind="fight")
    accept_default_choice(campaign_session)
    fight_session = campaign_session.open_fight()
    fight_session.set_default_answer(0, "defense", USE_SUGGESTION)
    while menu_controller := advance_to_human_question(fight_session):
        select_by_keys(menu_controller, "enter")
    campaign_session.conclude_fight(fight_session)
    campaign_session = advance_session_to(resume_saved_game(services, services.get_latest_save()), "fight")
    accept_default_choice(campaign_session)
    assert campaign_session.open_fight().default_answers == {0: {"defense": USE_SUGGESTION}}


@pytest.mark.parametrize("error_number", [errno.ENOSPC, errno.EROFS])
def test_a_failed_write_is_reported_once_until_a_retry_succeeds(error_number, services, monkeypatch):
    campaign_session = start_campaign_session(services)
    with monkeypatch.context() as patch:
        fail_writes(patch, error_number)
        accept_default_choice(campaign_session)
        assert os.strerror(error_number) in campaign_session.pop_notice()
        accept_default_choice(campaign_session)
        assert (campaign_session.runner.question_kind, campaign_session.pop_notice()) == ("fight", "")
        assert os.strerror(error_number) in campaign_session.save_error
        assert read_latest_save(services).runner.question_kind == "camp"
    campaign_session.save_game()
    assert not campaign_session.save_error
    assert read_latest_save(services).read_journal() == campaign_session.campaign_save.read_journal()
    assert "The Toll" in [entry.text for entry in read_latest_save(services).read_journal()]


def test_the_team_builder_stays_open_if_the_team_cannot_be_saved(services, monkeypatch):
    press_campaign_keys(CampaignSession.open_team_builder(services, "roc"), "n", *"Moss", "enter")
    campaign_session = resume_saved_game(services, services.get_latest_save())
    with monkeypatch.context() as patch:
        fail_writes(patch, errno.ENOSPC)
        press_campaign_keys(campaign_session, "f")
    assert (campaign_session.is_closed, campaign_session.page.title) == (False, "Team Moss")
    assert "not among your teams" in campaign_session.pop_notice()
    press_campaign_keys(campaign_session, "f")
    assert (campaign_session.is_closed, list_saved_teams(services), services.store.list_saves()) == (
        True,
        ["moss"],
        [],
    )


def test_a_team_built_for_a_campaign_is_saved_once_however_often_it_is_changed(services):
    campaign_session = CampaignSession.start_campaign(services, "d6", "milk-run")
    press_campaign_keys(campaign_session, "b", "n", *"Moss", "enter", "f", "c", "n", *"Fern", "enter", "f")
    assert [services.options.library.teams[name].name for name in list_saved_teams(services)] == ["Fern"]
    assert advance_session_to(campaign_session, "camp").runner.campaign.team_name == "Fern"


def test_a_crash_report_can_be_imported_as_the_campaign(services):
    campaign_session = start_campaign_session(services, question_kind="scene")
    import_save(services.store, write_crash_report(ValueError("oops"), services, ["enter"]))
    assert services.get_latest_save().slot.id != campaign_session.campaign_save.slot.id
    assert read_latest_save(services).runner.build_page() == campaign_session.page


def run_plain_app(services, monkeypatch, capsys, *lines, until=""):
    """Enter `lines`, then empty lines until the output contains `until`. Return all output."""
    lines, output = list(lines), []

    def read_input():
        output.append(capsys.readouterr().out)
        if not lines and until in output[-1]:
            raise EOFError
        assert len(output) < 200
        return lines.pop(0) if lines else ""

    monkeypatch.setattr("builtins.input", read_input)
    PlainApp(services, []).run_main_loop(None)
    return "".join(output)


@pytest.mark.parametrize("rules", ["1", "2"])
def test_plain_mode_plays_a_campaign_with_info_commands(rules, services, tmp_path, monkeypatch, capsys):
    path = tmp_path / "out.md"
    lines = ("n", "m", rules, *[""] * 6, "x", "status", "?", "v", "export", str(path))
    output = run_plain_app(services, monkeypatch, capsys, *lines)
    for expected_text in (
        "The Toll",
        "Success: ",
        "Failure: ",
        "Bond with",
        "Level 1, ",
        f"Exported to {path}",
    ):
        assert expected_text in output
    assert "#### The Toll" in path.read_text()
    output = run_plain_app(services, monkeypatch, capsys, "c", until="Milestone")
    assert output.index("The story so far") < output.index("Round 1") < output.index("Milestone")


def test_plain_mode_builds_a_team(services, monkeypatch, capsys):
    output = run_plain_app(services, monkeypatch, capsys, "m", "n", "1", "n", "Moss", "f")
    assert "Team Moss is kept" in output
    assert list_saved_teams(services) == ["moss"]


def test_plain_mode_renames_a_save_after_the_team_builder(services, monkeypatch, capsys):
    start_campaign_session(services)
    run_plain_app(services, monkeypatch, capsys, "m", "n", "1", "f", "back", "g", "", "r", "Mine")
    assert services.get_latest_save().summary.name == "Mine"


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_killing_the_real_process_loses_no_decision_that_was_shown(rules, tmp_path):
    """The save is no older than the last screen, and equals a state of an uninterrupted game."""
    scene_count, rng = 16, Random(rules)
    services, reference_services = (
        build_campaign_services(tmp_path / name, build_scene_chain_library(scene_count))
        for name in ("home", "twin")
    )
    start_campaign_session(services, rules, "test", question_kind="scene")
    reference_session, pages = (
        start_campaign_session(reference_services, rules, "test", question_kind="scene"),
        [],
    )
    while not reference_session.runner.is_fighting:
        pages.append(reference_session.page)
        accept_default_choice(reference_session)
    for expected_text in ("Step 3.", "Step 9.", "Round 1"):
        with PtyClient(services.store.root, "continue") as terminal:
            terminal.wait_for_text("Team SAGE")
            while expected_text.encode() not in terminal.output and "Round" not in terminal.screen_text:
                terminal.send_keys(b"\r")
                if not terminal.read_until_idle(0.1):
                    terminal.read_until_idle(1)  # keys must not accumulate on a busy machine
            for _ in range(rng.randint(1, 3)):
                terminal.send_keys(b"\r")
                time.sleep(rng.random() * (0.4 if "Round" in expected_text else 0.03))
            terminal.process.kill()
            terminal.process.wait()
            terminal.read_until_idle(0.05)
        campaign_save = read_latest_save(services)
        if campaign_save.fight:
            runner, session_state = campaign_save.fight
            assert runner.fight.round >= max(
                map(int, re.findall(r"Round (\d+)", terminal.screen_text)), default=1
            )
            log = " ".join(line.text for line in session_state.log)
            assert all(
                roll in log
                for roll in re.findall(r"\[[\d,]+\]", terminal.screen_text)
                if "Round" in terminal.screen_text
            )
        elif not campaign_save.runner.is_fighting:
            last_shown_step = max(map(int, re.findall(rb"Step (\d+)\.", terminal.output)))
            assert pages.index(campaign_save.runner.build_page()) + 1 >= last_shown_step
    assert campaign_save.fight

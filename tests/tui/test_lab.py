"""Replays and the Lab, with and without their screens."""

import pytest
from attrs import evolve

from content.library import ContentSources
from content.loading import packs
from engine.model.events import RollEvent
from engine.runner import HUMAN_CONTROLLER
from engine.setup.skirmish_config import SkirmishConfig
from saves import replays
from saves.replay_directory import list_saved_replays
from saves.store import SaveStore
from tests.support.app_fixture import (
    RULESET_IDS,
    advance_to_human_question,
    build_services,
    play_suggestions,
    run_async_test,
    run_headless_app,
    select_by_keys,
    start_test_fight,
)
from tui.lab.experiment_form import ExperimentForm
from tui.screens.fight import FightScreen
from tui.screens.replay import ReplayScreen
from tui.screens.result import ResultScreen
from tui.session.replay import ReplayCursor, build_replay_cursor, summarize_roll_statistics
from tui.session.services import GameServices, PlayOptions
from tui.session.skirmish_launcher import resume_skirmish, start_skirmish

both_rulesets = pytest.mark.parametrize("rules", RULESET_IDS)
pytestmark = pytest.mark.usefixtures("deterministic_screens")


def play_fight(services, rules="d6"):
    session = start_test_fight(services, rules)
    play_suggestions(session)
    return session


def get_comparable_state(session):
    fight = session.fight
    return dict(fight.at), dict(fight.aura), dict(fight.health), fight.turn, fight.question, fight.outcome


@both_rulesets
def test_saved_replay_reproduces_played_states_in_both_directions(services, rules):
    session, expected_states = start_test_fight(services, rules), {}
    while controller := advance_to_human_question(session):
        expected_states[len(session.runner.action_history)] = get_comparable_state(session)
        select_by_keys(controller, "enter")
    path = replays.save_replay(replays.build_replay(session.runner, session.state), services.store.root)
    replay_cursor = ReplayCursor(replays.read_replay(path), services)
    replay_cursor.seek_by_steps(len(replay_cursor.step_indexes))
    assert get_comparable_state(replay_cursor.session) == get_comparable_state(session)
    while replay_cursor.frame_index:
        replay_cursor.seek_by_steps(-1)
        assert get_comparable_state(replay_cursor.session) == expected_states.pop(
            replay_cursor.frame_index, get_comparable_state(replay_cursor.session)
        )
    assert expected_states == {}


@both_rulesets
def test_forked_replay_keeps_dice_sequence_after_resume(services, rules):
    original_session = play_fight(services, rules)
    replay_cursor = build_replay_cursor(services, original_session)
    replay_cursor.seek_by_steps(3)
    session = replay_cursor.fork_as_skirmish()
    assert HUMAN_CONTROLLER in session.runner.controllers.values()
    assert get_comparable_state(
        resume_skirmish(services, services.get_latest_save().slot)
    ) == get_comparable_state(session)
    session = services.crash_context.fight_session
    for action in replay_cursor.replay.actions[replay_cursor.frame_index :]:
        session.submit_action(action)
    assert get_comparable_state(session) == get_comparable_state(original_session)
    frames = replays.build_replay(session.runner, session.state).frames
    assert [frame.events for frame in frames] == [frame.events for frame in replay_cursor.replay.frames]


def test_replay_notice_reports_version_or_content_mismatch(services, tmp_path):
    session = start_skirmish(services, SkirmishConfig("d6", 1, "drill"))
    play_suggestions(session)
    replay = replays.build_replay(session.runner, session.state)
    assert ReplayCursor(replay, services).notice == ""
    assert "version 0.0.1" in ReplayCursor(evolve(replay, version="0.0.1"), services).notice
    edited_library = packs.apply_override(packs.load_library(ContentSources()), "rules.d6.dodge", "9")
    assert (
        "Your packs differ"
        in ReplayCursor(replay, GameServices(PlayOptions(edited_library), SaveStore(tmp_path))).notice
    )


def test_roll_statistics_compare_hits_with_displayed_odds(services):
    session = play_fight(services)
    events = [
        event
        for frame in replays.build_replay(session.runner, session.state).frames
        for event in frame.events
    ]
    team_rolls = [
        event
        for event in events
        if isinstance(event, RollEvent) and event.actor < 2 and event.kind in ("attack", "combo")
    ]
    hit_count, expected_hits = (
        sum(event.result.success for event in team_rolls),
        sum(event.chance for event in team_rolls),
    )
    assert (
        summarize_roll_statistics(session)[0]
        == f"Team: {hit_count} of {len(team_rolls)} attacks hit, {expected_hits:.1f} expected"
    )


@both_rulesets
@run_async_test
async def test_replay_screen_navigation(services, assert_snapshot, rules):
    async with run_headless_app(services, play_fight(services, rules)) as tester:
        await tester.wait_until(lambda: isinstance(tester.app.screen, ResultScreen))
        await tester.press_keys("w", "right", "right", "right", "left")
        assert_snapshot(tester, f"replay-{rules}")
        await tester.press_keys("s", "end", "t")
        assert "step back" in tester.screen_text
        assert len(list_saved_replays(services.store.root)) == 1
        await tester.press_keys("escape", "t", "p", "enter")
        assert isinstance(tester.app.screen, ReplayScreen)
        await tester.press_keys("right", "t")
        assert isinstance(tester.app.screen, FightScreen)


@run_async_test
async def test_lab_sweep_result_opens_its_fights(services, assert_snapshot, monkeypatch):
    monkeypatch.setattr("tui.lab.experiment_form.count_available_cpus", lambda: 1)
    form = ExperimentForm(services, SkirmishConfig("d6", 1, "drill"))
    form.fights = 4
    async with run_headless_app(services, form) as tester:
        assert_snapshot(tester, "lab")
        await tester.press_keys("w", *"levl=1..2", "enter")
        await tester.wait_until(lambda: "did you mean level" in tester.screen_text)
        await tester.press_keys("escape", "w", *"size=1..2", "enter")
        await tester.wait_until(lambda: "Seeds: worst" in tester.screen_text)
        assert "4 fights each" in tester.screen_text
        await tester.press_keys("tab", "enter", "1")
        await tester.wait_until(lambda: isinstance(tester.app.screen, ReplayScreen))
        replay = tester.app.screen.replay_cursor.replay
        await tester.press_keys("escape", "4")
        assert (services.crash_context.fight_session.state.scenario, replay.skirmish_config.size) == (
            replay.scenario,
            2,
        )
        assert services.crash_context.fight_session.runner.controllers[0] == HUMAN_CONTROLLER


@run_async_test
async def test_lab_draws_scenery_and_saves_a_tuning(tmp_path, monkeypatch):
    monkeypatch.setattr("tui.lab.experiment_form.count_available_cpus", lambda: 1)
    pack_path = tmp_path / "p.toml"
    pack_path.write_text(
        '[maps.yard]\nname = "Yard"\nrows = "@@.P..x\\n@@.....\\n.......\\n......."\n'
        "[encounters.yard]\nname = 'Yard'\nmap = 'yard'\nfoes = [{ id = 'creep' }]"
    )
    library = packs.load_library(ContentSources(None, (pack_path,)), strict=True)
    form = ExperimentForm(
        GameServices(PlayOptions(library), SaveStore(tmp_path)), SkirmishConfig("d6", 1, "yard", size=1)
    )
    form.tuning_fights = 10
    async with run_headless_app(form._services, form) as tester:
        assert "◆" in tester.screen_text
        await tester.press_keys("i")
        await tester.wait_until(lambda: "Seeds: worst" in tester.screen_text)
        assert "Tuning yard, d6, level 1, to 70% wins" in tester.screen_text
        await tester.press_keys("s")
        (page_path,) = (tmp_path / "reports").glob("*.html")
        assert "Creep: damage" in page_path.read_text("utf-8")


@run_async_test
async def test_result_screen_reloads_only_valid_pack(tmp_path):
    pack_path = tmp_path / "p.toml"
    pack_template = "[foes.creep]\nd6.health = {}\n[encounters.x]\nname = 'X'\nfoes = [{{ id = 'creep' }}]"
    pack_path.write_text(pack_template.format(1))
    services = GameServices(
        PlayOptions(packs.load_library(ContentSources(None, (pack_path,)))), SaveStore(tmp_path)
    )
    play_suggestions(session := start_skirmish(services, SkirmishConfig("d6", 1, "x")))
    async with run_headless_app(services, session) as tester:
        await tester.wait_until(lambda: isinstance(tester.app.screen, ResultScreen))
        pack_path.write_text(pack_template.format("'lots'"))
        await tester.press_keys("p")
        assert "Not reloaded" in tester.screen_text
        pack_path.write_text(pack_template.format(77))
        await tester.press_keys("p")
        assert services.crash_context.fight_session.fight.limits[4].health == 77


@run_async_test
async def test_lab_and_replay_saving_are_disabled_for_guest(tmp_path):
    services = build_services(tmp_path, guest=True)
    async with run_headless_app(services, play_fight(services)) as tester:
        await tester.wait_until(lambda: isinstance(tester.app.screen, ResultScreen))
        await tester.press_keys("w", "s", "escape", "t")
        assert list_saved_replays(tmp_path) == []
        assert "Quick fight" in tester.screen_text
        assert "Lab" not in tester.screen_text

from concurrent.futures import ThreadPoolExecutor

import pytest
from attrs import evolve

from content.library import load_builtin_library
from engine.model.events import DamageEvent
from engine.model.goals import BonusGoal
from engine.model.scenario import Objective
from engine.presentation.objective_text import list_reinforcement_previews
from engine.setup.skirmish_config import SkirmishConfig
from engine.systems.common_actions import RetreatAction
from engine.systems.intents import list_executable_intents
from saves.store import SaveStore
from tests.support.app_fixture import RULESET_IDS, build_services, start_test_fight
from tui.session.briefing import MET_FOES_FILE_NAME, build_briefing, build_briefing_and_mark_seen
from tui.session.fight_result import PARTIAL_RECORD_NOTICE, build_ai_baseline_task, build_fight_result
from tui.session.services import GameServices, PlayOptions
from tui.session.skirmish_launcher import resume_skirmish, start_skirmish

AUTOMATIC_HERO = {0: "tactician"}


def start_builtin_fight(data_directory, encounter_id, rules="d6"):
    services = GameServices(PlayOptions(load_builtin_library(), watch=True), SaveStore(data_directory))
    return services, start_skirmish(services, SkirmishConfig(rules, 1, encounter_id))


def play_until(session, condition=lambda fight: False):
    events = []
    while not session.fight.outcome and not condition(session.fight):
        events += session.play_automatic_action().events
    return events


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_briefing_of_a_resumed_fight_lists_only_the_remaining_arrivals(rules, tmp_path):
    services, session = start_builtin_fight(tmp_path, "hold-the-breach", rules)
    opening = build_briefing(session.fight)
    assert opening.objective.startswith("Hold")
    arrival_count = len(session.fight.arrivals)
    assert "".join(opening.arrivals).count(" at ") == arrival_count > 0
    play_until(session, lambda fight: len(fight.arrivals) < arrival_count)
    resumed = build_briefing(resume_skirmish(services, services.get_latest_save().slot).fight)
    assert resumed.arrivals == build_briefing(session.fight).arrivals
    assert "".join(resumed.arrivals).count(" at ") == len(session.fight.arrivals) < arrival_count


def test_briefing_shows_each_trick_once_per_data_directory(tmp_path):
    fight = start_builtin_fight(tmp_path, "the-pack")[1].fight
    tricks = build_briefing_and_mark_seen(tmp_path, fight).tricks
    expected = {fight.profiles[foe].id: monster.trick for foe, monster in fight.monsters.items()}
    assert [(foe.foe_id, foe.trick) for foe in tricks] == list(expected.items())
    assert build_briefing_and_mark_seen(tmp_path, fight).tricks == ()
    assert build_briefing(fight).tricks == tricks


def test_met_foes_file_may_be_edited_by_hand_or_unwritable(tmp_path):
    fight = start_builtin_fight(tmp_path, "the-pack")[1].fight
    first, *others = tricks = build_briefing(fight).tricks
    content = f"\ufeff {first.foe_id.upper()} \r\n\r\n".encode() + b"\xff"
    (tmp_path / MET_FOES_FILE_NAME).write_bytes(content)
    assert list(build_briefing_and_mark_seen(tmp_path, fight).tricks) == others
    assert (tmp_path / MET_FOES_FILE_NAME).read_bytes().startswith(content)
    assert build_briefing_and_mark_seen(tmp_path, fight).tricks == ()
    assert build_briefing_and_mark_seen(tmp_path / MET_FOES_FILE_NAME, fight).tricks == tricks


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_result_totals_match_the_events(rules, services):
    objective = Objective(bonus=BonusGoal("swift", rounds=30))
    session = start_test_fight(services, rules, AUTOMATIC_HERO, objective=objective)
    hits = [event for event in play_until(session) if isinstance(event, DamageEvent)]
    result = build_fight_result(session)
    assert [(hero.damage_dealt, hero.damage_taken) for hero in result.contributions] == [
        (
            sum(hit.amount for hit in hits if hit.source == hero and hit.target > 1),
            sum(hit.amount for hit in hits if hit.target == hero),
        )
        for hero in (0, 1)
    ]
    assert sum(hero.foes_defeated for hero in result.contributions) == 2
    assert result.turning_point.actor in (0, 1)
    assert result.bonus_goal == "Bonus: win by round 30 (met)"
    assert result.is_complete


def test_turning_point_of_a_defeat_is_a_foes_action(services):
    session = start_test_fight(services, controllers={0: "idle", 1: "idle"})
    play_until(session)
    assert session.fight.outcome.result == "Defeat"
    assert build_fight_result(session).turning_point.actor in (2, 3)


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_resumed_fight_has_the_same_result(rules, tmp_path):
    services = build_services(tmp_path)
    uninterrupted = start_test_fight(services, rules, AUTOMATIC_HERO)
    events = play_until(uninterrupted)
    interrupted = start_test_fight(services, rules, AUTOMATIC_HERO)
    play_until(
        interrupted,
        lambda fight: fight.health[2] + fight.health[3] < fight.limits[2].health + fight.limits[3].health,
    )
    resumed = resume_skirmish(services, services.get_latest_save().slot)
    assert 0 < len(play_until(resumed)) < len(events)
    assert build_fight_result(resumed) == build_fight_result(uninterrupted)
    assert build_ai_baseline_task(resumed)() == build_ai_baseline_task(uninterrupted)()


def test_result_says_if_the_start_no_longer_replays(services):
    play_until(start_test_fight(services, controllers=AUTOMATIC_HERO), lambda fight: fight.turn > 0)
    resumed = resume_skirmish(services, services.get_latest_save().slot)
    resumed.state = evolve(resumed.state, scenario=evolve(resumed.state.scenario, ambush_side=1))
    play_until(resumed)
    assert PARTIAL_RECORD_NOTICE in build_fight_result(resumed).list_result_lines()


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_baseline_is_tacticians_fight_on_the_same_seed(rules, services):
    idle = start_test_fight(services, rules, {0: "idle", 1: "idle"}, seed=5)
    expected = start_test_fight(services, rules, AUTOMATIC_HERO, seed=5)
    play_until(expected)
    with ThreadPoolExecutor() as executor:
        baseline = executor.submit(build_ai_baseline_task(idle)).result()
    assert (baseline.result, baseline.round) == (expected.fight.outcome.result, expected.fight.round)


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_retreat_is_not_counted_as_spoiling_intents(rules, services):
    session = start_test_fight(services, rules)
    while not session.human_question:
        session.play_automatic_action()
    assert list_executable_intents(session.fight)
    session.submit_action(RetreatAction(0))
    assert [hero.intents_spoiled for hero in build_fight_result(session).contributions] == [0, 0]


def test_arrivals_after_the_last_round_are_not_announced(tmp_path):
    fight = start_builtin_fight(tmp_path, "hold-the-breach")[1].fight
    assert max(preview.round for preview in list_reinforcement_previews(fight)) > 2
    fight.objective = evolve(fight.objective, rounds=2)
    assert max(preview.round for preview in list_reinforcement_previews(fight)) == 2

"""Monsters that act before the player's first turn."""

import pytest

from ai.playtest.autoplay import assign_policies
from ai.policy_dispatcher import PolicyDispatcher
from content.factories.skirmish import build_skirmish_scenario
from content.library import load_builtin_library
from engine.model.entities import PLAYER_FACTION
from engine.runner import FightRunner
from engine.setup.skirmish_config import SkirmishConfig


def play_until_first_player_turn(rules_id, seed):
    library = load_builtin_library()
    scenario = build_skirmish_scenario(library, SkirmishConfig(rules_id, seed, difficulty="deadly"))
    controllers = assign_policies(scenario, "tactician", "tactician")
    runner = FightRunner.start_fight(library.rules[rules_id], scenario, seed, controllers=controllers)[0]
    fight, dispatcher = runner.fight, PolicyDispatcher(runner.fight, seed)
    while fight.sides[fight.active_side].faction != PLAYER_FACTION:
        policy, question = runner.get_pending_question()
        runner.apply_action(dispatcher.choose_idea(policy, fight, question).action)
        fight = runner.fight
    return fight


@pytest.mark.parametrize("rules_id", ["d6", "roc"])
def test_no_hero_is_defeated_before_the_first_player_turn(rules_id):
    for seed in (*range(12), 15, 34, 46, 59):
        fight = play_until_first_player_turn(rules_id, seed)
        assert all(fight.is_active(hero) for hero in range(4)), seed


def test_monsters_still_deal_damage_before_the_first_player_turn():
    fights = (play_until_first_player_turn("roc", seed) for seed in range(12))
    assert any(fight.aura[hero] < fight.limits[hero].aura for fight in fights for hero in range(4))

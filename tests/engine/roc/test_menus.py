"""The turn and prompt menus."""

from math import ceil

import pytest

from ai.policy_dispatcher import PolicyDispatcher
from content.factories.skirmish import build_skirmish_scenario
from content.library import load_builtin_library
from engine.offers import menu_for
from engine.presentation.menus import RESERVED_KEYS
from engine.roc.attack import AttackAction
from engine.runner import FightRunner
from engine.setup.skirmish_config import SkirmishConfig
from tests.support.roc_combatants import build_fight, build_hero


def test_attack_hotkey_includes_the_approach_move():
    fight = build_fight("A...a", A=build_hero("ice", agility=0, strength=5)).fight
    items = {item.key: item for item in menu_for(fight, 0).options}
    assert items["a"].action == AttackAction(actor=0, target=1, attack_type="melee", approach_square=3)
    assert items["a"].cost == "move, major"


def test_dust_submenu_starts_with_the_melee_crystal_attack():
    fight = build_fight("A...a", A=build_hero("ice", agility=0, strength=5)).fight
    items = {item.key: item for item in menu_for(fight, 0).options}
    assert items["d"].open_submenu().options[0].action == AttackAction(
        actor=0, target=1, attack_type="melee", element="ice", form="crystal", approach_square=3
    )


def assert_menu_tree_is_valid(menu):
    keys = [item.key for item in menu.options if item.key]
    assert len(keys) == len(set(keys))
    assert not RESERVED_KEYS & set(keys)
    for item in menu.options:
        assert not item.rule or item.rule in load_builtin_library().rulebook
        if item.open_submenu and not item.disabled_reason:
            assert_menu_tree_is_valid(item.open_submenu())


@pytest.mark.parametrize("seed", range(2))
def test_menus_are_valid_throughout_a_fight(seed):
    scenario = build_skirmish_scenario(load_builtin_library(), SkirmishConfig("roc", seed, level=5))
    runner, _ = FightRunner.start_fight(
        load_builtin_library().rules["roc"],
        scenario,
        seed,
        controllers=dict.fromkeys(range(len(scenario.participants)), "tactician"),
    )
    dispatcher = PolicyDispatcher(runner.fight, seed)
    while pending := runner.get_pending_question():
        controller, question = pending
        entity_id = question.actors[0]
        if entity_id in runner.fight.loadouts and (
            question.kind != "turn" or len(runner.action_history) % 5 == 0
        ):
            menu = menu_for(runner.fight, entity_id)
            compact_count = sum(item.is_compact for item in menu.options)
            line_count = len(menu.options) - compact_count + ceil(compact_count / 3)
            assert line_count <= 7
            assert_menu_tree_is_valid(menu)
        runner.apply_action(dispatcher.choose_idea(controller, runner.fight, question).action)

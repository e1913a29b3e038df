"""Transforming, moving and attacking as one decision, and the AI's choices of form and partners."""

import pytest

from ai.policy_dispatcher import PolicyDispatcher
from engine.d6.attack import AttackAction
from engine.d6.transform_attack import TransformAndAttackAction
from engine.grid.bitboard import encode_square
from engine.offers import menu_for
from tests.support.d6_combatants import build_fight, build_grimm, build_hero


def suggest_action(fight):
    return PolicyDispatcher(fight, seed=0).suggest_idea(fight, fight.question).action


def test_one_row_transforms_moves_and_attacks():
    fixture = build_fight("A...a")
    item = next(item for item in menu_for(fixture.fight, 0).options if item.key == "f")
    assert (item.odds, item.cost) == (pytest.approx(0.5), "move 15 ft, 2 actions")
    fixture.apply_action(item.action, dice=[4, 3, 4])
    fight = fixture.fight
    assert (fight.weapon_modes[0], fight.at[0], fight.health[1]) == ("melee", encode_square(3, 0), 13)
    assert fight.count_actions_left(0) == 0


def test_transform_attack_needs_two_actions_and_reach_of_new_mode():
    fixture = build_fight("A...a")
    assert fixture.get_action_error(TransformAndAttackAction(0, 1))
    fixture.apply_action(AttackAction(0, 1), dice=[1])
    assert fixture.get_action_error(TransformAndAttackAction(0, 1)) == "needs 2 actions"


def test_tactician_transforms_to_lighter_mode_against_resistant_foe():
    foe = build_grimm(health=40, traits={"bulletproof": 9})
    fight = build_fight("A...a", {"A": build_hero(keen="melee"), "a": foe}).fight
    assert suggest_action(fight) == TransformAndAttackAction(0, 1, approach_square=encode_square(3, 0))


def test_tactician_calls_no_combo_when_hit_is_certain():
    combatants = {"B": build_hero("Bay"), "a": build_grimm(agility=-1), "b": build_grimm(agility=-1)}
    fight = build_fight("AB.........ab", combatants).fight
    assert type(suggest_action(fight)) is AttackAction

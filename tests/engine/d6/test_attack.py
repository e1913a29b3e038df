"""Weapon attacks: hit rolls, reach, line of sight and victory."""

import pytest

from engine.d6.attack import AttackAction
from engine.d6.equipment import TransformAction
from engine.grid.bitboard import encode_square
from engine.offers import build_action_menu_item
from tests.support.d6_combatants import build_fight, build_grimm, build_hero


@pytest.mark.parametrize(("faces", "health"), [((2, 4), 16), ((1,), 20)])
def test_attack_hits_only_when_total_meets_dodge(faces, health):
    fixture = build_fight("A..a")
    fixture.apply_action(AttackAction(actor=0, target=1), dice=faces)
    assert fixture.fight.health[1] == health


def test_log_shows_attack_roll_breakdown():
    fixture = build_fight("A..a")
    fixture.apply_action(AttackAction(actor=0, target=1), dice=[2, 4])
    assert "Ash attacks Wolf: [2] +3 power = 5 vs dodge 5, hit." in fixture.log_text
    assert "Wolf takes 4: [4]" in fixture.log_text


def test_no_die_face_hits_or_misses_automatically():
    fixture = build_fight("Aab", {"a": build_grimm(agility=5), "b": build_grimm(agility=-1)})
    odds = [build_action_menu_item(fixture.fight, AttackAction(actor=0, target=foe)).odds for foe in (1, 2)]
    assert odds == [0, 1]
    fixture.apply_action(AttackAction(actor=0, target=1), dice=[6])
    fixture.apply_action(AttackAction(actor=0, target=2), dice=[1, 3])
    assert (fixture.fight.health[1], fixture.fight.health[2]) == (20, 17)


def test_heavy_mode_rolls_two_dice_with_second_attribute():
    fixture = build_fight("Aa")
    fixture.apply_action(TransformAction(actor=0))
    fixture.apply_action(AttackAction(actor=0, target=1), dice=[4, 5, 6])
    assert fixture.fight.health[1] == 9
    assert "+1 knowledge" in fixture.log_text


def test_transform_costs_one_of_two_actions():
    fixture = build_fight("Aa")
    fixture.apply_action(TransformAction(actor=0))
    fixture.apply_action(AttackAction(actor=0, target=1), dice=[4, 5, 6])
    assert fixture.get_action_error(AttackAction(actor=0, target=1)) == "no actions left"


def test_ranged_reach_equals_weapon_range():
    fixture = build_fight("A" + "." * 11 + "ab", {"b": build_grimm()})
    assert fixture.get_action_error(AttackAction(actor=0, target=1)) is None
    assert fixture.get_action_error(AttackAction(actor=0, target=2)) == "out of reach"


def test_melee_reach_is_one_square():
    fixture = build_fight("A.a", {"A": build_hero(mode="melee")})
    assert fixture.get_action_error(AttackAction(actor=0, target=1)) == "out of reach"


def test_attack_moves_to_approach_square_first():
    fixture = build_fight("A.a", {"A": build_hero(mode="melee")})
    fixture.apply_action(AttackAction(actor=0, target=1, approach_square=encode_square(1, 0)), dice=[1])
    assert fixture.fight.at[0] == encode_square(1, 0)


@pytest.mark.parametrize(
    ("terrain", "expected_error"),
    [("#", "no line of sight"), ("2", "no line of sight"), ("1", None), ("T", None)],
)
def test_tall_terrain_blocks_line_of_sight(terrain, expected_error):
    assert build_fight(f"A.{terrain}.a").get_action_error(AttackAction(actor=0, target=1)) == expected_error


def test_flying_target_is_out_of_melee_reach():
    fixture = build_fight("Aa", {"A": build_hero(mode="melee"), "a": build_grimm(traits={"flying": 0})})
    assert fixture.get_action_error(AttackAction(actor=0, target=1)) == "too high to reach"


def test_defeating_last_grimm_wins_fight():
    fixture = build_fight("Aa", {"a": build_grimm(health=4)})
    fixture.apply_action(AttackAction(actor=0, target=1), dice=[6, 4])
    assert "Wolf dissolves." in fixture.log_text
    assert fixture.fight.outcome.result == "Victory"


def test_teammates_act_in_any_order():
    fixture = build_fight("AB.a", {"B": build_hero("Bay")})
    for entity_id in (1, 0, 1, 0):
        fixture.apply_action(AttackAction(entity_id, target=2), dice=[1])
    assert [fixture.fight.count_actions_left(entity_id) for entity_id in (0, 1)] == [0, 0]

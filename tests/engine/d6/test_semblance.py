"""Semblance costs and effects."""

import pytest

from engine.d6.attack import AttackAction
from engine.d6.equipment import PickUpWeaponAction
from engine.d6.movement import find_cheapest_move_route
from engine.d6.semblance import SemblanceAction
from engine.dice.amount import Amount
from engine.model.abilities import Ability, Effect
from engine.offers import build_action_menu_item
from engine.systems.monster_abilities import MonsterAbilityAction, get_ability_readiness_error
from tests.support.d6_combatants import CLAW, build_fight, build_grimm, build_hero, build_status_ability

SHIELD = build_status_ability("shielded", amount=5, target="self", lasts="fight")


def build_semblance_fight(ability, map_text="Aa", foe=None, **sheet):
    return build_fight(map_text, {"A": build_hero(weak=ability, **sheet), "a": foe or build_grimm()})


@pytest.mark.parametrize(("strong", "expected_aura"), [(False, 9), (True, 6)])
def test_semblance_costs_one_action_plus_ap(strong, expected_aura):
    fixture = build_semblance_fight(SHIELD)
    fixture.apply_action(SemblanceAction(actor=0, strong=strong, target=0))
    assert (fixture.fight.aura[0], fixture.fight.count_actions_left(0)) == (expected_aura, 1)


def test_semblance_is_rejected_without_enough_ap():
    fixture = build_semblance_fight(SHIELD, aura=3)
    assert fixture.get_action_error(SemblanceAction(actor=0, strong=True, target=0)) == "needs 6 AP, has 3"


def test_spending_last_ap_on_semblance_breaks_aura():
    fixture = build_semblance_fight(SHIELD, aura=3)
    assert build_action_menu_item(fixture.fight, SemblanceAction(actor=0, strong=False, target=0)).warning
    fixture.apply_action(SemblanceAction(actor=0, strong=False, target=0))
    assert "Aura breaks" in fixture.log_text


def test_shield_absorbs_damage_until_depleted():
    fixture = build_semblance_fight(SHIELD, foe=build_grimm("Wolf", CLAW, CLAW))
    fixture.apply_action(SemblanceAction(actor=0, strong=False, target=0))
    fixture.end_side_turn()
    fixture.end_side_turn()
    fixture.fight.intents.clear()
    fixture.end_side_turn()
    fixture.apply_action(MonsterAbilityAction(actor=1, ability=0, target=0), dice=[6, 3])
    fixture.apply_action(MonsterAbilityAction(actor=1, ability=1, target=0), dice=[6, 3])
    assert (fixture.fight.aura[0], fixture.fight.statuses[0]) == (8, {})


def test_extra_attacks_roll_separately_at_weapon_range():
    fixture = build_semblance_fight(Ability("flurry", effects=(Effect("strike", Amount(0, 3)),)), "A....a")
    fixture.apply_action(SemblanceAction(actor=0, strong=False, target=1), dice=[6, 2, 1, 6, 3])
    assert fixture.fight.health[1] == 15


def test_weakened_status_lowers_defenses():
    fixture = build_semblance_fight(
        build_status_ability("weakened", amount=2), foe=build_grimm(agility=2, traits={"armoured": 3})
    )
    fixture.apply_action(SemblanceAction(actor=0, strong=False, target=1))
    fixture.apply_action(AttackAction(actor=0, target=1), dice=[2, 4])
    assert fixture.fight.health[1] == 16
    assert "vs dodge 5 (-2 weakened)" in fixture.log_text


def test_a_disarmed_grimm_loses_its_strongest_attack_for_a_turn():
    fixture = build_semblance_fight(
        build_status_ability("disarmed"), foe=build_grimm("Bear", CLAW, Ability("maul", damage=Amount(2)))
    )
    fixture.apply_action(SemblanceAction(actor=0, strong=False, target=1))
    assert [get_ability_readiness_error(fixture.fight, 1, index) for index in (0, 1)] == [None, "disarmed"]
    fixture.end_side_turn()
    fixture.end_side_turn()
    assert get_ability_readiness_error(fixture.fight, 1, 1) is None


def test_character_stays_disarmed_until_weapon_is_picked_up():
    fixture = build_semblance_fight(build_status_ability("disarmed"), foe=build_hero("Rival"))
    fixture.apply_action(SemblanceAction(actor=0, strong=False, target=1))
    for _ in range(3):
        fixture.end_side_turn()
    assert fixture.get_action_error(AttackAction(actor=1, target=0)) == "disarmed"
    fixture.apply_action(PickUpWeaponAction(actor=1))
    assert (
        fixture.get_action_error(AttackAction(actor=1, target=0)),
        fixture.fight.count_actions_left(1),
    ) == (None, 1)


def test_swift_status_extends_free_move_over_high_terrain():
    fixture = build_semblance_fight(
        build_status_ability("swift", amount=15, target="self", lasts="turn"), "A..3.....a"
    )
    fixture.apply_action(SemblanceAction(actor=0, strong=False, target=0))
    assert find_cheapest_move_route(fixture.fight, entity_id=0, destination=8).cost == 0

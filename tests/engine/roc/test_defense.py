"""Monster attacks and specials, the five defenses, damage and initiative."""

import pytest
from attrs import evolve

from engine.roc.attack import AttackAction
from engine.roc.defense import AbsorbDamageAction, DefendAction
from engine.roc.defense_reaction import ReactAction
from engine.roc.equipment import ReloadAction
from engine.roc.grapple import GrappleAction
from engine.roc.movement import MoveAction
from engine.systems.monster_abilities import MonsterAbilityAction
from tests.support.roc_combatants import (
    CLAW,
    HOWL,
    SPIT,
    build_fight,
    build_foe,
    build_hero,
    get_health_lost,
    give_status,
)

MONSTER_ATTACK = MonsterAbilityAction(actor=1, ability=0, target=0)


def reach_defense_prompt(map_text="..Aa", **options):
    fixture = build_fight(map_text, ambush_side=1, **options)
    fixture.apply_action(MONSTER_ATTACK)
    return fixture


@pytest.mark.parametrize(("shortfall", "expected_aura"), [(0, 10), (1, 6)])
@pytest.mark.parametrize(
    ("defense_type", "bonus", "expected_capacity", "damage_on_success"),
    [("parry", 3, 6, 3), ("dodge", 2, 6, 0), ("semblance", 4, 6, 0), ("dust", 5, 5, 0)],
)
def test_defense_succeeds_only_at_or_above_attack(
    defense_type, bonus, expected_capacity, damage_on_success, shortfall, expected_aura
):
    fixture = reach_defense_prompt()
    fixture.apply_action(DefendAction(actor=0, defense_type=defense_type), dice=[8, 7 - bonus - shortfall])
    assert fixture.fight.aura[0] == expected_aura
    assert fixture.fight.capacity[0] == expected_capacity
    assert get_health_lost(fixture, entity_id=1) == (0 if shortfall else damage_on_success)


@pytest.mark.parametrize("ability", [SPIT, evolve(CLAW, radius=5)])
def test_parry_is_illegal_against_ranged_or_area_attacks(ability):
    assert "not against" in reach_defense_prompt(a=build_foe(ability)).get_action_error(
        DefendAction(actor=0, defense_type="parry")
    )


def test_dodge_grants_only_a_reaction_without_a_roll():
    fixture = reach_defense_prompt()
    fixture.apply_action(DefendAction(actor=0, defense_type="dodge"), dice=[9, 8])
    assert fixture.get_action_error(ReactAction(actor=0, action=GrappleAction(actor=0, target=1)))
    fixture.apply_action(ReactAction(actor=0, action=MoveAction(actor=0, to=0)))
    assert fixture.fight.at[0] == 0
    assert fixture.fight.count_actions_left(0) == 3


@pytest.mark.parametrize(("costs_health", "expected_vitals"), [(True, (10, 1)), (False, (6, 2))])
def test_failed_resist_may_cost_one_health_instead(costs_health, expected_vitals):
    fixture = reach_defense_prompt()
    fixture.apply_action(DefendAction(actor=0, defense_type="resist"), dice=[7, 6])
    fixture.apply_action(AbsorbDamageAction(actor=0, costs_health=costs_health))
    assert (fixture.fight.aura[0], fixture.fight.health[0]) == expected_vitals


@pytest.mark.parametrize(("health", "expected_outcome"), [(2, "or lose 1 of 2 Health"), (1, "")])
def test_resist_preview_offers_health_only_above_one_health(health, expected_outcome):
    fixture = reach_defense_prompt()
    fixture.fight.health[0] = health
    assert (
        DefendAction(actor=0, defense_type="resist").build_preview(fixture.fight).outcome == expected_outcome
    )


def test_enhanced_defense_adds_its_bonus_at_a_resource_cost():
    fixture = reach_defense_prompt()
    fixture.apply_action(DefendAction(actor=0, defense_type="semblance", is_enhanced=True), dice=[2, 2, 7])
    fixture.apply_action(MONSTER_ATTACK)
    fixture.apply_action(DefendAction(actor=0, defense_type="dust", is_enhanced=True), dice=[4, 5])
    assert fixture.fight.aura[0] == 9
    assert fixture.fight.capacity[0] == 4


def test_defense_is_illegal_without_its_resource():
    fixture = reach_defense_prompt()
    fixture.fight.aura[0] = fixture.fight.capacity[0] = 0
    assert fixture.get_action_error(DefendAction(actor=0, defense_type="semblance")) == "needs Aura"
    assert fixture.get_action_error(DefendAction(actor=0, defense_type="dust")) == "needs 1 Capacity"


def test_defense_margin_of_five_allows_a_counter_with_a_shared_attribute():
    fixture = reach_defense_prompt()
    fixture.apply_action(DefendAction(actor=0, defense_type="parry"), dice=[8, 8])
    assert fixture.fight.question.kind == "turn"
    fixture.apply_action(MONSTER_ATTACK)
    fixture.apply_action(DefendAction(actor=0, defense_type="parry"), dice=[9, 8])
    assert (
        fixture.get_action_error(
            ReactAction(actor=0, action=AttackAction(actor=0, target=1, attack_type="ranged"))
        )
        == "it shares no attribute with the defense"
    )
    assert fixture.get_action_error(ReactAction(actor=0, action=ReloadAction(actor=0)))
    assert fixture.get_action_error(ReactAction(actor=0, action=GrappleAction(actor=0, target=1))) is None
    fixture.apply_action(
        ReactAction(actor=0, action=AttackAction(actor=0, target=1, attack_type="melee")), dice=[5, 5, 1]
    )
    assert get_health_lost(fixture, entity_id=1) == 3 + 4
    assert "roc.defend.counter" in fixture.used_rule_ids


def test_cover_adds_five_against_a_shot():
    fixture = reach_defense_prompt("AT..a", a=build_foe(SPIT))
    fixture.apply_action(DefendAction(actor=0, defense_type="semblance"), dice=[3, 3])
    assert fixture.fight.aura[0] == 10


def test_damage_beyond_aura_reduces_health_until_helpless():
    fixture = build_fight("Aa.B", ambush_side=1)
    fixture.fight.aura[0] = 3
    for expected_health in (1, 0):
        fixture.apply_action(MonsterAbilityAction(actor=2, ability=0, target=0))
        fixture.apply_action(DefendAction(actor=0, defense_type="dodge"), dice=[2, 2])
        assert fixture.fight.aura[0] == 0
        assert fixture.fight.health[0] == expected_health
    assert fixture.fight.defeat_states == {0: "down"}
    assert (
        fixture.get_action_error(MonsterAbilityAction(actor=2, ability=0, target=1))
        == "no major actions left"
    )


def test_special_hits_only_on_a_roll_below_its_threshold():
    fixture = build_fight(ambush_side=1, a=build_foe(HOWL))
    fixture.apply_action(MONSTER_ATTACK, dice=[4, 5])
    fixture.apply_action(MONSTER_ATTACK, dice=[4, 4])
    assert fixture.fight.aura[0] == 8


@pytest.mark.parametrize(
    ("status", "ability", "expected_threshold"),
    [("blinded", CLAW, 10), ("disarmed", CLAW, 10), ("confused", CLAW, 15), ("confused", HOWL, 10)],
)
def test_status_lowers_only_the_matching_threshold(status, ability, expected_threshold):
    fixture = build_fight(a=build_foe(ability))
    reference = build_fight(a=build_foe(ability, attack=expected_threshold, special=expected_threshold))
    give_status(fixture, entity_id=1, status=status)
    rules = fixture.fight.rules
    expected = rules.forecast_monster_attack(reference.fight, 1, ability, victim=0)
    assert rules.forecast_monster_attack(fixture.fight, 1, ability, victim=0) == expected


def test_disarmed_foe_recovers_its_weapon_with_a_spare_action():
    fixture = build_fight("A...a", ambush_side=1)
    give_status(fixture, entity_id=1, status="disarmed")
    fixture.end_side_turn()
    assert "disarmed" not in fixture.fight.statuses[1]


def test_fury_grows_with_cool():
    fixture = reach_defense_prompt(cool=3, a=build_foe(fury=3))
    assert AttackAction(actor=0, target=1, attack_type="melee").build_roll(fixture.fight).threshold == 18
    fixture.apply_action(DefendAction(actor=0, defense_type="dodge"), dice=[2, 2, 2, 2, 2])
    assert "vs Attack 24 (+9 fury)" in fixture.log_text


def test_foe_spends_one_action_per_increment_moved():
    fixture = build_fight("A.......a", ambush_side=1)
    fixture.apply_action(MonsterAbilityAction(actor=1, ability=0, target=0, approach_square=1))
    fixture.apply_action(DefendAction(actor=0, defense_type="dodge"), dice=[2, 2])
    assert fixture.fight.active_side == 0


@pytest.mark.parametrize(
    ("engaged", "dice", "expected_side"), [(False, (4, 4), 1), (False, (4, 5), 0), (True, (5, 5), 1)]
)
def test_initiative_must_be_higher_than_the_best_speed(engaged, dice, expected_side):
    assert build_fight(A=build_hero(), opening=dice, engaged=engaged).fight.active_side == expected_side

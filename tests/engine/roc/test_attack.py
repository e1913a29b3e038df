"""Attack rolls, the six attack types, action costs and tier picks."""

import pytest

from engine.presentation.presenter import get_presenter
from engine.roc.attack import AttackAction
from engine.roc.attack_resolution import PickTierAction
from engine.roc.empower import EmpowerAction
from engine.roc.equipment import RecoverWeaponAction, ReloadAction
from engine.roc.movement import MoveAction
from tests.support.roc_combatants import build_fight, build_foe, build_hero, get_health_lost, give_status

MELEE = AttackAction(actor=0, target=1, attack_type="melee")
SHOT = AttackAction(actor=0, target=1, attack_type="ranged")


def test_accuracy_equal_to_defense_misses():
    fixture = build_fight()
    fixture.apply_action(MELEE, dice=[4, 5])
    assert get_health_lost(fixture, entity_id=1) == 0


def test_accuracy_one_above_defense_hits():
    fixture = build_fight()
    fixture.apply_action(MELEE, dice=[5, 5, 2])
    assert get_health_lost(fixture, entity_id=1) == 5
    assert "[5,5] +3 STR +2 AGI = 15 to beat Defense 14, hit" in fixture.log_text


def test_natural_20_hits_any_defense_with_its_new_cool_die():
    fixture = build_fight(a=build_foe(defense=99))
    fixture.apply_action(MELEE, dice=[10, 10, 3, 1, 1])
    assert fixture.fight.cool == 1
    assert get_health_lost(fixture, entity_id=1) == 5
    assert fixture.fight.question.kind == "turn"
    assert "roc.natural-20" in fixture.used_rule_ids


@pytest.mark.parametrize(("cool", "expected_cool"), [(0, 0), (2, 1)])
def test_natural_2_misses_at_a_cost_of_one_cool(cool, expected_cool):
    fixture = build_fight(cool=cool, a=build_foe(defense=1))
    fixture.apply_action(MELEE, dice=[1, 1, *[10] * cool])
    assert fixture.fight.cool == expected_cool
    assert get_health_lost(fixture, entity_id=1) == 0


def test_each_cool_adds_one_die_to_both_attack_rolls():
    fixture = build_fight(cool=2)
    roll_event = next(
        event for event in fixture.apply_action(MELEE, dice=[2, 2, 3, 3, 1, 2, 3]) if hasattr(event, "result")
    )
    assert roll_event.cool == 2
    assert roll_event.result.total == 15
    assert get_health_lost(fixture, entity_id=1) == 9


def test_advantage_ignores_a_natural_2_in_the_discarded_dice():
    fixture = build_fight()
    give_status(fixture, entity_id=0, status="inspired")
    fixture.apply_action(MELEE, dice=[1, 1, 9, 1])
    assert get_health_lost(fixture, entity_id=1) == 4
    assert "roc.advantage" in fixture.used_rule_ids


def test_disadvantage_ignores_a_natural_20_in_the_discarded_dice():
    fixture = build_fight()
    give_status(fixture, entity_id=0, status="blinded")
    fixture.apply_action(MELEE, dice=[10, 10, 1, 1])
    assert fixture.fight.cool == 0


@pytest.mark.parametrize(
    ("attack", "reach_squares", "bonus", "damage_dice", "damage", "capacity_cost"),
    [
        (MELEE, 1, 5, [2], 5, 0),
        (SHOT, 12, 7, [2], 2, 1),
        (AttackAction(actor=0, target=1, attack_type="thrown"), 6, 5, [2], 2, 0),
        (AttackAction(actor=0, target=1, attack_type="unarmed"), 1, 4, [], 3, 0),
        (AttackAction(actor=0, target=1, attack_type="semblance"), 6, 6, [], 4, 0),
        (AttackAction(actor=0, target=1, attack_type="phial", element="fire"), 6, 6, [], 5, 2),
    ],
)
def test_attack_type_matches_its_rule_values(
    attack, reach_squares, bonus, damage_dice, damage, capacity_cost
):
    assert (
        build_fight("A" + "." * reach_squares + "a", A=build_hero("fire")).get_action_error(attack)
        == "out of reach"
    )
    fixture = build_fight("A" + "." * (reach_squares - 1) + "a", A=build_hero("fire"))
    fixture.apply_action(attack, dice=[5, 10 - bonus, *damage_dice])
    if attack.attack_type == "semblance":
        fixture.apply_action(EmpowerAction(actor=0, spends_aura=False))
    assert get_health_lost(fixture, entity_id=1) == damage
    assert fixture.fight.capacity[0] == 6 - capacity_cost
    assert f"roc.attack.{attack.attack_type}" in fixture.used_rule_ids


def test_martial_arts_improves_the_unarmed_attack():
    fixture = build_fight(A=build_hero(specializations=("martial-arts",), perception=5))
    fixture.apply_action(AttackAction(actor=0, target=1, attack_type="unarmed"), dice=[3, 4, 6])
    assert get_health_lost(fixture, entity_id=1) == 9


def test_thrown_weapon_disarms_until_recovered():
    fixture = build_fight("A...a")
    fixture.apply_action(AttackAction(actor=0, target=1, attack_type="thrown"), dice=[2, 2])
    assert fixture.get_action_error(SHOT) == "the weapon is not in hand"
    assert fixture.get_action_error(RecoverWeaponAction(actor=0)) == "it lies out of reach"
    fixture.apply_action(RecoverWeaponAction(actor=0, approach_square=3))
    assert "disarmed" not in fixture.fight.statuses[0]


def test_third_action_cannot_be_major():
    fixture = build_fight(".Aa")
    fixture.apply_action(MELEE, dice=[2, 2])
    fixture.apply_action(MELEE, dice=[2, 2])
    assert fixture.get_action_error(MELEE) == "no major actions left"
    assert fixture.get_action_error(MoveAction(actor=0, to=0)) is None


def test_staggered_character_has_one_action_fewer():
    fixture = build_fight()
    give_status(fixture, entity_id=0, status="staggered")
    assert fixture.fight.count_actions_left(0) == 2


def test_charge_above_the_maximum_is_rejected():
    fixture = build_fight()
    assert fixture.get_action_error(AttackAction(actor=0, target=1, attack_type="melee", charge=4))


def test_charge_with_boost_spends_both_major_actions():
    fixture = build_fight()
    fixture.apply_action(
        AttackAction(actor=0, target=1, attack_type="melee", charge=3, boost=True), dice=[3, 3, 1]
    )
    assert get_health_lost(fixture, entity_id=1) == 7
    assert fixture.fight.capacity[0] == 2
    assert fixture.fight.count_major_actions_left(0) == 0
    assert {"roc.charge", "roc.boost"} <= fixture.used_rule_ids


def test_invalid_reload_is_rejected():
    fixture = build_fight(A=build_hero("fire", "ice", gains=("capacity", "capacity")))
    assert fixture.get_action_error(ReloadAction(actor=0, colours=("fire",))) == "Capacity is full"
    assert (
        fixture.get_action_error(ReloadAction(actor=0, colours=("fire", "ice")))
        == "two colours need Mixed Capacity"
    )


def test_reload_restores_capacity_up_to_the_maximum():
    fixture = build_fight(A=build_hero("fire", "ice", gains=("capacity", "capacity")))
    fixture.fight.capacity[0] = 0
    fixture.apply_action(ReloadAction(actor=0, colours=("ice",)))
    assert fixture.fight.capacity[0] == 6
    assert fixture.fight.loaded[0] == ("ice",)
    fixture.apply_action(ReloadAction(actor=0, colours=("ice",)))
    assert fixture.fight.capacity[0] == 8


def test_mixed_capacity_loads_two_colours():
    fixture = build_fight(A=build_hero("fire", "ice", specializations=("mixed-capacity",)))
    assert fixture.fight.loaded[0] == ("fire", "ice")


def test_cover_needs_an_obstacle_on_the_shooters_side():
    assert SHOT.build_roll(build_fight("A..Ta.").fight).threshold == 19
    assert SHOT.build_roll(build_fight("A...aT").fight).threshold == 14


def test_wall_blocks_a_ranged_attack():
    assert build_fight("A.#.a").get_action_error(SHOT) == "no line of sight"


def hit_by_margin(margin, map_text="Aa..", **combatants):
    """Return a fixture in which a melee attack has beaten Defense by `margin`, before any tier pick."""
    damage_dice = [1] if margin < 5 else []  # with no pick, the damage is rolled immediately
    fixture = build_fight(map_text, a=build_foe(defense=24 - margin, critical=2), **combatants)
    fixture.apply_action(MELEE, dice=[10, 9, *damage_dice])
    return fixture


@pytest.mark.parametrize(
    ("margin", "pick_count"), [(5, 1), (9, 1), (10, 2), (14, 2), (15, 3), (19, 3), (20, 4)]
)
def test_each_five_of_margin_grants_one_pick(margin, pick_count):
    fixture = hit_by_margin(margin)
    for _ in range(pick_count - 1):
        fixture.apply_action(PickTierAction(actor=0, pick="critical"))
    fixture.apply_action(PickTierAction(actor=0, pick="critical"), dice=[1] * (1 + 2 * pick_count))
    assert get_health_lost(fixture, entity_id=1) == 4 + 2 * pick_count


def test_margin_of_four_grants_no_pick():
    assert hit_by_margin(margin=4).fight.question.kind == "turn"


def test_pick_must_be_unused_within_the_current_tier():
    fixture = hit_by_margin(margin=14)
    assert fixture.get_action_error(PickTierAction(actor=0, pick="stun")) == "needs a +15 pick"
    fixture.apply_action(PickTierAction(actor=0, pick="stagger"))
    assert fixture.get_action_error(PickTierAction(actor=0, pick="stagger")) == "already picked"
    assert fixture.get_action_error(PickTierAction(actor=0, pick="maximize")) == "needs a +10 pick"
    fixture.apply_action(PickTierAction(actor=0, pick="confuse"), dice=[1])
    assert fixture.fight.statuses[1].keys() == {"staggered", "confused"}


def test_maximize_applies_to_critical_dice():
    fixture = hit_by_margin(margin=10)
    fixture.apply_action(PickTierAction(actor=0, pick="maximize"))
    fixture.apply_action(PickTierAction(actor=0, pick="critical"))
    assert get_health_lost(fixture, entity_id=1) == 21


def test_only_permanent_tier_statuses_outlast_the_next_turn():
    fixture = hit_by_margin(margin=20)
    for pick in ("stun", "cleave", "cripple"):
        fixture.apply_action(PickTierAction(actor=0, pick=pick))
    fixture.apply_action(PickTierAction(actor=0, pick="stagger"), dice=[1])
    fixture.end_side_turn()
    assert fixture.fight.turn == 2
    assert fixture.fight.statuses[1].keys() == {"cleaved", "crippled"}
    assert (
        "Defense -1 · Attack 10"
        in get_presenter(fixture.fight).build_status_panel(fixture.fight, 1).details[0]
    )


def test_dispatch_skips_the_remaining_picks():
    fixture = hit_by_margin(margin=20)
    fixture.apply_action(PickTierAction(actor=0, pick="dispatch"))
    assert fixture.fight.outcome.result == "Victory"


def test_collateral_hits_adjacent_foes_with_no_higher_defense():
    fixture = hit_by_margin(margin=10, map_text="Aab\n..c", b=build_foe(defense=14), c=build_foe(defense=15))
    fixture.apply_action(PickTierAction(actor=0, pick="collateral"))
    fixture.apply_action(PickTierAction(actor=0, pick="stagger"), dice=[2])
    assert [get_health_lost(fixture, entity_id) for entity_id in (1, 2, 3)] == [5, 5, 0]
    assert "staggered" in fixture.fight.statuses[2]
    assert fixture.fight.earned_cool_sources == ("crossfire",)

"""Dust cartridges: loading, spending and the effect of each kind."""

import pytest
from attrs import evolve

from engine.d6.attack import AttackAction, BreakBarrierAction
from engine.d6.character_action import UseDustAction
from engine.d6.config import CustomDust
from engine.d6.dust import Cartridge
from engine.d6.equipment import LoadDustAction, TransformAction, build_full_dust_load_action
from engine.d6.movement import MoveAction, find_cheapest_move_route
from engine.dice.amount import Amount
from engine.grid.bitboard import encode_square
from engine.model.abilities import Effect
from engine.offers import menu_for
from engine.systems.monster_abilities import MonsterAbilityAction, plan_ability_action
from engine.systems.status_effects import set_status
from tests.support.d6_combatants import build_fight, build_grimm, build_hero


def build_dust_fight(map_text, combatants=None, **loaded):
    return build_fight(
        map_text,
        {"A": build_hero(loaded={kind.replace("_", "-"): count for kind, count in loaded.items()})}
        | (combatants or {}),
    )


def build_cartridges(kind, target=1, count=1):
    return (Cartridge(kind, target),) * count


def test_each_fire_cartridge_adds_two_dice():
    fixture = build_dust_fight("A.a", fire=3)
    fixture.apply_action(
        AttackAction(actor=0, target=1, dust=build_cartridges("fire", count=2)), dice=[6, 1, 2, 2, 3, 3]
    )
    assert (fixture.fight.health[1], fixture.fight.loaded[0]) == (9, ("fire",))


def test_dust_is_spent_on_a_miss():
    fixture = build_dust_fight("A.a", fire=1, gravity=1)
    fixture.apply_action(
        AttackAction(actor=0, target=1, dust=build_cartridges("fire") + build_cartridges("gravity")), dice=[1]
    )
    assert (fixture.fight.loaded[0], fixture.fight.statuses[1]) == ((), {})


def test_only_loaded_dust_can_be_spent():
    fixture = build_fight("A.a", {"A": build_hero(loaded={"fire": 1}, carried={"fire": 3, "ice": 1})})
    assert (
        fixture.get_action_error(AttackAction(actor=0, target=1, dust=build_cartridges("fire", count=2)))
        == "no more fire Dust in the weapon"
    )


def test_load_beyond_capacity_is_rejected():
    fixture = build_fight("A.a", {"A": build_hero(loaded={"ice": 3}, carried={"wind": 4, "fire": 2})})
    assert fixture.get_action_error(LoadDustAction(actor=0, kinds=("wind",) * 4)) == "no room in the weapon"


def test_full_load_fills_weapon_for_one_action():
    fixture = build_fight("A.a", {"A": build_hero(loaded={"ice": 3}, carried={"wind": 4, "fire": 2})})
    fixture.apply_action(build_full_dust_load_action(fixture.fight, entity_id=0, preferred_kind="fire"))
    assert fixture.fight.loaded[0] == ("ice",) * 3 + ("fire", "fire", "wind")
    assert (fixture.fight.carried[0], fixture.fight.count_actions_left(0)) == (("wind",) * 3, 1)


@pytest.mark.parametrize(("face", "stunned"), [(5, True), (6, False)])
def test_electricity_forces_one_resist_roll_even_on_miss(face, stunned):
    fixture = build_dust_fight("A.a", electricity=2)
    fixture.apply_action(
        AttackAction(actor=0, target=1, dust=build_cartridges("electricity", count=2)), dice=[1, face]
    )
    assert ("stunned" in fixture.fight.statuses[1]) == stunned


def test_stun_blocks_only_actions_for_one_turn():
    fixture = build_dust_fight("Aa.", electricity=1)
    fixture.apply_action(UseDustAction(actor=0, dust=build_cartridges("electricity")), dice=[1])
    fixture.end_side_turn()
    assert fixture.get_action_error(MonsterAbilityAction(actor=1, ability=0, target=0)) == "stunned"
    assert fixture.get_action_error(MoveAction(actor=1, to=encode_square(2, 0))) is None
    fixture.end_side_turn()
    fixture.end_side_turn()
    assert fixture.get_action_error(MonsterAbilityAction(actor=1, ability=0, target=0)) is None


def test_gravity_on_non_attack_action_holds_target_for_one_turn():
    fixture = build_dust_fight("Aa.", gravity=1)
    fixture.apply_action(TransformAction(actor=0, dust=build_cartridges("gravity")), dice=[4])
    fixture.end_side_turn()
    assert fixture.get_action_error(MoveAction(actor=1, to=encode_square(2, 0))) == "held in place"
    assert fixture.get_action_error(MonsterAbilityAction(actor=1, ability=0, target=0)) is None
    fixture.end_side_turn()
    assert "held" not in fixture.fight.statuses[1]


def test_gravity_grounds_a_flyer():
    fixture = build_dust_fight("A.a", {"a": build_grimm(traits={"flying": 0})}, gravity=1)
    fixture.apply_action(AttackAction(actor=0, target=1, dust=build_cartridges("gravity")), dice=[6, 1])
    assert not fixture.fight.is_flying(1)


def test_wind_affects_all_adjacent_entities_except_user():
    fixture = build_dust_fight(
        "Aa.........\n..B........\n.b.........", {"B": build_hero("Bay"), "b": build_grimm("Far")}, wind=1
    )
    # Bay's 3+3 resists; the Grimm's 3+2 does not.
    fixture.apply_action(UseDustAction(actor=0, dust=build_cartridges("wind", target=2)), dice=[3, 3])
    assert [fixture.fight.at[entity_id] for entity_id in range(4)] == [
        0,
        encode_square(2, 1),
        encode_square(7, 0),
        encode_square(1, 2),
    ]


def test_an_obstacle_stops_a_push():
    fixture = build_dust_fight("Aa..T..", wind=1)
    fixture.apply_action(UseDustAction(actor=0, dust=build_cartridges("wind")), dice=[1])
    assert (fixture.fight.at[1], fixture.fight.health[1]) == (encode_square(3, 0), 20)


def test_forced_fall_deals_one_die_per_ten_feet():
    fixture = build_dust_fight("Aa.~.", wind=1)
    fixture.apply_action(UseDustAction(actor=0, dust=build_cartridges("wind")), dice=[1, 4, 5])
    assert (fixture.fight.at[1], fixture.fight.health[1]) == (encode_square(2, 0), 11)
    assert "held" in fixture.fight.statuses[1]


def build_barrier_fight():
    fixture = build_dust_fight(".......\n" * 2 + "A.....a\n" + ".......\n" * 3, ice=1)
    fixture.apply_action(
        UseDustAction(actor=0, dust=(Cartridge("ice", square=encode_square(2, 2), is_vertical=True),))
    )
    return fixture


def test_barrier_is_six_squares_long():
    fixture = build_barrier_fight()
    assert sorted(prop.square for prop in fixture.fight.props.values()) == [
        encode_square(2, y) for y in range(6)
    ]


def test_barrier_blocks_attacks_from_both_sides():
    fixture = build_barrier_fight()
    assert fixture.get_action_error(AttackAction(actor=0, target=1)) == "no line of sight"
    assert plan_ability_action(fixture.fight, monster_id=1, ability_index=0, target=0) is None


def test_climbing_barrier_costs_two_ap_at_power_three():
    fixture = build_barrier_fight()
    assert find_cheapest_move_route(fixture.fight, entity_id=0, destination=encode_square(2, 2)).cost == 2
    fixture.apply_action(MoveAction(actor=0, to=encode_square(2, 2)))
    assert fixture.get_action_error(AttackAction(actor=0, target=1)) is None


def test_break_barrier_action_removes_one_square():
    fixture = build_barrier_fight()
    [barrier_id] = [
        prop_id for prop_id, prop in fixture.fight.props.items() if prop.square == encode_square(2, 2)
    ]
    fixture.apply_action(BreakBarrierAction(actor=0, barrier=barrier_id))
    assert len(fixture.fight.props) == 5
    assert plan_ability_action(fixture.fight, monster_id=1, ability_index=0, target=0) is not None


def test_monster_menu_offers_breaking_adjacent_barrier():
    fixture = build_dust_fight("A...a", ice=1)
    fixture.apply_action(UseDustAction(actor=0, dust=(Cartridge("ice", square=3, is_vertical=True),)))
    fixture.end_side_turn()
    [item] = [item for item in menu_for(fixture.fight, 1).options if item.label == "Break the ice"]
    fixture.apply_action(item.action)
    assert not fixture.fight.props


def test_barrier_placement_range_is_thirty_feet():
    fixture = build_dust_fight("A........a", ice=1)
    assert fixture.get_action_error(UseDustAction(actor=0, dust=(Cartridge("ice", square=6),))) is None
    assert (
        fixture.get_action_error(UseDustAction(actor=0, dust=(Cartridge("ice", square=7),))) == "out of reach"
    )


def test_platform_blocks_melee_until_next_team_turn_ends():
    fixture = build_dust_fight("Aa", hard_light=1)
    fixture.apply_action(UseDustAction(actor=0, dust=(Cartridge("hard-light", square=0),)))
    fixture.end_side_turn()
    assert fixture.get_action_error(MonsterAbilityAction(actor=1, ability=0, target=0)) == "too high to reach"
    fixture.end_side_turn()
    assert fixture.fight.props
    fixture.end_side_turn()
    assert (fixture.fight.props, fixture.fight.aura[0]) == ({}, 12)


def test_expired_platform_over_gap_drops_occupant():
    fixture = build_dust_fight("A~~~.a", hard_light=1)
    fixture.apply_action(UseDustAction(actor=0, dust=(Cartridge("hard-light", square=2),)))
    assert find_cheapest_move_route(fixture.fight, entity_id=0, destination=4).cost == 0
    fixture.apply_action(MoveAction(actor=0, to=2))
    fixture.end_side_turn()
    fixture.end_side_turn()
    fixture.end_side_turn(dice=[2, 3])
    assert fixture.fight.aura[0] == 7
    assert fixture.fight.at[0] in (0, 4)


def test_dust_on_transform_uses_previous_mode():
    fixture = build_fight("A..a", {"A": build_hero(loaded={"gravity": 1})})
    # The rifle's 2+3 meets dodge 5; the blade's 2+1 would not.
    fixture.apply_action(TransformAction(actor=0, dust=(Cartridge("gravity", target=1),)), dice=[2])
    assert ("held" in fixture.fight.statuses[1], fixture.fight.weapon_modes[0]) == (True, "melee")


def test_dust_attack_removes_hidden_status():
    fixture = build_fight("A..a", {"A": build_hero(loaded={"fire": 1})})
    set_status(fixture.fight, 0, "hidden", until=2)
    fixture.apply_action(UseDustAction(actor=0, dust=(Cartridge("fire", target=1),)), dice=[1])
    assert "hidden" not in fixture.fight.statuses[0]


def test_gravity_ignores_height_field():
    fixture = build_fight("A..a", {"A": build_hero(loaded={"gravity": 1})})
    fixture.apply_action(UseDustAction(actor=0, dust=(Cartridge("gravity", target=1, height=5),)), dice=[6])
    assert "held" in fixture.fight.statuses[1]


def build_custom_dust_fight(resist):
    fixture = build_dust_fight("A.a", tar=2)
    tar = CustomDust("burns", (Effect("deal", Amount(0, 3)),), resist)
    fixture.fight.config = evolve(fixture.fight.config, dust={"tar": tar})
    return fixture


@pytest.mark.parametrize(("faces", "health"), [((2, 1), 13), ((1,), 20)])
def test_custom_dust_applies_on_hit_once_per_cartridge(faces, health):
    fixture = build_custom_dust_fight(resist=None)
    fixture.apply_action(AttackAction(actor=0, target=1, dust=build_cartridges("tar", count=2)), dice=faces)
    assert (fixture.fight.health[1], fixture.fight.loaded[0]) == (health, ())


@pytest.mark.parametrize(("face", "health"), [(3, 14), (4, 20)])
def test_resisted_custom_dust_needs_no_hit(face, health):
    fixture = build_custom_dust_fight(resist="power")
    dust_menu = next(item for item in menu_for(fixture.fight, 0).options if item.key == "d").open_submenu()
    assert [(item.key, item.odds, item.outcome) for item in dust_menu.options if "tar" in item.label] == [
        ("b", 0.5, "burns")
    ]
    fixture.apply_action(
        AttackAction(actor=0, target=1, dust=build_cartridges("tar", count=2)), dice=[1, face]
    )
    assert fixture.fight.health[1] == health

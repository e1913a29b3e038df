"""The 28 Dust effects."""

import pytest

from content.library import load_builtin_library
from engine.offers import simulate_action_success
from engine.roc.attack import AttackAction
from engine.roc.attack_resolution import PickTierAction
from engine.roc.defense import DefendAction
from engine.roc.defense_reaction import ReactAction
from engine.roc.movement import MoveAction
from engine.roc.semblance import SemblanceAction, does_dust_effect_require_foe
from engine.roc.warp_dust import WarpToTargetAction
from engine.systems.monster_abilities import MonsterAbilityAction
from tests.support.roc_combatants import (
    HOWL,
    SPIT,
    build_fight,
    build_foe,
    build_hero,
    get_entity_distance,
    get_health_lost,
)

DUST_COLOURS = load_builtin_library().rules["roc"].config.dust
ELEMENT_AND_FORM_BY_EFFECT = {
    getattr(colour, form).name: (element, form)
    for element, colour in DUST_COLOURS.items()
    for form in ("crystal", "round")
}


def build_dust_attack(name, attack_type=None, target=1):
    element, form = ELEMENT_AND_FORM_BY_EFFECT[name]
    return AttackAction(
        actor=0,
        target=target,
        attack_type=attack_type or ("melee" if form == "crystal" else "ranged"),
        element=element,
        form=form,
    )


def hit_with_dust(name, map_text="Aa..", *, extra_dice=(), attack_type=None, **options):
    """Hit with the Dust effect `name` by a margin of 1 and a damage die of 2, then roll `extra_dice`."""
    fixture = build_fight(map_text, A=build_hero(ELEMENT_AND_FORM_BY_EFFECT[name][0]), **options)
    attack = build_dust_attack(name, attack_type)
    fixture.apply_action(attack, dice=[5, 3 if attack.attack_type == "ranged" else 5, 2, *extra_dice])
    assert f"roc.dust.{name}" in fixture.used_rule_ids
    assert fixture.fight.capacity[0] == (4 if attack.attack_type == "ranged" else 5)
    return fixture


@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("fissure", "staggered"),
        ("stun", "staggered"),
        ("whirlpool", "confused"),
        ("scream", "confused"),
        ("rust", "weakened"),
        ("freeze", "held"),
        ("growth", "held"),
        ("star", "blinded"),
        ("charm", "charmed"),
        ("echo", "misled"),
        ("nullifier", "nullified"),
    ],
)
def test_dust_status_from_a_hit_lasts_one_turn(name, status):
    fixture = hit_with_dust(name)
    fixture.end_side_turn()
    assert status in fixture.fight.statuses[1]
    fixture.end_side_turn()
    fixture.apply_action(build_dust_attack(name), dice=[2, 2])
    assert not fixture.fight.statuses[1]


def test_new_dust_status_replaces_the_old():
    fixture = hit_with_dust("scream")
    fixture.apply_action(build_dust_attack("echo"), dice=[5, 3, 1])
    assert list(fixture.fight.statuses[1]) == ["misled"]


def test_round_is_illegal_on_a_melee_attack():
    fixture = build_fight(A=build_hero("fire", "ice"))
    assert fixture.get_action_error(
        AttackAction(actor=0, target=1, attack_type="melee", element="fire", form="round")
    )


def test_dust_attack_requires_the_colour_to_be_loaded():
    fixture = build_fight(A=build_hero("fire", "ice"))
    assert fixture.get_action_error(build_dust_attack("freeze")) == "that Dust is not loaded"


@pytest.mark.parametrize(("name", "damage"), [("incendiary", 9), ("bleed", 6)])
def test_per_die_effect_adds_one_to_each_damage_die(name, damage):
    fixture = build_fight(cool=1, A=build_hero(ELEMENT_AND_FORM_BY_EFFECT[name][0]))
    fixture.apply_action(build_dust_attack(name), dice=[4, 4, 2, 2, 2])
    assert get_health_lost(fixture, entity_id=1) == damage


def test_explosive_collateral_is_available_at_margin_five():
    fixture = build_fight("A.ab...", A=build_hero("fire"))
    fixture.apply_action(build_dust_attack("explosive"), dice=[6, 6])
    fixture.apply_action(PickTierAction(actor=0, pick="collateral"), dice=[4])
    assert get_health_lost(fixture, entity_id=2) == 4
    assert get_entity_distance(fixture, first_id=1, second_id=2) == 3


@pytest.mark.parametrize("name", ["arc", "armor-piercing"])
def test_splash_hits_one_adjacent_foe_with_no_higher_defense(name):
    fixture = hit_with_dust(name, "Aab\n..c", extra_dice=[6], b=build_foe(defense=15))
    assert get_health_lost(fixture, entity_id=2) == 0
    assert get_health_lost(fixture, entity_id=3) == 6


def test_armor_piercing_ignores_cover():
    assert get_health_lost(hit_with_dust("armor-piercing", "A..Ta"), entity_id=1) == 2


def test_featherweight_extends_thrown_reach_without_disarming():
    assert (
        "disarmed"
        not in hit_with_dust("featherweight", "A" + "." * 8 + "a", attack_type="thrown").fight.statuses[0]
    )
    assert build_fight("A" + "." * 9 + "a", A=build_hero("wind")).get_action_error(
        build_dust_attack("featherweight", "thrown")
    )


def test_horizon_extends_ranged_reach():
    assert get_health_lost(hit_with_dust("horizon", "A" + "." * 60 + "a"), entity_id=1) == 2


def test_lash_extends_melee_reach_by_one_increment():
    assert get_health_lost(hit_with_dust("lash", "A.....a"), entity_id=1) == 5
    assert build_fight("A......a", A=build_hero("water")).get_action_error(build_dust_attack("lash"))


def test_kinetic_pushes_one_increment():
    assert get_entity_distance(hit_with_dust("kinetic", "Aa......"), first_id=0, second_id=1) == 4


def test_kinetic_collision_damages_another_foe():
    fixture = hit_with_dust("kinetic", "Aa.b", extra_dice=[3])
    assert get_health_lost(fixture, entity_id=2) == 3
    assert fixture.fight.earned_cool_sources == ("crossfire",)


def test_concussion_moves_the_attacker_even_on_a_miss():
    fixture = build_fight("........Aa", A=build_hero("force"))
    fixture.apply_action(build_dust_attack("concussion"), dice=[2, 2])
    assert get_entity_distance(fixture, first_id=0, second_id=1) == 6
    assert fixture.fight.at[1] == 9


def test_rust_lowers_defense_until_a_hit():
    fixture = hit_with_dust("rust")
    fixture.apply_action(AttackAction(actor=0, target=1, attack_type="melee"), dice=[2, 3, 1])
    assert get_health_lost(fixture, entity_id=1) == 9
    assert fixture.fight.statuses[1] == {}


def test_echo_hides_the_shooter_unless_adjacent():
    fixture = hit_with_dust("echo", "A...a", a=build_foe(SPIT))
    fixture.end_side_turn()
    assert fixture.get_action_error(MonsterAbilityAction(actor=1, ability=0, target=0))
    assert (
        fixture.get_action_error(MonsterAbilityAction(actor=1, ability=0, target=0, approach_square=1))
        is None
    )


def test_chill_lasts_until_an_attack_hits():
    fixture = hit_with_dust("chill")
    fixture.end_side_turn()
    for dice in ((6, 6), (2, 2)):
        fixture.apply_action(MonsterAbilityAction(actor=1, ability=0, target=0))
        fixture.apply_action(DefendAction(actor=0, defense_type="semblance"), dice=dice)
    assert fixture.fight.aura[0] == 8
    assert "chilled" not in fixture.fight.statuses[1]


def test_barrier_ends_on_a_move():
    fixture = hit_with_dust("barrier", ".A..a")
    assert "cover" not in simulate_action_success(fixture.fight, MoveAction(actor=0, to=0)).statuses[0]


def test_barrier_expires_at_the_users_next_turn():
    fixture = hit_with_dust("barrier", ".A..a")
    fixture.end_side_turn()
    assert "cover" in fixture.fight.statuses[0]
    fixture.end_side_turn()
    assert "cover" not in fixture.fight.statuses[0]


def test_attack_on_a_charmed_foe_has_advantage_from_medium_range():
    fixture = build_fight("Aa.....BD", A=build_hero("mind"), a=build_foe(SPIT))
    fixture.apply_action(build_dust_attack("charm", target=3), dice=[5, 5, 1])
    assert [
        AttackAction(entity_id, target=3, attack_type="ranged").build_roll(fixture.fight).advantage
        for entity_id in (1, 2)
    ] == [0, 1]


def test_charmed_foe_can_attack_only_its_charmer():
    fixture = build_fight("Aa.....BD", A=build_hero("mind"), a=build_foe(SPIT))
    fixture.apply_action(build_dust_attack("charm", target=3), dice=[5, 5, 1])
    fixture.end_side_turn()
    assert (
        fixture.get_action_error(MonsterAbilityAction(actor=3, ability=0, target=1)) == "charmed by another"
    )


def test_nullifier_stops_specials_only():
    for ability, is_rejected in ((HOWL, True), (SPIT, False)):
        fixture = hit_with_dust("nullifier", a=build_foe(ability))
        fixture.end_side_turn()
        assert (
            bool(fixture.get_action_error(MonsterAbilityAction(actor=1, ability=0, target=0))) == is_rejected
        )


def test_brambles_damage_any_mover_during_the_targets_next_turn():
    fixture = hit_with_dust("bramble", ".A...a.")
    fixture.apply_action(MoveAction(actor=0, to=0))
    fixture.end_side_turn()
    fixture.apply_action(MonsterAbilityAction(actor=1, ability=0, target=0, approach_square=1), dice=[4])
    assert get_health_lost(fixture, entity_id=1) == 6
    fixture.fight.set_position(0, 2)
    fixture.apply_action(DefendAction(actor=0, defense_type="dodge"), dice=[7, 7])
    fixture.apply_action(ReactAction(actor=0, action=MoveAction(actor=0, to=4)), dice=[3])
    assert fixture.fight.aura[0] == 7
    fixture.end_side_turn()
    assert not fixture.fight.props


def test_rewind_returns_the_target_to_its_turn_start_square():
    fixture = build_fight("A....a", A=build_hero("time"), ambush_side=1)
    fixture.apply_action(MoveAction(actor=1, to=1))
    fixture.end_side_turn()
    fixture.apply_action(build_dust_attack("rewind"), dice=[5, 5, 1])
    assert fixture.fight.at[1] == 5


def test_pause_removes_the_target_from_play_through_the_attackers_next_turn():
    fixture = hit_with_dust("pause")
    fixture.end_side_turn()
    assert fixture.fight.turn == 2
    assert (
        fixture.get_action_error(AttackAction(actor=0, target=1, attack_type="melee"))
        == "nothing can affect it now"
    )
    fixture.end_side_turn()
    assert fixture.get_action_error(MonsterAbilityAction(actor=1, ability=0, target=0)) is None


def test_neutron_pulls_only_lower_defense():
    fixture = hit_with_dust("neutron", "Aa...b.c", b=build_foe(defense=14), c=build_foe(defense=13))
    assert get_entity_distance(fixture, first_id=1, second_id=2) == 4
    assert get_entity_distance(fixture, first_id=1, second_id=3) == 1


@pytest.mark.parametrize(("swaps", "expected_positions"), [(True, {0: 5, 1: 0}), (False, {0: 4, 1: 5})])
def test_warp_applies_the_chosen_mode(swaps, expected_positions):
    fixture = hit_with_dust("warp", "A....a")
    fixture.apply_action(WarpToTargetAction(actor=0, swaps=swaps))
    assert fixture.fight.at == expected_positions


@pytest.mark.parametrize("name", ELEMENT_AND_FORM_BY_EFFECT)
def test_every_effect_is_legal_in_a_phial_or_an_infusion(name):
    element, form = ELEMENT_AND_FORM_BY_EFFECT[name]
    fixture = build_fight("BA..a.", A=build_hero(element))
    infusion_target = 2 if does_dust_effect_require_foe(getattr(DUST_COLOURS[element], form)) else None
    for action, remaining_capacity in (
        (build_dust_attack(name, attack_type="phial", target=2), 3),
        (
            SemblanceAction(
                actor=0, strong=False, target=1, element=element, form=form, infusion_target=infusion_target
            ),
            4,
        ),
    ):
        assert fixture.get_action_error(action) is None
        assert action.get_capacity_cost(fixture.fight) == 6 - remaining_capacity

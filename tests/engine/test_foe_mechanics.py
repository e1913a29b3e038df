"""Weaknesses, area shapes, terrain changes, windups, triggers and the traits that affect target choice."""

import pytest
from attrs import evolve

from engine.d6.attack import AttackAction
from engine.d6.character_action import UseDustAction
from engine.d6.dust import Cartridge
from engine.d6.movement import MoveAction
from engine.dice.amount import Amount
from engine.grid.bitboard import contains_square, encode_square
from engine.model.abilities import Ability, Effect
from engine.model.components import MonsterPhase
from engine.presentation.entity_text import build_intent_preview, format_entity_details
from engine.roc.attack import AttackAction as RocAttackAction
from engine.systems.intents import DeclareIntentAction
from engine.systems.monster_abilities import MonsterAbilityAction
from engine.systems.status_effects import set_status
from tests.support import roc_combatants
from tests.support.d6_combatants import CLAW, build_fight, build_grimm, build_hero

BLAST = Ability("blast", reach=60, radius=5, damage=Amount(0, 4), every=3)
STEAL = Ability("filch", effects=(Effect("steal"),))


def replace_monster_fields(foe, **fields):
    return evolve(foe, monster=evolve(foe.monster, **fields))


def declare_windup(map_text, heroes=None, **fields):
    foe = build_grimm("Wolf", CLAW, evolve(BLAST, windup=True, **fields))
    fixture = build_fight(map_text, {"a": foe} | (heroes or {}), intents=True)
    fixture.apply_action(DeclareIntentAction(len(fixture.fight.profiles) - 1, 1, 0))
    return fixture


def test_weakness_adds_the_previewed_dice_to_a_hit():
    foe = replace_monster_fields(build_grimm(health=40), weaknesses={"fire": 2})
    fixture = build_fight("Aa", {"A": build_hero(loaded={"fire": 1}), "a": foe})
    attack = AttackAction(0, 1, dust=(Cartridge("fire", 1),))
    assert attack.build_preview(fixture.fight).outcome.startswith("5d6")
    fixture.apply_action(attack, dice=(6, 2, 2, 2, 2, 2))
    assert fixture.fight.health[1] == 30


@pytest.mark.parametrize(
    ("cartridge", "dice"),
    [(Cartridge("electricity", 1), (1, 5)), (Cartridge("ice", square=2, is_vertical=True), (5,))],
)
def test_weakness_applies_to_dust_that_needs_no_hit(cartridge, dice):
    foe = replace_monster_fields(build_grimm(), weaknesses={cartridge.kind: 1})
    fixture = build_fight("A..a", {"A": build_hero(loaded={cartridge.kind: 1}), "a": foe})
    fixture.apply_action(UseDustAction(0, dust=(cartridge,)), dice=dice)
    assert fixture.fight.health[1] == 15


def test_weakness_adds_dice_under_roc():
    foe = replace_monster_fields(roc_combatants.build_foe(), weaknesses={"ice": 2})
    fixture = roc_combatants.build_fight(A=roc_combatants.build_hero("ice"), a=foe)
    fixture.apply_action(RocAttackAction(0, 1, "ranged", element="ice", form="round"), dice=(5, 5, 2, 2, 2))
    assert roc_combatants.get_health_lost(fixture, 1) == 6


def test_dust_cannot_target_an_immune_foe():
    foe = replace_monster_fields(build_grimm(), immunities=("fire",))
    fixture = build_fight("Aa", {"A": build_hero(loaded={"fire": 1}), "a": foe})
    assert fixture.get_action_error(AttackAction(0, 1, dust=(Cartridge("fire", 1),))) == "immune to fire Dust"
    foe = replace_monster_fields(roc_combatants.build_foe(), immunities=("ice",))
    fixture = roc_combatants.build_fight(A=roc_combatants.build_hero("ice"), a=foe)
    attack = RocAttackAction(0, 1, "ranged", element="ice", form="round")
    assert fixture.get_action_error(attack) == "immune to ice Dust"


def test_quick_foe_repeats_its_plain_attack_once():
    fixture = build_fight("Aa", {"a": build_grimm(traits={"quick": 1})}, ambush_side=1)
    for _ in range(2):
        fixture.apply_action(MonsterAbilityAction(1, 0, 0), dice=[1])
    assert fixture.get_action_error(MonsterAbilityAction(1, 0, 0)) == "not ready again yet"


def test_quick_foe_has_an_extra_major_action_under_roc():
    fixture = roc_combatants.build_fight(a=roc_combatants.build_foe(traits={"quick": 1}))
    assert fixture.fight.count_major_actions_left(1) == 3


@pytest.mark.parametrize(
    ("map_text", "is_stunned", "damage"), [("Aa..b", False, 2), ("Aa...b", False, 5), ("Aa..b", True, 5)]
)
def test_guardian_reduces_damage_to_nearby_allies(map_text, is_stunned, damage):
    fixture = build_fight(map_text, {"b": build_grimm(traits={"guardian": 3})})
    if is_stunned:
        set_status(fixture.fight, 2, "stunned", until=9)
    fixture.apply_action(AttackAction(0, 1), dice=(6, 5))
    assert fixture.fight.health[1] == 20 - damage


def test_vengeful_foe_damages_every_attacker_but_the_first():
    fixture = build_fight("AB.a", {"B": build_hero("Bay"), "a": build_grimm(traits={"vengeful": 2})})
    fixture.apply_action(AttackAction(0, 2), dice=(6, 1))
    assert "costs Bay 2" in AttackAction(1, 2).build_preview(fixture.fight).warning
    fixture.apply_action(AttackAction(1, 2), dice=(6, 1))
    fixture.apply_action(AttackAction(0, 2), dice=(6, 1))
    assert (fixture.fight.aura[0], fixture.fight.aura[1]) == (12, 10)


@pytest.mark.parametrize(
    ("shape", "radius", "expected"),
    [("line", 5, [".....", ".****", "....."]), ("cone", 15, ["...**", ".****", "...**"])],
)
def test_cone_and_line_extend_from_the_foe(shape, radius, expected):
    fixture = declare_windup(".....\na.A..\n.....", shape=shape, radius=radius, reach=20)
    area = build_intent_preview(fixture.fight, 1).squares
    rows = ["".join(".*"[contains_square(area, encode_square(x, y))] for x in range(5)) for y in range(3)]
    assert rows == expected


def test_line_stops_at_a_wall():
    assert build_intent_preview(declare_windup("aA#..", shape="line").fight, 1).squares == 0b10


def test_enough_damage_interrupts_a_windup():
    fixture = declare_windup("A...a", interrupt=30)
    fixture.apply_action(AttackAction(0, 1), dice=(6, 4))
    assert "2 damage interrupts it" in build_intent_preview(fixture.fight, 1).outcome
    fixture.apply_action(AttackAction(0, 1), dice=(6, 2))
    assert build_intent_preview(fixture.fight, 1).spoiled_reason == "it was interrupted"


def test_tracking_windup_follows_its_target():
    fixture = declare_windup("A......a", tracks=True)
    fixture.apply_action(MoveAction(0, 4))
    assert build_intent_preview(fixture.fight, 1).squares == 0b111000


def test_evaded_windup_rewards_the_foe_and_leaves_fire():
    frenzy = Effect("status", Amount(0, 2), "frenzied", lasts="fight")
    fixture = declare_windup("A......a", terrain="fire", terrain_rounds=1, if_empty=(frenzy,))
    fixture.apply_action(MoveAction(0, 3))
    fixture.end_side_turn()
    fixture.apply_action(fixture.fight.due)
    assert fixture.fight.get_status_amount(1, "frenzied") == 2
    fixture.end_side_turn()
    fixture.apply_action(DeclareIntentAction(1, None, 0))
    fixture.apply_action(MoveAction(0, 1))
    fixture.end_side_turn()
    assert fixture.fight.aura[0] == 10
    fixture.end_side_turn()
    assert not fixture.fight.props


def use_terrain_ability(map_text, terrain):
    fixture = build_fight(map_text, {"a": build_grimm("Wolf", evolve(BLAST, terrain=terrain))}, ambush_side=1)
    fixture.apply_action(MonsterAbilityAction(1, 0, 0), dice=[1])
    return fixture.fight


def test_wall_rises_only_on_empty_squares():
    assert use_terrain_ability(".A..a", "wall").terrain.heights == {0: 10, 2: 10}


def test_pit_never_disconnects_the_map():
    assert use_terrain_ability(".A..a", "pit").board.rows == ("~....",)


def test_smash_removes_cover():
    assert use_terrain_ability("TA.Ta", "smash").board.rows == ("...T.",)


def test_death_triggers_chain_through_those_nearby():
    burst = Ability("burst", radius=5, wild=True, damage=Amount(0, 3), trigger="death")
    foes = {mark: build_grimm("Toad", CLAW, burst, health=3) for mark in "ab"}
    fixture = build_fight("abA...c", foes | {"c": build_grimm()})
    fixture.apply_action(AttackAction(0, 1), dice=(6, 3))
    assert (list(fixture.fight.defeat_states), fixture.fight.aura[0]) == ([1, 2], 9)


@pytest.mark.parametrize(("immunities", "expected_health"), [((), 15), (("fire",), 17)])
def test_fire_spares_a_foe_that_is_immune_to_it(immunities, expected_health):
    spill = Ability("spill", radius=5, damage=Amount(0, 4), terrain="fire", trigger="phase", phase=1)
    foe = build_grimm("Wolf", CLAW, spill, phases=(MonsterPhase(90, "It splits."),))
    fixture = build_fight("Aa", {"a": evolve(foe, monster=evolve(foe.monster, immunities=immunities))})
    fixture.apply_action(AttackAction(0, 1), dice=(6, 3))
    fixture.end_side_turn()
    fixture.end_side_turn()
    assert fixture.fight.health[1] == expected_health


def test_phase_trigger_fires_once():
    quake = Ability("quake", radius=10, damage=Amount(0, 3), trigger="phase", phase=1)
    fixture = build_fight(
        "Aa", {"a": build_grimm("Wolf", CLAW, quake, phases=(MonsterPhase(90, "It roars."),))}
    )
    for _ in range(2):
        fixture.apply_action(AttackAction(0, 1), dice=(6, 3))
    assert fixture.fight.aura[0] == 9


def test_announced_round_trigger_fires_once():
    omen = Ability("omen", radius=60, damage=Amount(0, 3), trigger="round", round=2)
    fixture = build_fight("A..a", {"a": build_grimm("Seer", CLAW, omen)})
    assert "omen comes as round 2 begins" in fixture.log_text
    assert "Omen, as round 2 begins: 3 damage in 60 ft; no roll" in format_entity_details(fixture.fight, 1)
    aura_by_turn = []
    for _ in range(4):
        fixture.end_side_turn()
        aura_by_turn.append(fixture.fight.aura[0])
    assert aura_by_turn == [12, 9, 9, 9]


@pytest.fixture
def theft_fixture():
    combatants = {
        "A": build_hero(loaded={"fire": 2}),
        "a": build_grimm("Thief", CLAW, STEAL, health=3),
        "b": build_grimm(),
    }
    fixture = build_fight("Aa..b", combatants, ambush_side=1)
    fixture.apply_action(MonsterAbilityAction(1, 1, 0), dice=[6])
    fixture.end_side_turn()
    assert fixture.fight.loaded[0] == ()
    return fixture


def test_defeating_a_thief_returns_the_dust(theft_fixture):
    theft_fixture.apply_action(AttackAction(0, 1), dice=(6, 3))
    assert theft_fixture.fight.loaded[0] == ("fire", "fire")


@pytest.mark.parametrize(("is_held", "defeat_states"), [(False, {1: "withdrawn"}), (True, {})])
def test_thief_escapes_after_its_next_turn_unless_held(theft_fixture, is_held, defeat_states):
    if is_held:
        set_status(theft_fixture.fight, 1, "held", until=2)
    theft_fixture.end_side_turn()
    theft_fixture.end_side_turn()
    assert (theft_fixture.fight.defeat_states, theft_fixture.fight.loaded[0]) == (defeat_states, ())

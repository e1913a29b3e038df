"""Footprints larger than one square, under both rulesets."""

from random import Random

import pytest
from attrs import evolve

from ai.playtest.autoplay import assign_policies
from content.factories import combatants
from content.library import load_builtin_library
from engine.d6.attack import AttackAction
from engine.d6.character_action import UseDustAction
from engine.d6.dust import Cartridge
from engine.dice.amount import Amount
from engine.grid.bitboard import contains_square, encode_square, iterate_squares
from engine.grid.board import TEAM_START, Prop
from engine.grid.footprint import get_footprint_mask
from engine.grid.large_footprint_terrain import build_giant_terrain
from engine.grid.pathfinding import flood_fill
from engine.grid.terrain import build_terrain
from engine.model.abilities import Ability
from engine.model.action_context import ActionContext
from engine.roc.grapple import GrappleAction
from engine.runner import FightRunner
from engine.setup.scenario_builder import Encounter, FoeWave, build_scenario
from engine.systems.movement import add_props_to_board, compute_push_result, swap_positions
from engine.systems.targeting import get_attack_target_error, list_entities_in_area
from tests.support import d6_combatants as d6
from tests.support import roc_combatants as roc
from tests.support.fight_fixture import play_policy_action
from tests.support.invariants import check_invariants

LIBRARY = load_builtin_library()
BOTH_RULESETS = pytest.mark.parametrize("rules", ["d6", "roc"])


def resize_combatant(combatant, size):
    return evolve(combatant, monster=evolve(combatant.monster, size=size))


def build_fight(rules, map_text, size=2, **options):
    """Hero 0 is on `A`, and the giant 1 is anchored on `a` if `size` is 2, or centred on it if 3."""
    if rules == "d6":
        return d6.build_fight(map_text, {"a": resize_combatant(d6.build_grimm(), size)}, **options)
    return roc.build_fight(map_text, a=resize_combatant(roc.build_foe(), size), **options)


def can_reach(fight, x, y):
    return contains_square(fight.rules.reachable(fight, 1), encode_square(x, y))


@BOTH_RULESETS
def test_reach_is_measured_to_the_nearest_square(rules):
    fight = build_fight(rules, "....\n.a..\n....\n...A", size=3).fight
    assert fight.get_footprint(1).bit_count() == 9
    assert fight.get_entity_distance(0, 1) == fight.get_entity_distance(1, 0) == 1
    assert get_attack_target_error(fight, 0, fight.at[0], 1, reach=5) is None
    assert get_attack_target_error(fight, 1, fight.at[1], 0, reach=5) is None


def test_any_visible_square_can_be_shot():
    fixture = build_fight("d6", "a.###.\n.....A")
    assert fixture.get_action_error(AttackAction(0, 1)) is None
    assert build_fight("d6", "a..#..\n...#.A").get_action_error(AttackAction(0, 1)) == "no line of sight"


@BOTH_RULESETS
def test_giant_crosses_tight_terrain_without_stopping(rules):
    fight = build_fight(rules, "a.T#...\n..T....\n...#..A", ambush_side=1).fight
    assert can_reach(fight, 1, 0)
    assert can_reach(fight, 4, 0)
    assert not any(can_reach(fight, x, y) for x in (2, 3) for y in range(3))


@BOTH_RULESETS
def test_enemy_blocks_the_whole_width(rules):
    assert not can_reach(build_fight(rules, "a......\n...A...", ambush_side=1).fight, 4, 0)


def test_ice_blocks_the_whole_width():
    fight = build_fight("d6", "a.......\n.......A", ambush_side=1).fight
    assert can_reach(fight, 4, 0)
    add_props_to_board(fight, Prop("barrier", "ice", encode_square(3, 1), top_height=10))
    assert not can_reach(fight, 4, 0)


def test_platform_cannot_lift_a_giant():
    hero = d6.build_hero(loaded={"hard-light": 1})
    fixture = d6.build_fight("a.A\n...", {"A": hero, "a": resize_combatant(d6.build_grimm(), 2)})
    action = UseDustAction(0, dust=(Cartridge("hard-light", square=encode_square(1, 1)),))
    assert fixture.get_action_error(action) == "too large to lift"


@BOTH_RULESETS
def test_area_catches_a_giant_once_by_any_square(rules):
    fight = build_fight(rules, "a....\n....A").fight
    blast = Ability(radius=5, damage=Amount(1))
    assert list_entities_in_area(fight, 0, blast, centre=encode_square(1, 1)) == [1]
    assert list_entities_in_area(fight, 0, blast, centre=encode_square(2, 1)) == [1]
    assert list_entities_in_area(fight, 0, blast, centre=encode_square(3, 1)) == []


@BOTH_RULESETS
@pytest.mark.parametrize(
    ("map_text", "x", "fell_into_gap", "collided_entity"),
    [("a.....\n....#A", 2, False, None), ("a.....\n....A.", 2, False, 0), ("a..~~.\n...~~A", 2, True, None)],
)
def test_push_stops_at_the_leading_edge(rules, map_text, x, fell_into_gap, collided_entity):
    push = compute_push_result(build_fight(rules, map_text).fight, 1, 1, feet=30)
    assert (push.destination, push.fell_into_gap, push.collided_entity) == (x, fell_into_gap, collided_entity)


@BOTH_RULESETS
def test_swap_moves_each_to_the_nearest_square_that_fits(rules):
    fixture = build_fight(rules, "a.....\n.....A")
    swap_positions(fixture.fight, ActionContext(fixture.dice), "house.ability", 0, 1)
    assert fixture.fight.at == {0: 0, 1: 4}
    check_invariants(fixture.fight)


def test_rider_is_carried_beside_the_footprint():
    fixture = roc.build_fight("a.......\n........\nA.......", a=resize_combatant(roc.build_foe(threat=2), 2))
    fixture.apply_action(GrappleAction(0, 1), dice=(9, 9))
    fixture.end_side_turn()
    fixture.apply_action(fixture.fight.rules.move(1, 3))
    assert 0 in fixture.fight.grapples
    assert fixture.fight.get_entity_distance(0, 1) == 1


def test_giant_shrinks_on_a_map_without_room():
    assert build_fight("d6", "A..a..\n......", size=3).fight.get_size(1) == 2


@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize("map_id", LIBRARY.maps)
def test_every_standing_square_of_a_builtin_map_is_connected_to_the_team(map_id, size):
    """Use moves of 25 ft and a leap of 5 ft, those of the slowest built-in giant."""
    board = combatants.build_board(LIBRARY, map_id)
    terrain = build_giant_terrain(build_terrain(board, ()), size)
    team_squares = board.get_map_symbol_mask(TEAM_START)
    frontier = reached = sum(
        1 << anchor
        for anchor in iterate_squares(terrain.standing)
        if get_footprint_mask(anchor, size, 1) & team_squares
    )
    while frontier:
        destinations = 0
        for anchor in iterate_squares(frontier):
            destinations |= flood_fill(terrain, anchor, 0, 5, 5)[-1]
        frontier = destinations & terrain.standing & ~reached
        reached |= frontier
    assert reached == terrain.standing


@BOTH_RULESETS
@pytest.mark.parametrize("seed", range(6))
def test_footprints_never_overlap_each_other_or_walls(rules, seed):
    rng, catalog = Random(seed), combatants.build_encounter_catalog(LIBRARY, rules)
    waves = (FoeWave("death-stalker"), FoeWave("beowolf", 2), FoeWave("beowolf", round=2))
    scenario = build_scenario(
        catalog,
        LIBRARY.rules[rules],
        Encounter("Giants", foes=waves),
        "Test",
        combatants.build_team(LIBRARY, list(LIBRARY.teams)[seed % len(LIBRARY.teams)], rules),
        level=1,
        difficulty="easy",
        seed=seed,
    )
    participants = tuple(
        evolve(member, combatant=resize_combatant(member.combatant, rng.randint(2, 3)))
        if member.combatant.profile.id == "beowolf"
        else member
        for member in scenario.participants
    )
    scenario = evolve(scenario, participants=participants)
    policy = "random" if seed % 2 else "tactician"
    controllers = assign_policies(scenario, policy, policy)
    runner, _ = FightRunner.start_fight(LIBRARY.rules[rules], scenario, seed, controllers)
    while runner.fight.question and runner.fight.round < 5:
        check_invariants(runner.fight)
        play_policy_action(runner)

"""Interactions between giants, parts, thieves, arrivals, grapples and changes to the map."""

import pytest
from attrs import evolve

from engine.dice.amount import Amount
from engine.grid.bitboard import decode_square
from engine.grid.board import Prop
from engine.model.abilities import Ability
from engine.model.action_context import ActionContext
from engine.model.body_parts import Part
from engine.model.components import StolenDust
from engine.model.events import MoveEvent
from engine.model.goals import ArrivalRules, BonusGoal, MapEvent
from engine.model.scenario import Objective, Participant
from engine.roc.grapple import GrappleAction
from engine.systems.damage import remove_entity
from engine.systems.terrain_changes import apply_terrain_change
from tests.support import roc_combatants as roc
from tests.support.d6_combatants import CLAW, build_fight, build_grimm
from tests.support.invariants import check_invariants


def build_giant(foe=None, **fields):
    foe = foe or build_grimm()
    return evolve(foe, monster=evolve(foe.monster, size=2, **fields))


def build_arrival(round_number=0, **rules):
    return Participant(build_grimm("Late"), 1, 0, round=round_number, arrival_rules=ArrivalRules(**rules))


def build_collapse(column_count):
    return Objective("ride", 4, events=(MapEvent("collapse", 1, column_count),))


def end_round(fixture, dice=()):
    fixture.end_side_turn()
    fixture.end_side_turn(dice=dice)


def test_sweep_hits_only_a_giants_body_once():
    giant = build_giant(parts=(Part(name="tail", health_percent=50),))
    objective = Objective("ride", 4, events=(MapEvent("sweep", 1),))
    fixture = build_fight("A.a.//\n....//", {"a": giant}, objective=objective)
    fixture.fight.set_position(1, 4)
    end_round(fixture, dice=[2, 3])
    assert (fixture.fight.health[1], fixture.fight.health[2]) == (15, 10)


def test_collapse_removes_a_giant_that_stands_over_cover_inside_the_section():
    fixture = build_fight(
        "a....A.b\n.T......", {"a": build_giant(), "b": build_grimm()}, objective=build_collapse(3)
    )
    fixture.fight.set_position(1, 0)
    end_round(fixture)
    assert fixture.fight.defeat_states == {1: "out"}


def test_collapse_moves_an_overhanging_giant_wholly_off_the_section():
    fixture = build_fight("T.a...A\nT......", {"a": build_giant()}, objective=build_collapse(2))
    fixture.fight.set_position(1, 1)
    end_round(fixture)
    assert fixture.fight.at[1] == 2
    assert [(event.actor, event.to) for event in fixture.events if isinstance(event, MoveEvent)] == [(1, 2)]
    check_invariants(fixture.fight)


def test_collapse_keeps_a_rider_adjacent_to_the_giant_that_it_moves():
    giant = build_giant(roc.build_foe(threat=2))
    fixture = roc.build_fight(".a.A\n...#\n..##\n....\n....\n....", a=giant, objective=build_collapse(2))
    fixture.apply_action(GrappleAction(0, 1), dice=(9, 9))
    end_round(fixture)
    assert decode_square(fixture.fight.at[1]) == (2, 3)
    assert fixture.fight.get_entity_distance(0, 1) == 1


def test_collapse_moves_a_pending_arrival_to_the_remaining_ground():
    fixture = build_fight("b...A.a", {"b": build_arrival(3)}, objective=build_collapse(2))
    end_round(fixture)
    assert fixture.fight.arrivals[2].square == 2


def test_pit_skips_the_square_of_a_pending_arrival():
    fixture = build_fight("b....\n.....\nA...a", {"b": build_arrival(3)})
    apply_terrain_change(fixture.fight, ActionContext(fixture.dice), 1, Ability(terrain="pit"), 0b11)
    assert fixture.fight.terrain.gaps == 0b10


def test_hazard_expires_during_skipped_rounds():
    fire = Prop("hazard", "fire", 0, until=4, damage=3)
    fixture = build_fight("A.b.a", {"b": build_arrival(6)}, props=(fire,))
    remove_entity(fixture.fight, ActionContext(fixture.dice), "house.defeat", 1, "destroyed")
    fixture.end_side_turn()
    assert (fixture.fight.round, fixture.fight.props) == (5, {})


def end_round_with_escape(fixture, *thieves):
    fixture.fight.stolen_dust = dict.fromkeys(thieves, StolenDust(0, ("fire",), 1))
    end_round(fixture)


def test_escaped_thief_fails_a_hunt():
    fixture = build_fight(
        "A.a.b", {"b": build_grimm()}, objective=Objective(bonus=BonusGoal("hunt", target=1))
    )
    end_round_with_escape(fixture, 1)
    assert (fixture.fight.defeat_states, fixture.fight.bonus_status) == ({1: "withdrawn"}, "failed")


@pytest.mark.parametrize(("defeat_state", "expected_round"), [("withdrawn", 0), ("destroyed", 2)])
def test_foe_falls_trigger_ignores_an_escape(defeat_state, expected_round):
    fixture = build_fight("A.a.b.c", {"b": build_grimm(), "c": build_arrival(trigger="foe-falls")})
    remove_entity(fixture.fight, ActionContext(fixture.dice), "house.defeat", 1, defeat_state)
    fixture.end_side_turn()
    assert fixture.fight.arrivals[3].round == expected_round


def test_thief_destroyed_by_an_escape_trigger_returns_its_dust():
    blast = Ability("blast", "self", radius=5, wild=True, damage=Amount(0, 50), trigger="escape")
    fixture = build_fight("A...ab", {"a": build_grimm("Bomber", CLAW, blast), "b": build_grimm()})
    end_round_with_escape(fixture, 1, 2)
    assert fixture.fight.defeat_states == {1: "withdrawn", 2: "destroyed"}
    assert fixture.fight.loaded[0] == ("fire",)


def test_placed_giant_keeps_its_index_in_the_enemy_order():
    fight = build_fight("A.a..b\n......", {"a": build_giant(), "b": build_grimm()}).fight
    assert fight.get_enemies(0) == (1, 2)

"""Grappling, dragging and throwing."""

import pytest

from engine.roc.attack import AttackAction
from engine.roc.defense import DefendAction
from engine.roc.grapple import DragAction, GrappleAction, ReleaseGrappleAction
from engine.roc.movement import MoveAction
from engine.systems.monster_abilities import MonsterAbilityAction
from tests.support.roc_combatants import (
    build_fight,
    build_foe,
    get_entity_distance,
    get_health_lost,
    give_status,
)


def start_grapple(cool, threat, map_text="...Aa.....", **combatants):
    fixture = build_fight(map_text, cool=cool, a=build_foe(threat=threat), **combatants)
    fixture.apply_action(GrappleAction(actor=0, target=1), dice=[4, 5 - cool, *[1] * cool])
    return fixture


def test_grapple_fails_below_the_targets_speed():
    fixture = build_fight()
    fixture.apply_action(GrappleAction(actor=0, target=1), dice=[4, 4])
    assert not fixture.fight.grapples


def test_stagger_lowers_the_grapple_threshold():
    fixture = build_fight()
    give_status(fixture, entity_id=1, status="staggered")
    assert GrappleAction(actor=0, target=1).build_roll(fixture.fight).threshold == 7


def test_grappler_with_cool_below_threat_rides_the_target():
    fixture = start_grapple(cool=0, threat=1)
    fixture.end_side_turn()
    fixture.apply_action(MoveAction(actor=1, to=8))
    assert fixture.fight.at[0] == 7
    assert "roc.grapple.ride" in fixture.used_rule_ids


def test_cool_equal_to_threat_holds_the_target_until_the_grappler_is_damaged():
    fixture = start_grapple(cool=1, threat=1)
    assert fixture.get_action_error(DragAction(actor=0, target=1, to=0))
    assert fixture.get_action_error(AttackAction(actor=0, target=1, attack_type="throw"))
    fixture.end_side_turn()
    assert fixture.get_action_error(MoveAction(actor=1, to=8)) == "held in place"
    fixture.apply_action(MonsterAbilityAction(actor=1, ability=0, target=0))
    fixture.apply_action(DefendAction(actor=0, defense_type="dodge"), dice=[2, 2, 2])
    assert fixture.get_action_error(MoveAction(actor=1, to=8)) is None


@pytest.mark.parametrize("action", [ReleaseGrappleAction(actor=0), MoveAction(actor=0, to=0)])
def test_releasing_or_moving_away_ends_the_grapple(action):
    fixture = start_grapple(cool=0, threat=0)
    fixture.apply_action(action)
    assert fixture.fight.grapples == {}
    assert fixture.fight.statuses[1] == {}


def test_cool_above_threat_allows_a_drag():
    fixture = start_grapple(cool=1, threat=0)
    fixture.apply_action(DragAction(actor=0, target=1, to=0))
    assert fixture.fight.at == {0: 0, 1: 1}
    assert "held" in fixture.fight.statuses[1]
    assert fixture.fight.count_major_actions_left(0) == 1


def test_cool_above_threat_allows_a_throw():
    fixture = start_grapple(cool=1, threat=0)
    fixture.apply_action(AttackAction(actor=0, target=1, attack_type="throw"), dice=[4, 4, 3, 2, 2])
    assert get_health_lost(fixture, entity_id=1) == 7
    assert get_entity_distance(fixture, first_id=0, second_id=1) == 4
    assert fixture.fight.grapples == {}


def test_throw_into_another_foe_damages_both():
    fixture = start_grapple(cool=1, threat=0, map_text="b..Aa")
    fixture.apply_action(
        AttackAction(actor=0, target=1, attack_type="throw", collision_target=2), dice=[4, 4, 3, 2, 2]
    )
    assert get_health_lost(fixture, entity_id=1) == 7
    assert get_health_lost(fixture, entity_id=2) == 7
    assert get_entity_distance(fixture, first_id=1, second_id=2) == 1
    assert fixture.fight.earned_cool_sources == ("crossfire",)

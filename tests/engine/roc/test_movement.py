"""Move limits, jumping and climbing."""

import pytest

from engine.grid.board import Prop
from engine.roc.movement import MoveAction, VaultAction
from engine.systems.movement import add_props_to_board
from tests.support.roc_combatants import (
    build_fight,
    give_status,
)


def test_gap_requires_a_successful_jump():
    fixture = build_fight("A~.a")
    assert fixture.get_action_error(MoveAction(actor=0, to=2))
    fixture.apply_action(VaultAction(actor=0, to=2), dice=[2, 2])
    assert fixture.fight.at[0] == 0


def test_high_rise_requires_a_harder_climb_check():
    roll = VaultAction(actor=0, to=1).build_roll(build_fight("A2.a").fight)
    assert roll.threshold == 15
    assert [modifier.name for modifier in roll.modifiers] == ["AGI", "END"]


def test_move_is_limited_to_one_range_increment():
    fixture = build_fight("A......a")
    assert fixture.get_action_error(MoveAction(actor=0, to=5)) is None
    assert fixture.get_action_error(MoveAction(actor=0, to=6)) == "more than one move away"


def test_swift_removes_the_increment_limit():
    fixture = build_fight("A......a")
    give_status(fixture, entity_id=0, status="swift")
    assert fixture.get_action_error(MoveAction(actor=0, to=6)) is None


def test_move_is_limited_to_thirty_feet():
    fixture = build_fight("a..A.......")
    assert fixture.get_action_error(MoveAction(actor=0, to=9)) is None
    assert fixture.get_action_error(MoveAction(actor=0, to=10))


def test_held_character_cannot_move():
    fixture = build_fight("a..A.......")
    give_status(fixture, entity_id=0, status="held")
    assert fixture.get_action_error(MoveAction(actor=0, to=9)) == "held in place"


@pytest.mark.parametrize("name", ["fire", "acid"])
def test_move_and_vault_previews_warn_of_hazard_damage(name):
    fight = build_fight("A..~..a").fight
    add_props_to_board(fight, *(Prop("hazard", name, square, damage=3) for square in (1, 4)))
    expected = f"Ending the turn in the {name} deals 3 damage."
    assert MoveAction(actor=0, to=1).build_preview(fight).warning == expected
    assert VaultAction(actor=0, to=4).build_preview(fight).warning == expected
    assert not MoveAction(actor=0, to=2).build_preview(fight).warning

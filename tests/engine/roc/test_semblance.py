"""Semblance checks, empowering and infusions."""

import pytest

from engine.roc.attack import AttackAction
from engine.roc.empower import EmpowerAction
from engine.roc.semblance import SemblanceAction
from tests.support.roc_combatants import (
    build_fight,
    build_foe,
    build_hero,
    give_status,
)


def test_failed_semblance_can_be_empowered_once():
    fixture = build_fight()
    fixture.apply_action(SemblanceAction(actor=0, strong=False, target=0), dice=[4, 4])
    fixture.apply_action(EmpowerAction(actor=0, spends_aura=True), dice=[1])
    assert "inspired" in fixture.fight.statuses[0]
    assert fixture.fight.aura[0] == 9
    assert fixture.fight.question.kind == "turn"


def test_empower_is_not_offered_on_a_success_or_a_natural_2():
    for dice in ((4, 5), (1, 1)):
        fixture = build_fight()
        fixture.apply_action(SemblanceAction(actor=0, strong=False, target=0), dice=dice)
        assert fixture.fight.question.kind == "turn"


def test_semblance_is_illegal_when_confused():
    fixture = build_fight()
    give_status(fixture, entity_id=0, status="confused")
    assert fixture.get_action_error(SemblanceAction(actor=0, strong=False, target=0)) == "too confused"


def test_semblance_is_illegal_without_aura():
    fixture = build_fight()
    fixture.fight.aura[0] = 0
    assert fixture.get_action_error(AttackAction(actor=0, target=1, attack_type="semblance")) == "needs Aura"


@pytest.mark.parametrize(("defense", "expected_held"), [(15, True), (16, False)])
def test_infusion_must_beat_the_foes_defense(defense, expected_held):
    fixture = build_fight(A=build_hero("ice"), a=build_foe(defense=defense))
    fixture.apply_action(
        SemblanceAction(actor=0, strong=False, target=0, element="ice", form="crystal", infusion_target=1),
        dice=[5, 5],
    )
    if not expected_held:
        fixture.apply_action(EmpowerAction(actor=0, spends_aura=False))
    assert ("held" in fixture.fight.statuses[1]) == expected_held
    assert "inspired" in fixture.fight.statuses[0]

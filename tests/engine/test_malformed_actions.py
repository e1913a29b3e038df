"""Validation of actions that no menu builds, but a plug-in or an edited replay could supply."""

import pytest

from engine.d6 import attack as d6_attack
from engine.d6.character_action import CharacterAction, UseDustAction
from engine.d6.dust import Cartridge
from engine.model.actions import Action
from engine.model.components import TeammateOrder
from engine.roc.attack import AttackAction
from engine.roc.attack_resolution import PickTierAction
from engine.roc.defense import DefendAction
from engine.systems.common_actions import GiveOrderAction
from engine.systems.monster_abilities import MonsterAbilityAction
from tests.support import d6_combatants, roc_combatants


@pytest.mark.parametrize(
    "action",
    [
        AttackAction(actor=0, target=1, attack_type="melee"),
        Action(actor=0),
        CharacterAction(actor=0),
        GiveOrderAction(actor=0, teammates=(0,), order=TeammateOrder("dance")),
        UseDustAction(actor=0, dust=(Cartridge("gravity", 1, square=-1),)),
        UseDustAction(actor=0, dust=(Cartridge("ice", target=99, square=1),)),
    ],
)
def test_d6_rejects_malformed_action(action):
    fixture = d6_combatants.build_fight(
        "A..a", {"A": d6_combatants.build_hero(loaded={"gravity": 1, "ice": 1})}
    )
    assert fixture.get_action_error(action)


@pytest.mark.parametrize(
    "action", [d6_attack.AttackAction(actor=0, target=1), AttackAction(actor=0, target=1, attack_type="kick")]
)
def test_roc_rejects_malformed_action(action):
    assert roc_combatants.build_fight().get_action_error(action)


def test_unknown_tier_pick_is_rejected():
    fixture = roc_combatants.build_fight()
    fixture.apply_action(AttackAction(actor=0, target=1, attack_type="melee"), dice=[7, 7])
    assert fixture.get_action_error(PickTierAction(actor=0, pick="behead")) == "no such pick"


def test_unknown_defense_type_is_rejected():
    fixture = roc_combatants.build_fight()
    fixture.apply_action(AttackAction(actor=0, target=1, attack_type="melee"), dice=[7, 7])
    fixture.apply_action(PickTierAction(actor=0, pick="stagger"), dice=[1])
    fixture.end_side_turn()
    fixture.apply_action(MonsterAbilityAction(actor=1, ability=0, target=0))
    assert fixture.get_action_error(DefendAction(actor=0, defense_type="duck")) == "no such defense"

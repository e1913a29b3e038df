"""Written rules that a house ruling must not cancel."""

import pytest

from engine.dice.amount import Amount
from engine.grid.board import Prop
from engine.model.abilities import Ability
from engine.model.events import CoolChangedEvent
from engine.presentation.entity_text import build_intent_preview
from engine.roc.attack import AttackAction
from engine.roc.attack_resolution import PickTierAction
from engine.roc.cool import PunAction
from engine.roc.cool_menu import list_cool_menu_items
from engine.roc.defense import DefendAction, MonsterAttackStep
from engine.roc.equipment import InteractAction
from engine.roc.grapple import GrappleAction
from engine.roc.movement import MoveAction
from engine.roc.stats import StatBlock
from engine.systems.intents import DeclareIntentAction
from engine.systems.monster_abilities import MonsterAbilityAction, get_ability_readiness_error
from engine.systems.status_effects import set_status
from tests.support.fight_fixture import build_monster
from tests.support.roc_combatants import (
    CLAW,
    build_fight,
    build_foe,
    build_hero,
    get_health_lost,
    give_status,
)

MELEE = AttackAction(actor=0, target=1, attack_type="melee")
SLAM = Ability("slam", radius=10, damage=Amount(0, 6))


@pytest.mark.parametrize(("cool", "expected"), [(0, 0.36), (1, 0.78), (2, 0.945), (3, 0.983)])
def test_defense_chance_rises_with_cool(cool, expected):
    foe = build_monster("Foe", StatBlock(60, 12, 14, attack=20, special=15), CLAW)
    fight = build_fight(cool=cool, a=foe).fight
    attack = MonsterAttackStep(1, fight.at[1], CLAW, victim=0)
    roll = attack.build_defense_roll(fight, ("agility", "discipline"))
    assert (roll.bonus, roll.chance) == (7, pytest.approx(expected, abs=0.001))


def test_nullifier_blocks_a_special_attack_without_a_roll():
    fixture = build_fight(a=build_foe(CLAW, Ability("spin", damage=Amount(0, 7), windup=True)))
    give_status(fixture, entity_id=1, status="nullified")
    errors = [get_ability_readiness_error(fixture.fight, 1, index) for index in (0, 1)]
    assert errors == [None, "its specials are nullified"]


@pytest.mark.parametrize(("map_text", "destination"), [("A.....a....b", 5), ("a.A..........b", 7)])
def test_written_move_ignores_the_bands_of_other_enemies(map_text, destination):
    assert build_fight(map_text).get_action_error(MoveAction(actor=0, to=destination)) is None


def test_charmed_blast_affects_only_the_charmer():
    fixture = build_fight("BAa", a=build_foe(SLAM))
    action = MonsterAbilityAction(2, 0, target=0)
    assert action.list_targets(fixture.fight) == [0, 1]
    set_status(fixture.fight, 2, "charmed", until=fixture.fight.turn + 1, source=0)
    assert action.list_targets(fixture.fight) == [0]


def test_chill_applies_to_the_intent_and_to_every_victim_of_a_blast():
    fixture = build_fight("BAa", a=build_foe(SLAM), intents=True)
    fixture.apply_action(DeclareIntentAction(2, ability=0, target=0))
    give_status(fixture, entity_id=2, status="chilled", amount=2)
    assert build_intent_preview(fixture.fight, 2).outcome == "4 damage in 10 ft"
    fixture.end_side_turn()
    fixture.apply_action(MonsterAbilityAction(2, 0, target=0))
    for entity_id in (0, 1):
        fixture.apply_action(DefendAction(entity_id, "dodge"), dice=[2, 2])
    assert [fixture.fight.aura[entity_id] for entity_id in (0, 1)] == [6, 6]


def test_throw_of_a_nearly_dead_foe_keeps_its_tier_picks():
    fixture = build_fight("Aa..b", cool=1, a=build_foe(health=2))
    fixture.apply_action(GrappleAction(actor=0, target=1), dice=[5, 5, 5])
    fixture.apply_action(AttackAction(0, 1, "throw", collision_target=2), dice=[9, 9, 9])
    fixture.apply_action(PickTierAction(0, "maximize"))
    fixture.apply_action(PickTierAction(0, "critical"))
    fixture.apply_action(PickTierAction(0, "critical"))
    assert get_health_lost(fixture, entity_id=2) == 4 * 6 + 3


@pytest.mark.parametrize("target_health", [1, 60])
def test_maximize_applies_to_arc(target_health):
    fixture = build_fight("Aab", A=build_hero("lightning"), a=build_foe(health=target_health))
    fixture.apply_action(AttackAction(0, 1, "melee", element="lightning", form="crystal"), dice=[10, 9])
    fixture.apply_action(PickTierAction(0, "maximize"))
    if target_health > 1:
        fixture.apply_action(PickTierAction(0, "critical"))
    assert get_health_lost(fixture, entity_id=2) == 6


@pytest.mark.parametrize(("defense", "is_legal"), [(14, True), (15, False)])
def test_pun_requires_a_margin_of_ten(defense, is_legal):
    fixture = build_fight(a=build_foe(defense=defense))
    fixture.apply_action(MELEE, dice=[10, 9])
    if is_legal:
        fixture.apply_action(PickTierAction(0, "cripple"))
    fixture.apply_action(PickTierAction(0, "stagger"), dice=[1])
    assert (fixture.get_action_error(PunAction(0, "Paws off.")) is None) == is_legal


def test_scenery_that_catches_no_foe_earns_no_cool():
    ability = Ability("topple", radius=5, damage=Amount(0, 7), roll="break", difficulty=10)
    fixture = build_fight("A....a", props=(Prop("scenery", "pillar", 1, interaction=ability),))
    action = InteractAction(actor=0, interactable=2)
    assert action.build_preview(fixture.fight).badges == ()
    fixture.apply_action(action, dice=[5, 5])
    assert fixture.fight.cool == 0


def test_earned_source_leaves_the_cool_menu_with_an_event():
    fixture = build_fight("aAb", a=build_foe(health=1))
    fixture.apply_action(MELEE, dice=[5, 5, 1])
    event = fixture.apply_action(PunAction(0, "Paws off."))[-1]
    assert event == CoolChangedEvent("roc.cool.pun", 0, 1, 1, "Dreadful", also=("roc.cool",))
    labels = [item.label for item in list_cool_menu_items(fixture.fight, 0)[0].open_submenu().options]
    assert labels == ["Tandem", "Crossfire", "Lateral", "Vertical", "Desire"]


def test_natural_2_emits_a_cool_loss_event():
    events = build_fight(cool=1).apply_action(MELEE, dice=[1, 1, 5])
    assert CoolChangedEvent("roc.natural-2", 0, -1, 0, "Natural 2") in events

"""The `idle` policy."""

from ai.policy_dispatcher import PolicyDispatcher
from engine.d6.combo import ComboAction, ComboPartner, DeclineComboAction
from engine.roc.defense import DefendAction
from engine.systems.common_actions import EndTurnAction
from engine.systems.monster_abilities import MonsterAbilityAction
from tests.support import d6_combatants, roc_combatants


def choose_idle_action(fight):
    return PolicyDispatcher(fight, seed=0).choose_idea("idle", fight, fight.question).action


def test_idle_policy_takes_no_optional_action():
    fixture = d6_combatants.build_fight("AB.a", {"B": d6_combatants.build_hero("Bay")})
    assert choose_idle_action(fixture.fight) == EndTurnAction(0)
    fixture.apply_action(ComboAction(actor=1, target=2, partners=(ComboPartner(0),)))
    assert choose_idle_action(fixture.fight) == DeclineComboAction(0)


def test_idle_picks_best_defense():
    fixture = roc_combatants.build_fight(ambush_side=1)
    fixture.apply_action(MonsterAbilityAction(actor=1, ability=0, target=0))
    assert choose_idle_action(fixture.fight) == DefendAction(actor=0, defense_type="semblance")

"""The choices of monsters under `veteran`, and those of `brawler`."""

import pytest

from ai.policy_dispatcher import PolicyDispatcher
from ai.tactics.veteran_monster_ideas import list_veteran_monster_ideas
from engine.d6.movement import MoveAction
from engine.dice.amount import Amount
from engine.grid.bitboard import get_distance
from engine.model.abilities import Ability
from engine.model.components import Temperament
from engine.systems.intents import DeclareIntentAction
from engine.systems.monster_abilities import MonsterAbilityAction
from tests.ai.d6.test_trust import build_heavy_hero, choose_idea
from tests.support import roc_combatants
from tests.support.d6_combatants import CLAW, build_fight, build_grimm, build_hero

RECKLESS = Temperament("young", caution=0.25)
SPIT = Ability("spit", reach=60, damage=Amount(0, 7))


def list_options(fixture):
    fight = fixture.fight
    return [
        idea.action
        for idea in list_veteran_monster_ideas(PolicyDispatcher(fight, 0).tactics, fight, fight.question)
    ]


@pytest.mark.parametrize(("temperament", "expected_targets"), [(Temperament(), {0, 1}), (RECKLESS, {0})])
def test_reckless_monster_considers_only_nearest_enemy(temperament, expected_targets):
    combatants = {"B": build_hero("Bay"), "a": build_grimm(temperament=temperament)}
    fixture = build_fight("Aa....B", combatants, intents=True)
    options = list_options(fixture)
    assert {action.target for action in options} == expected_targets
    assert [fixture.get_action_error(action) for action in options] == [None] * len(options)


def test_veteran_declares_one_of_several_roc_intents():
    foe = roc_combatants.build_foe(roc_combatants.CLAW, roc_combatants.HOWL)
    fixture = roc_combatants.build_fight("AaB", a=foe, intents=True)
    options = list_options(fixture)
    assert {(action.ability, action.target) for action in options} == {(0, 0), (0, 1), (1, 0), (1, 1)}
    assert choose_idea(fixture, "veteran").action in options


@pytest.mark.parametrize(("damage", "expected_target"), [(7, 1), (60, 0)])
def test_monster_joins_attack_unless_target_is_doomed(damage, expected_target):
    ability = Ability("spit", reach=60, damage=Amount(0, damage))
    combatants = {"B": build_hero("Bay")} | {mark: build_grimm(mark, ability) for mark in "ab"}
    fixture = build_fight("A..a\nB..b", combatants, intents=True)
    fixture.apply_action(DeclareIntentAction(fixture.fight.question.actors[0], ability=0, target=1))
    assert list_options(fixture)[0].target == expected_target


@pytest.mark.parametrize(("temperament", "withdraws"), [(Temperament(), True), (RECKLESS, False)])
def test_monster_withdraws_after_attack_unless_reckless(temperament, withdraws):
    fixture = build_fight(
        "Aa........", {"a": build_grimm("Wolf", CLAW, temperament=temperament)}, ambush_side=1
    )
    fixture.apply_action(MonsterAbilityAction(actor=1, ability=0, target=0), dice=[1])
    action = choose_idea(fixture, "veteran").action
    assert (isinstance(action, MoveAction) and get_distance(action.to, 0) > 1) == withdraws


def test_veteran_monster_executes_declared_intent():
    fixture = build_fight("A..a..B", {"B": build_hero("Bay"), "a": build_grimm("Wolf", SPIT)}, intents=True)
    fixture.apply_action(DeclareIntentAction(actor=2, ability=0, target=1))
    fixture.fight.aura[0] = 0
    fixture.end_side_turn()
    assert choose_idea(fixture, "veteran").action == MonsterAbilityAction(actor=2, ability=0, target=1)


def test_brawler_prefers_target_that_it_can_damage():
    combatants = {
        "A": build_heavy_hero(),
        "a": build_grimm("Shell", health=15, traits={"armoured": 11}),
        "b": build_grimm(health=20),
    }
    assert choose_idea(build_fight("A...ab", combatants), "brawler").action.target == 2

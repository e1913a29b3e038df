"""Intents, Examine and the log state what the rules do."""

import pytest

from engine.d6.movement import MoveAction
from engine.d6.semblance import SemblanceAction
from engine.dice.amount import Amount
from engine.model.abilities import Ability, Effect
from engine.model.components import MonsterPhase
from engine.presentation.entity_text import build_intent_preview, format_entity_details, format_intent
from engine.systems.intents import DeclareIntentAction
from engine.systems.status_effects import set_status
from tests.support import d6_combatants as d6
from tests.support import roc_combatants as roc

POUNCE = Ability("pounce", damage=Amount(2), windup=True, every=2)


def format_foe_intent(fight, foe):
    return format_intent(fight, build_intent_preview(fight, foe))


@pytest.mark.parametrize("rules", ["d6", "roc"])
def test_approach_intent_shows_the_attack_once_a_hero_is_in_reach(rules):
    map_text = "AB" + "." * 40 + "a."
    fight = (
        d6.build_fight(map_text, {"B": d6.build_hero("Bay")}) if rules == "d6" else roc.build_fight(map_text)
    ).fight
    first, second = fight.get_name(0), fight.get_name(1)
    assert (
        format_foe_intent(fight, 2) == f"Intent: close on {second}: it attacks anyone who comes within reach"
    )
    fight.set_position(1, 41)
    assert format_foe_intent(fight, 2).startswith(f"Intent: claw {second}, ")
    fight.set_position(0, 43)
    assert format_foe_intent(fight, 2).endswith(f"damage to {first} or {second}")


@pytest.mark.parametrize(
    ("status", "has_fallback"), [("stunned", False), ("held", False), ("confused", True)]
)
def test_spoiled_intent_mentions_the_plain_attack_only_if_it_is_possible(status, has_fallback):
    fixture = d6.build_fight("A..a", {"a": d6.build_grimm("Wolf", d6.CLAW, POUNCE)}, intents=True)
    fixture.apply_action(DeclareIntentAction(1, ability=1, target=0))
    set_status(fixture.fight, 1, status, until=1)
    assert format_foe_intent(fixture.fight, 1).endswith("claw on Ash instead") == has_fallback
    fixture.end_side_turn()
    assert "pounce is spoiled" in fixture.log_text
    assert ("falls back to a plain attack" in fixture.log_text) == has_fallback


def test_examine_lists_the_effects_of_a_phase():
    phase = MonsterPhase(50, "It rears.", (Effect("cleanse"),))
    fight = d6.build_fight("Aa", {"a": d6.build_grimm(phases=(phase,))}).fight
    assert "At 50% health: It rears. (ends ill effects)" in format_entity_details(fight, 1)


def test_extra_attacks_show_the_weapons_reach_and_damage():
    flurry = Ability("Flurry", effects=(Effect("strike", Amount(0, 3)),))
    fight = d6.build_fight("A....a", {"A": d6.build_hero(weak=flurry, mode="ranged")}).fight
    assert "  Flurry: 3 attacks of 1d6; reach 60 ft" in format_entity_details(fight, 0)
    assert SemblanceAction(0, strong=False, target=1).build_preview(fight).outcome == "3 attacks of 1d6"


def test_log_distinguishes_a_leap_from_the_whole_move():
    fixture = d6.build_fight("A.~...a")
    fixture.apply_action(MoveAction(0, 5))
    assert fixture.log_text.endswith("Ash moves 25 ft, with a leap.")


def test_a_grimm_recovers_no_weapon():
    fixture = roc.build_fight("Aa")
    set_status(fixture.fight, 1, "disarmed", until=9)
    fixture.end_side_turn()
    fixture.end_side_turn()
    assert "aa is no longer disarmed." in fixture.log_text
    assert "weapon" not in fixture.log_text

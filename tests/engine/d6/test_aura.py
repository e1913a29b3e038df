"""Aura break, incapacitation, death timers, stabilization and healing."""

import pytest

from engine.d6.attack import AttackAction
from engine.d6.healing import HealAction, StabilizeAction
from engine.dice.amount import Amount
from engine.model.abilities import Ability
from engine.model.scenario import Objective, Participant
from engine.offers import build_action_menu_item
from engine.systems.monster_abilities import MonsterAbilityAction
from tests.support.d6_combatants import CLAW, build_fight, build_grimm, build_hero

CRUSH = Ability("crush", damage=Amount(0, 50))


def build_dying_hero_fight(medic_scores=(0, 1, -1, 3)):
    """Return a fight in which Ash (entity 0) is dying, at the start of the team's next turn."""
    combatants = {
        "B": build_hero("Bay", scores=medic_scores),
        "a": build_grimm("Bear", CRUSH, CLAW, health=3),
    }
    fixture = build_fight("BAa", combatants, ambush_side=1)
    fixture.apply_action(MonsterAbilityAction(actor=2, ability=0, target=0), dice=[6])
    fixture.apply_action(MonsterAbilityAction(actor=2, ability=1, target=0), dice=[6, 1])
    fixture.end_side_turn()
    return fixture


def test_aura_break_discards_excess_damage():
    fixture = build_fight("Aa", {"a": build_grimm("Bear", CRUSH)}, ambush_side=1)
    fixture.apply_action(MonsterAbilityAction(actor=1, ability=0, target=0), dice=[6])
    assert (fixture.fight.aura[0], fixture.fight.is_active(0)) == (0, True)


def test_hit_after_aura_break_incapacitates():
    fixture = build_dying_hero_fight()
    assert fixture.fight.defeat_states[0] == "down"
    assert fixture.fight.ready_entities == (1,)


def test_death_timer_expires_after_three_team_turns():
    fixture = build_dying_hero_fight()
    for _ in range(4):
        fixture.end_side_turn()
    assert fixture.fight.defeat_states[0] == "down"
    fixture.end_side_turn()
    assert fixture.fight.defeat_states[0] == "dead"


@pytest.mark.parametrize(("face", "is_stable"), [(5, True), (4, False)])
def test_stabilize_requires_knowledge_total_of_six(face, is_stable):
    fixture = build_dying_hero_fight()
    fixture.apply_action(StabilizeAction(actor=1, target=0), dice=[face])
    assert (0 not in fixture.fight.death_timers) == is_stable
    assert fixture.fight.defeat_states[0] == "down"


def test_stabilize_odds_are_zero_with_negative_knowledge():
    assert (
        build_action_menu_item(
            build_dying_hero_fight(medic_scores=(0, -1, 1, 3)).fight, StabilizeAction(actor=1, target=0)
        ).odds
        == 0
    )


def test_victory_is_delayed_while_hero_is_dying():
    fixture = build_dying_hero_fight()
    fixture.apply_action(AttackAction(actor=1, target=2), dice=[6, 6])
    assert fixture.fight.outcome is None
    fixture.apply_action(StabilizeAction(actor=1, target=0), dice=[6])
    assert fixture.fight.outcome.result == "Victory"


def test_aura_break_eliminates_combatant_from_bout():
    fixture = build_fight("Aa", {"a": build_hero("Rival", aura=3)}, objective=Objective("bout"))
    fixture.apply_action(AttackAction(actor=0, target=1), dice=[6, 3])
    assert (fixture.fight.defeat_states[1], fixture.fight.outcome.result) == ("out", "Victory")


def build_healing_fight(*, aura, map_text="AB.a"):
    return build_fight(
        map_text,
        {
            "A": build_hero(scores=(3, 0, 1, -1)),
            "B": Participant(build_hero("Bay"), side=0, square=0, aura=aura),
        },
    )


@pytest.mark.parametrize(("aura", "expected_aura"), [(2, 7), (10, 12)])
def test_healing_restores_the_leadership_roll_up_to_the_maximum(aura, expected_aura):
    fixture = build_healing_fight(aura=aura)
    fixture.apply_action(HealAction(actor=0, target=1), dice=[2])
    assert fixture.fight.aura[1] == expected_aura


def test_a_broken_aura_cannot_be_healed():
    assert build_healing_fight(aura=0).get_action_error(HealAction(actor=0, target=1)) == "Aura is broken"


@pytest.mark.parametrize(
    ("map_text", "expected_error"),
    [("A.....Ba", None), ("A......Ba", "out of reach"), ("A#Ba", "no line of sight")],
)
def test_healing_reaches_thirty_feet_in_sight(map_text, expected_error):
    assert (
        build_healing_fight(aura=5, map_text=map_text).get_action_error(HealAction(actor=0, target=1))
        == expected_error
    )

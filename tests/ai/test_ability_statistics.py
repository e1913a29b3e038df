"""The counts of each ability, from scripted fights, and the main cause that a verdict names."""

from collections import Counter

import pytest

from ai.playtest.ability_statistics import AbilityStatistics
from ai.playtest.result_explanation import format_main_cause_of_results
from ai.playtest.statistics import SimulationStatistics
from engine.d6.character_action import UseDustAction
from engine.d6.dust import Cartridge
from engine.d6.movement import MoveAction
from engine.dice.amount import Amount
from engine.grid.bitboard import encode_square
from engine.model import events as ev
from engine.model.abilities import Ability
from engine.systems.intents import DeclareIntentAction
from engine.systems.status_effects import set_status
from tests.support.d6_combatants import CLAW, build_fight, build_grimm, build_hero

STOMP = Ability("stomp", radius=5, damage=Amount(0, 4), windup=True, every=3)
POUNCE = Ability("pounce", damage=Amount(0, 4), windup=True, every=2)
HERO, WOLF = (0, "Ash"), (1, "Wolf")


def declare_ability(ability):
    combatants = {"A": build_hero(loaded={"gravity": 1}), "a": build_grimm("Wolf", CLAW, ability)}
    fixture = build_fight(".......A.a", combatants, intents=True)
    fixture.apply_action(DeclareIntentAction(actor=1, ability=1, target=0))
    return fixture


def count_events(fixture, events=None, action_offsets=()):
    statistics = AbilityStatistics()
    statistics.add_fight(fixture.fight, {0: HERO, 1: WOLF}, events or fixture.events, action_offsets)
    return statistics


def get_counts(statistics, name):
    return [statistics.metrics[(WOLF, name), metric] for metric in ("declared", "used", "landed", "damage")]


@pytest.mark.parametrize(("dice", "expected"), [([6], [1, 1, 1, 4]), ([1], [1, 1, 0, 0])])
def test_executed_intent_lands_only_if_it_hits(dice, expected):
    fixture = declare_ability(POUNCE)
    fixture.end_side_turn()
    fixture.apply_action(fixture.fight.due, dice=dice)
    statistics = count_events(fixture)
    assert (get_counts(statistics, "pounce"), statistics.spoil_causes) == (expected, {})


@pytest.mark.parametrize(
    ("ability", "spoil_intent", "cause"),
    [
        (STOMP, lambda fixture: fixture.apply_action(MoveAction(0, encode_square(3, 0))), "evaded"),
        (POUNCE, lambda fixture: fixture.fight.set_position(0, encode_square(0, 0)), "out of reach"),
        (POUNCE, lambda fixture: set_status(fixture.fight, 1, "stunned", until=9), "stunned"),
        (
            POUNCE,
            lambda fixture: fixture.apply_action(UseDustAction(0, dust=(Cartridge("gravity", 1),)), dice=[6]),
            "held",
        ),
    ],
)
def test_spoiled_intent_is_counted_with_its_cause(ability, spoil_intent, cause):
    fixture = declare_ability(ability)
    spoil_intent(fixture)
    fixture.end_side_turn()
    statistics = count_events(fixture)
    assert get_counts(statistics, ability.name) == [1, 0, 0, 0]
    assert statistics.count_spoiled_intent_causes((WOLF, ability.name)) == {cause: 1}


def test_defeat_spoils_a_pending_intent():
    fixture = declare_ability(POUNCE)
    statistics = count_events(fixture, [*fixture.events, ev.DefeatEvent("house.defeat", 1, "destroyed")])
    assert statistics.count_spoiled_intent_causes((WOLF, "pounce")) == {"defeated": 1}


def test_retaliation_and_later_actions_are_not_an_abilitys_damage():
    events = [
        ev.AbilityUsedEvent("house.ability", 1, "pounce", 0),
        ev.DamageEvent("house.ability", 0, 1, amount=4),
        ev.DamageEvent("house.traits", 0, 1, amount=10),
        ev.DamageEvent("house.falls", 0, 1, amount=100),
    ]
    assert get_counts(count_events(declare_ability(POUNCE), events, {3}), "pounce") == [0, 1, 1, 4]


def build_statistics(*, used=0, landed=0, evaded=0, idle=0, results=None):
    """Return ten fights against one Wolf, whose only attack deals 3 damage."""
    key = WOLF, "stomp"
    abilities = AbilityStatistics(
        Counter(
            {
                (key, "declared"): used + evaded,
                (key, "used"): used,
                (key, "landed"): landed,
                (key, "damage"): 3 * landed,
            }
        ),
        Counter({(key, "evaded"): evaded}),
        Counter({WOLF: idle}),
        {key},
    )
    metrics = {
        (WOLF, "appearances"): 10,
        (WOLF, "vitals"): 900,
        (WOLF, "dealt"): 3 * landed,
        (HERO, "vitals"): 400,
    }
    return SimulationStatistics(
        Counter(results or {"Victory": 10}), combatant_metrics=Counter(metrics), abilities=abilities
    )


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        (
            {"used": 20, "landed": 10, "evaded": 30},
            "60% are spoiled, most often stomp, because the team leaves its area.",
        ),
        (
            {"used": 40, "landed": 10, "evaded": 10},
            "only 20% of its chances to attack end in a hit: 60% miss.",
        ),
        ({"used": 10, "landed": 10, "idle": 30}, "75% pass with no target in reach."),
        ({"used": 40, "landed": 36}, "90% of its attacks land, but they are too weak or too few."),
        ({"used": 10, "landed": 10}, "time for only 1.0 attacks."),
    ],
)
def test_main_cause_of_wins_is_the_largest_loss_of_attacks(counts, expected):
    cause = format_main_cause_of_results(build_statistics(**counts), is_team_favoured=True)
    assert cause.startswith(f"Main cause: Wolf deals {0.3 * counts['landed']:.1f} a fight to a team with 40 ")
    assert cause.endswith(expected)


def test_main_cause_of_losses_is_an_ability_a_rule_or_the_objective():
    statistics = build_statistics(used=50, landed=50, results={"Victory": 2, "Defeat": 8})
    assert "Wolf's stomp deals 100% of the foes' damage, landing 5.0" in format_main_cause_of_results(
        statistics, is_team_favoured=False
    )
    statistics.unattributed_damage["house.falls"] = 450
    cause = format_main_cause_of_results(statistics, is_team_favoured=False)
    assert "75% of the damage to the team is dealt by no foe, most by the rule house.falls" in cause
    statistics.objective_losses["Time runs out."] = 6
    assert format_main_cause_of_results(statistics, is_team_favoured=False).endswith(
        '75% of them come with the team still standing: "Time runs out".'
    )

"""Pair techniques and weapon upgrades in simulated fights."""

import pytest
from attrs import evolve, frozen

from ai.playtest.autoplay import assign_policies, play_automated_fight
from ai.policy_dispatcher import PolicyDispatcher
from engine.definitions.story_schema import FightModifiers
from engine.model.components import BondedPair
from engine.model.events import AbilityUsedEvent, DamageEvent, RollEvent
from engine.systems.common_actions import EndTurnAction
from engine.systems.damage import Hit, apply_hit
from engine.systems.pair_techniques import RULE_ID
from tests.support.campaign_fixture import (
    FIGHT_TOML_TEMPLATE,
    RULESET_IDS,
    advance_to_question,
    open_pending_fight,
    start_campaign_at_camp,
)


def simulate_fight(rules, transform_scenario):
    runner = start_campaign_at_camp(
        rules, FIGHT_TOML_TEMPLATE.format(name="start").replace("beowolf", "ursa")
    )
    advance_to_question(runner, "fight")
    scenario, events = transform_scenario(runner.build_scenario(), runner.campaign.content), []
    play_automated_fight(
        runner.campaign.content.rules,
        scenario,
        1,
        controllers=assign_policies(scenario, "brawler", "brawler"),
        events=events,
    )
    return events


@frozen
class DamageAction(EndTurnAction):
    """Deals 1 damage. It inherits the tag of `EndTurnAction`, so that both rulesets accept it."""

    source: int
    target: int

    def execute_action(self, fight, context):
        apply_hit(fight, context, self.target, hit=Hit("", self.source, (1,)))


def start_fight_with_technique(rules, technique_id, reach=500):
    """Start a fight on the team's turn in which heroes 0 and 1 share a technique. Foe ids start at 4."""
    runner = start_campaign_at_camp(rules)
    runner.campaign.fight_modifiers = FightModifiers(ambush="team")
    fight_runner = open_pending_fight(runner)
    while fight_runner.fight.question.kind != "turn":
        fight_runner.apply_action(
            PolicyDispatcher(fight_runner.fight, 0)
            .suggest_idea(fight_runner.fight, fight_runner.fight.question)
            .action
        )
    fight_runner.fight.pairs = (
        BondedPair(0, 1, evolve(runner.campaign.content.techniques[technique_id], reach=reach)),
    )
    return fight_runner


def trigger_techniques(fight_runner, *, source, target):
    """Apply a hit and return the (actor, target) of each pair technique that it triggers."""
    events = fight_runner.apply_action(DamageAction(actor=2, source=source, target=target))
    return [
        (event.actor, event.target)
        for event in events
        if isinstance(event, AbilityUsedEvent) and event.rule == RULE_ID
    ]


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_follow_up_technique_triggers_once_per_fight(rules):
    fight_runner = start_fight_with_technique(rules, "one-two")
    assert (
        trigger_techniques(fight_runner, source=2, target=4)
        == trigger_techniques(fight_runner, source=4, target=0)
        == []
    )
    health = fight_runner.fight.health[4]
    assert trigger_techniques(fight_runner, source=1, target=4) == [(0, 4)]
    assert fight_runner.fight.health[4] <= health - 3
    assert trigger_techniques(fight_runner, source=0, target=5) == []


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_shield_technique_triggers_on_damage_from_a_foe(rules):
    fight_runner = start_fight_with_technique(rules, "got-your-back")
    assert (
        trigger_techniques(fight_runner, source=0, target=4)
        == trigger_techniques(fight_runner, source=3, target=0)
        == []
    )
    assert trigger_techniques(fight_runner, source=4, target=0) == [(1, 0)]
    assert fight_runner.fight.get_status_amount(0, "shielded") >= 4


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_technique_out_of_reach_is_not_consumed(rules):
    fight_runner = start_fight_with_technique(rules, "one-two", reach=0)
    assert (trigger_techniques(fight_runner, source=0, target=4), len(fight_runner.fight.pairs)) == ([], 1)


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_weapon_bonuses_modify_attack_roll_and_damage(rules):
    def simulate_with_weapon_bonus(aim, bite):
        def transform_scenario(scenario, _):
            def upgrade_weapon(combatant):
                return evolve(
                    combatant,
                    loadout=combatant.loadout
                    and evolve(
                        combatant.loadout, weapon=evolve(combatant.loadout.weapon, aim=aim, bite=bite)
                    ),
                )

            return evolve(
                scenario,
                participants=tuple(
                    evolve(participant, combatant=upgrade_weapon(participant.combatant))
                    for participant in scenario.participants
                ),
            )

        return simulate_fight(rules, transform_scenario)

    def find_first_attack(events):
        return next(
            event
            for event in events
            if isinstance(event, RollEvent) and event.kind == "attack" and event.actor < 4
        )

    events = simulate_with_weapon_bonus(aim=2, bite=3)
    assert (
        find_first_attack(events).roll.bonus
        == find_first_attack(simulate_with_weapon_bonus(aim=0, bite=0)).roll.bonus + 2
    )
    hits = [event for event in events if isinstance(event, DamageEvent)]
    assert ("weapon", 3) in {
        (modifier.name, modifier.value) for event in hits for modifier in event.modifiers
    }

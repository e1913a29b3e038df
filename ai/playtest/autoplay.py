"""Runs one fight in which a policy controls every entity."""

from collections.abc import Mapping
from typing import Any

from ai.policies.protocol import PolicyFactory
from ai.policy_dispatcher import PolicyDispatcher
from engine.model.actions import TURN_QUESTION
from engine.model.entities import PLAYER_FACTION, EntityId
from engine.model.events import Event
from engine.model.ruleset import CombatRules
from engine.model.scenario import Scenario
from engine.runner import FightRunner


def assign_policies(
    scenario: Scenario, team_ai: str, foe_ai: str, hero_ai: str | None = None
) -> dict[EntityId, str]:
    """Map each entity to a policy name. `hero_ai` overrides `team_ai` for the hero only."""
    controllers = {
        entity_id: team_ai if scenario.sides[participant.side].faction == PLAYER_FACTION else foe_ai
        for entity_id, participant in enumerate(scenario.participants)
    }
    return controllers | {0: hero_ai or team_ai}


def play_automated_fight(
    rules: CombatRules[Any],
    scenario: Scenario,
    seed: int,
    controllers: dict[EntityId, str],
    events: list[Event] | None = None,
    plugins: Mapping[str, PolicyFactory] | None = None,
    action_offsets: set[int] | None = None,
) -> FightRunner:
    """Play `scenario` to its outcome, appending every event to `events`.

    `action_offsets` receives the index in `events` at which each action of a turn starts.
    """
    fight_runner, opening_events = FightRunner.start_fight(
        rules, scenario, seed, controllers=controllers, keeps_snapshots=False
    )
    fight, events = fight_runner.fight, [] if events is None else events
    events += opening_events
    choose_idea = PolicyDispatcher(fight, seed, plugins).choose_idea
    while pending := fight_runner.get_pending_question():
        policy_name, question = pending
        if action_offsets is not None and question.kind == TURN_QUESTION:
            action_offsets.add(len(events))
        events += fight_runner.apply_action(choose_idea(policy_name, fight, question).action)
    return fight_runner

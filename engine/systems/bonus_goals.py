"""Tracking a fight's optional bonus goal."""

from collections.abc import Sequence
from itertools import pairwise

from engine.model.entities import PLAYER_FACTION
from engine.model.events import AuraBreakEvent, DamageEvent, DefeatEvent, Event, MessageEvent, PartBrokenEvent
from engine.model.goals import BonusGoal, BonusStatus
from engine.model.state import FightState

RULE_ID = "house.bonus"
# These are met by a victory unless they have failed. The others must be met before the fight ends.
CONSTRAINT_KINDS = frozenset({"swift", "unbroken", "no-losses"})


def _has_bonus_goal_failed(fight: FightState, goal: BonusGoal, events: Sequence[Event]) -> bool:
    match goal.kind:
        case "swift":
            return fight.round > goal.rounds
        case "unbroken":
            return any(
                isinstance(event, AuraBreakEvent) and fight.get_faction(event.target) == PLAYER_FACTION
                for event in events
            )
        case "hunt":
            return goal.target is not None and fight.defeat_states.get(goal.target) == "withdrawn"
        case "no-losses":
            return any(fight.get_faction(entity_id) == PLAYER_FACTION for entity_id in fight.defeat_states)
    return False


def _is_bonus_goal_met(fight: FightState, goal: BonusGoal, events: Sequence[Event]) -> bool:
    match goal.kind:
        case "hunt":
            return goal.target in fight.defeat_states
        case "part":
            return any(isinstance(event, PartBrokenEvent) for event in events)
        case "block":
            return any("house.blocking" in (event.rule, *event.also) for event in events)
        case "scenery":
            return any(
                isinstance(event, DamageEvent)
                and event.rule == "house.scenery"
                and fight.get_faction(event.target) != PLAYER_FACTION
                for event in events
            )
        case "fall":
            return any(
                isinstance(defeat, DefeatEvent)
                and fight.get_faction(defeat.target) != PLAYER_FACTION
                and (
                    defeat.rule == "house.moving-ground"
                    or (isinstance(cause, DamageEvent) and cause.rule == "house.falls")
                )
                for cause, defeat in pairwise(events)
            )
    return False


def update_bonus_goal_status(fight: FightState, events: Sequence[Event]) -> Event | None:
    """Update `fight.bonus_status` from `events`, and return the event that reports a change."""
    goal = fight.objective.bonus
    if goal is None or fight.bonus_status != "open":
        return None
    if _has_bonus_goal_failed(fight, goal, events):
        fight.bonus_status = "failed"
        return MessageEvent(RULE_ID, "The bonus goal is missed.", tone="bad")
    if _is_bonus_goal_met(fight, goal, events):
        fight.bonus_status = "met"
        return MessageEvent(RULE_ID, "The bonus goal is met.", tone="good")
    return None


def get_bonus_goal_status(fight: FightState) -> BonusStatus:
    """Return the status, which is never `open` after the fight. Only a victory earns the bonus."""
    goal = fight.objective.bonus
    if fight.outcome is None:
        return fight.bonus_status
    if goal is None or fight.outcome.winner != PLAYER_FACTION:
        return "failed"
    if fight.bonus_status == "open":
        return "met" if goal.kind in CONSTRAINT_KINDS else "failed"
    return fight.bonus_status

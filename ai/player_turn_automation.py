"""Automation for a human player's fight: default answers, autoplay stop conditions and teammate remarks."""

from collections.abc import Collection, Iterable, Mapping
from random import Random

from ai.ideas import Idea
from ai.policy_dispatcher import PolicyDispatcher
from engine.model.actions import TURN_QUESTION, Question
from engine.model.entities import EntityId
from engine.model.events import ArrivalEvent, AuraBreakEvent, DefeatEvent, Event
from engine.model.state import FightState
from engine.offers import menu_for
from engine.runner import HUMAN_CONTROLLER, FightRunner

USE_SUGGESTION = "best"  # the default answer that selects the suggested action
MIN_ACTIONS_BETWEEN_REMARKS = 5
REMARK_PROBABILITIES = frozendict({"attack": 0.25, "evade": 0.4})  # by occasion
RARE_OCCASION_REMARK_PROBABILITY = 0.7


def find_default_answer(
    dispatcher: PolicyDispatcher,
    fight: FightState,
    question: Question,
    default_answers: Mapping[EntityId, Mapping[str, str]],
) -> Idea | None:
    """Return the actor's default answer to the prompt `question`, or None if it is unset or unavailable."""
    entity_id = question.actors[0]
    default_answer = default_answers.get(entity_id, {}).get(question.kind)
    if not default_answer or question.kind == TURN_QUESTION:
        return None
    if default_answer == USE_SUGGESTION:
        return dispatcher.suggest_idea(fight, question)
    for item in menu_for(fight, entity_id).options:
        if item.default_answer == default_answer and item.action and not item.disabled_reason:
            return Idea(item.action)
    return None


def find_autoplay_stop_reason(runner: FightRunner, events: Iterable[Event]) -> str:
    """Describe the first of `events` that returns control to the player, or return "" if none does."""
    fight = runner.fight
    if fight.outcome:
        return ""
    human_factions = {
        fight.get_faction(entity_id)
        for entity_id, controller in runner.controllers.items()
        if controller == HUMAN_CONTROLLER
    }
    for event in events:
        match event:
            case AuraBreakEvent() if fight.get_faction(event.target) in human_factions:
                return f"{fight.get_name(event.target)}'s Aura broke"
            case DefeatEvent() if fight.get_faction(event.target) in human_factions:
                return f"{fight.get_name(event.target)} fell"
            case ArrivalEvent() if fight.get_faction(event.actor) not in human_factions:
                return f"{fight.get_name(event.actor)} arrived"
    return ""


class RemarkSelector:
    """Selects the occasional remark that accompanies a policy's action, without using the fight's dice."""

    def __init__(self, runner: FightRunner) -> None:
        self._runner = runner
        self._last_action_count = -MIN_ACTIONS_BETWEEN_REMARKS

    def select_teammate_remark(self, idea: Idea, used_remarks: Collection[str]) -> str | None:
        """Return a remark on the just-applied `idea`. The actor's voice has priority over its temperament."""
        occasion = idea.motive.occasion
        action_count = len(self._runner.action_history)
        if occasion is None or action_count - self._last_action_count < MIN_ACTIONS_BETWEEN_REMARKS:
            return None
        profile = self._runner.fight.profiles[idea.action.actor]
        for remarks in (profile.voice, profile.temperament.remarks):
            if candidates := [remark for remark in remarks.get(occasion, ()) if remark not in used_remarks]:
                rng = Random(f"remark {self._runner.dice.seed} {action_count}")
                if rng.random() >= REMARK_PROBABILITIES.get(occasion, RARE_OCCASION_REMARK_PROBABILITY):
                    return None
                self._last_action_count = action_count
                return rng.choice(candidates)
        return None

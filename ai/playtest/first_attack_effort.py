"""Rating how directly a fight's first menu leads the player to an attack."""

import math

from ai.playtest.autoplay import assign_policies
from ai.policies.defaults import DEFAULT_POLICY
from ai.policy_dispatcher import PolicyDispatcher
from engine.model.actions import Question
from engine.model.ruleset import Ruleset
from engine.model.scenario import Scenario
from engine.model.state import FightState
from engine.offers import menu_for
from engine.runner import HUMAN_CONTROLLER, FightRunner

ATTACK_OCCASIONS = ("attack", "finish", "combo")


def rate_menu_effort_to_first_attack(rules: Ruleset, scenario: Scenario, seed: int) -> float:
    """Return 0 if the player's first suggestion is an attack, else 2 minus the default attack's odds.

    The cost is infinite if the default attack is illegal, or if another side acts before the player.
    """
    controllers = assign_policies(scenario, DEFAULT_POLICY, DEFAULT_POLICY, hero_ai=HUMAN_CONTROLLER)
    runner, _ = FightRunner.start_fight(rules, scenario, seed, controllers=controllers)
    dispatcher = PolicyDispatcher(runner.fight, seed)
    while runner.fight.active_side == 0 and (pending := runner.get_pending_question()):
        controller, question = pending
        if controller == HUMAN_CONTROLLER:
            return _rate_menu_effort_to_attack(dispatcher, runner.fight, question)
        runner.apply_action(dispatcher.choose_idea(controller, runner.fight, question).action)
    return math.inf


def _rate_menu_effort_to_attack(dispatcher: PolicyDispatcher, fight: FightState, question: Question) -> float:
    suggestion = dispatcher.suggest_idea(fight, question)
    if suggestion.motive.occasion in ATTACK_OCCASIONS:
        return 0
    menu = menu_for(fight, question.actors[0], suggestion.action.build_preview(fight).target)
    default_attack = next((item for item in menu.options if item.action and item.action.is_attack), None)
    if default_attack is None or default_attack.disabled_reason:
        return math.inf
    return 2 - (default_attack.odds or 0)

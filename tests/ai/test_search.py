"""The search of `veteran`."""

from random import Random

import pytest

from ai.ideas import Idea, Motive
from ai.policies import search, veteran
from ai.policies.rollouts import rollout
from ai.policies.veteran import VeteranPolicy
from ai.policy_dispatcher import PolicyDispatcher
from ai.ranking.ranker import Ranker
from ai.tactics.d6.tactics import D6Tactics
from content.factories.skirmish import build_skirmish_scenario
from content.library import load_builtin_library
from engine import flow
from engine.dice.amount import Amount
from engine.dice.sources import SeededDice
from engine.model.abilities import Ability
from engine.model.action_context import ActionContext
from engine.setup.skirmish_config import SkirmishConfig
from engine.systems.common_actions import EndTurnAction
from engine.systems.intents import DeclareIntentAction
from tests.support.d6_combatants import build_fight, build_grimm, build_hero

TAP = Ability("tap", reach=60, damage=Amount(0, 1))
BLAST = Ability("blast", reach=60, damage=Amount(3), every=2)


def list_two_intents(tactics, fight, question):
    """Propose both of a monster's abilities, and slightly prefer the weak one."""
    return [
        Idea(DeclareIntentAction(question.actors[0], index, 0), 5 - index, Motive("a test"))
        for index in (0, 1)
    ]


def has_close_candidates(ranking):
    scores = [candidate.score for candidate in ranking.candidates]
    return len(scores) > 1 and scores[0] - scores[1] < 1


def start_first_turn(rules, **options):
    """Return a deadly fight at the team's first close call in a turn, and its dispatcher."""
    library, context = load_builtin_library(), ActionContext(SeededDice(1))
    scenario = build_skirmish_scenario(library, SkirmishConfig(rules, 1, difficulty="deadly", **options))
    fight = flow.start_fight(library.rules[rules], scenario, context)
    dispatcher = PolicyDispatcher(fight, 1)
    ranker = Ranker(dispatcher.tactics)
    while (
        fight.question.kind != "turn"
        or not fight.is_character(fight.question.actors[0])
        or not has_close_candidates(ranker.rank_candidates(fight, fight.question))
    ):
        flow.apply_action(fight, dispatcher.suggest_idea(fight, fight.question).action, context)
    return fight, dispatcher


def test_search_justifies_the_intent_that_is_worst_for_the_team(monkeypatch):
    monkeypatch.setattr(veteran, "list_veteran_monster_ideas", list_two_intents)
    combatants = {"A": build_hero(keen="melee"), "a": build_grimm("Gunner", TAP, BLAST, health=30, power=5)}
    fight = build_fight("A...a", combatants, intents=True).fight
    idea = VeteranPolicy(D6Tactics(fight), Random(0)).choose(fight, fight.question)
    assert idea.action.ability == 1
    assert idea.format_reason(fight).startswith("a test: looking ahead, ")


@pytest.mark.parametrize(("rules", "size"), [("d6", 4), ("roc", 4), ("d6", 16)])
def test_search_keeps_to_its_budget_without_changing_the_fight(rules, size, monkeypatch):
    fight, dispatcher = start_first_turn(rules, size=size)
    step_counts, evaluate_action, before = [], search.evaluate_action_by_rollout, fight.clone_state()

    def record_steps(*arguments):
        result = evaluate_action(*arguments)
        step_counts.append(result[2])
        return result

    monkeypatch.setattr(search, "evaluate_action_by_rollout", record_steps)
    action = dispatcher.search_best_action_for_hint(fight, fight.question).action
    assert bool(step_counts) == (size == 4)
    assert sum(step_counts) <= 1.1 * search.STEP_BUDGET
    assert (fight.at, fight.aura, fight.health, fight.turn) == (
        before.at,
        before.aura,
        before.health,
        before.turn,
    )
    assert dispatcher.search_best_action_for_hint(fight, fight.question).action == action


def test_public_rollout_returns_the_outlook_and_the_step_count():
    fight = build_fight("A" + "." * 30 + "a").fight
    tactics = D6Tactics(fight)
    assert rollout(tactics, fight, EndTurnAction(0), {}, 0) == (tactics.outlook(fight, 0), 3)

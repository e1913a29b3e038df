"""The learned ranker of `tactician`: its candidates, its reasons and its weights."""

import json
from functools import partial

import pytest
from attrs import evolve

from ai.ideas import best
from ai.playtest.autoplay import assign_policies
from ai.policy_dispatcher import TACTICS_TYPES, PolicyDispatcher
from ai.ranking.decision_context import CONTEXT_NAMES
from ai.ranking.model import UNTRAINED_MODEL, WEIGHTS_DIRECTORY, load_ranking_model, parse_ranking_model
from ai.ranking.ranker import Ranker
from ai.ranking.safe_moves import LAST_RETREAT_ROUND
from ai.tactics import motives
from content.factories.skirmish import build_skirmish_scenario
from content.library import load_builtin_library
from engine.dice.amount import Amount
from engine.flow import check
from engine.model.abilities import Ability, Effect
from engine.model.components import TeammateOrder
from engine.runner import FightRunner
from engine.setup.skirmish_config import SkirmishConfig
from engine.systems.common_actions import EndTurnAction
from engine.systems.intents import DeclareIntentAction, plan_intent_action
from tests.support.d6_combatants import CLAW, build_fight, build_grimm, build_hero

MAUL = Ability("maul", damage=Amount(2), windup=True, every=3)
build_ranger = partial(build_hero, keen="melee")


def build_ranker(fight, model=None):
    return Ranker(TACTICS_TYPES[fight.rules.id](fight), model)


def build_model(**base_weights):
    """Return a model with only `base_weights`, whose keys have `__` for a dot."""
    padding = (0.0,) * (len(CONTEXT_NAMES) - 1)
    ranker = {name.replace("__", "."): (weight, *padding) for name, weight in base_weights.items()}
    return evolve(UNTRAINED_MODEL, ranker=ranker)


def build_spent_turn(map_text, ability=MAUL, hero=None):
    """Return a fight in which the hero has no actions left, and the foe has declared `ability`."""
    combatants = {"A": hero or build_hero(mode="melee"), "a": build_grimm("Bear", CLAW, ability, health=90)}
    fixture = build_fight(map_text, combatants, intents=True)
    fixture.apply_action(DeclareIntentAction(actor=1, ability=1, target=0))
    fixture.fight.actions_used[0] = 2
    return fixture


def test_spent_hero_explains_its_move_beyond_a_declared_attack():
    fixture = build_spent_turn("......A.....a")
    fight = fixture.fight
    idea = build_ranker(fight).choose_idea(fight, fight.question)
    fixture.apply_action(idea.action)
    assert plan_intent_action(fight, 1, fight.intents[1]) == "it cannot reach its target"
    assert idea.motive.occasion == "evade"
    assert idea.format_reason(fight).endswith(": risks 0 damage, not 10")


def test_spent_hero_does_not_walk_into_reach_although_the_utility_would():
    giant = build_grimm("Giant", Ability("stomp", damage=Amount(4)), health=200)
    fight = build_fight("A..........a", {"A": build_hero(mode="melee"), "a": giant}).fight
    fight.actions_used[0] = 2
    ranker = build_ranker(fight)
    assert fight.get_entity_distance(0, 1, best(ranker.tactics.ideas(fight, fight.question)).action.to) == 6
    action = ranker.choose_idea(fight, fight.question).action
    assert fight.get_entity_distance(0, 1, getattr(action, "to", None)) > 7


@pytest.mark.parametrize(
    ("round_number", "retreats"), [(LAST_RETREAT_ROUND, True), (LAST_RETREAT_ROUND + 1, False)]
)
def test_hero_at_low_risk_stops_retreating_in_a_long_fight(round_number, retreats):
    fight = build_spent_turn("......A.....a").fight
    fight.turn = 2 * (round_number - 1)
    idea = build_ranker(fight, build_model(move__risk=-9)).choose_idea(fight, fight.question)
    assert (idea.motive is motives.KEEP_AWAY) == retreats


@pytest.mark.parametrize(("if_empty", "may_stay"), [((), False), ((Effect("heal", Amount(0, 30)),), True)])
def test_weights_may_keep_a_hero_in_a_marked_area_only_to_deny_the_foe_a_gain(if_empty, may_stay):
    slam = Ability("slam", radius=5, damage=Amount(1), windup=True, every=3, if_empty=if_empty)
    fight = build_spent_turn("....A.a", slam).fight
    ranker = build_ranker(fight, build_model(**{"action.d6.move": -9}))
    assert isinstance(ranker.choose_idea(fight, fight.question).action, EndTurnAction) == may_stay


def test_no_weight_overrides_an_order():
    fight = build_fight("A..ab", {"a": build_grimm(health=30), "b": build_grimm(health=5)}).fight
    ranker = build_ranker(fight, build_model(utility=-1))
    assert ranker.choose_idea(fight, fight.question).action.target == 1
    fight.orders[0] = TeammateOrder("focus", target=2)
    assert ranker.choose_idea(fight, fight.question).action.target == 2


@pytest.mark.parametrize(
    ("weights", "target", "figures"),
    [
        ({"damage__defeat_chance": 5}, 2, "42% to defeat it"),
        ({"damage__threat_share": 5}, 1, "it deals 75% of its side's damage"),
    ],
)
def test_reason_gives_the_figures_of_the_deciding_feature(weights, target, figures):
    brute = build_grimm("Brute", Ability("claw", damage=Amount(3)), health=30)
    fight = build_fight("A..ab", {"A": build_ranger(), "a": brute, "b": build_grimm(health=5)}).fight
    idea = build_ranker(fight, build_model(**weights)).choose_idea(fight, fight.question)
    assert (idea.action.target, idea.format_reason(fight).rpartition(": ")[2]) == (target, figures)


@pytest.mark.parametrize("rules", ["d6", "roc"])
@pytest.mark.parametrize("objective", ["defeat", "escort"])
def test_legal_candidates_do_not_depend_on_earlier_decisions(rules, objective):
    library = load_builtin_library()
    scenario = build_skirmish_scenario(
        library, SkirmishConfig(rules, 7, difficulty="hard", objective=objective)
    )
    controllers = assign_policies(scenario, "tactician", "tactician")
    runner = FightRunner.start_fight(library.rules[rules], scenario, 7, controllers, keeps_snapshots=False)[0]
    fight = runner.fight
    ranker = build_ranker(fight)
    while question := fight.question:
        action = ranker.choose_idea(fight, question).action
        if fight.is_character(action.actor):
            fresh_ranker = Ranker(ranker.tactics)
            assert fresh_ranker.choose_idea(fight, question).action == action
            for candidate in fresh_ranker.rank_candidates(fight, question, is_exhaustive=True).candidates:
                assert check(fight, candidate.idea.action) is None
        runner.apply_action(action)


@pytest.mark.parametrize("rules", list(TACTICS_TYPES))
def test_trained_shipped_weights_name_no_content(rules):
    library, model = load_builtin_library(), load_ranking_model(rules)
    content_ids = {*library.foes, *library.heroes, *library.maps, *library.teams, *library.encounters}
    assert model.fight_count > 0
    assert not content_ids & {name.rpartition(".")[2] for name in (*model.ranker, *model.value.inputs)}


def test_context_columns_are_read_by_name():
    document = json.loads((WEIGHTS_DIRECTORY / "d6.json").read_bytes())
    document |= {"context": ["lateness", "retired", "base"], "ranker": {"utility": [2, 9, 1]}}
    weights = dict(zip(CONTEXT_NAMES, parse_ranking_model(document).ranker["utility"], strict=True))
    assert {name: weight for name, weight in weights.items() if weight} == {"base": 1, "lateness": 2}


def test_suggestion_is_the_choice_of_tactician():
    fight = build_spent_turn("......A.....a").fight
    dispatcher = PolicyDispatcher(fight, 0)
    assert dispatcher.suggest_idea(fight, fight.question).action != EndTurnAction(0)

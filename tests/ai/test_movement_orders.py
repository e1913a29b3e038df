import pytest

from ai.policy_dispatcher import PolicyDispatcher
from content.factories.skirmish import build_skirmish_scenario
from content.library import load_builtin_library
from engine.dice.sources import SeededDice
from engine.grid.bitboard import get_distance
from engine.model.components import TeammateOrder
from engine.model.events import MoveEvent, RollEvent
from engine.model.scenario import Objective
from engine.runner import FightRunner
from engine.setup.skirmish_config import SkirmishConfig
from engine.systems.common_actions import GiveOrderAction
from engine.systems.objectives import find_captive
from tests.support import d6_combatants as d6
from tests.support import roc_combatants as roc

pytestmark = pytest.mark.parametrize("rules", ["d6", "roc"])


def build_runner(rules, map_text, **options):
    if rules == "d6":
        combatants = {"B": d6.build_hero("Bay"), "a": d6.build_grimm(health=500)}
        combatants |= {"D": d6.build_hero("Dale")} if "D" in map_text else {}
        fight = d6.build_fight(map_text, combatants, **options).fight
    else:
        fight = roc.build_fight(map_text, a=roc.build_foe(health=500), **options).fight
    return FightRunner(fight, SeededDice(1), dict.fromkeys(fight.profiles, "tactician"))


def start_encounter(rules, encounter_id, seed=1):
    library = load_builtin_library()
    scenario = build_skirmish_scenario(library, SkirmishConfig(rules, seed, encounter_id, difficulty="easy"))
    controllers = dict.fromkeys(range(len(scenario.participants)), "tactician")
    return FightRunner.start_fight(library.rules[rules], scenario, seed, controllers)[0]


def play_until(runner, condition):
    dispatcher, events = PolicyDispatcher(runner.fight, 0), []
    while (pending := runner.get_pending_question()) and not condition(runner.fight):
        events += runner.apply_action(dispatcher.choose_idea(pending[0], runner.fight, pending[1]).action)
    return events


def give_order(runner, teammates, order):
    play_until(runner, lambda fight: fight.question.kind == "turn" and 0 in fight.question.actors)
    runner.apply_action(GiveOrderAction(0, teammates, order))


def test_go_to_order_holds_after_arriving_over_several_turns(rules):
    runner = build_runner(rules, "." * 14 + "BA" + "." * 30 + "a")
    give_order(runner, (1,), TeammateOrder("go to", square=0))
    play_until(runner, lambda fight: fight.at[1] == 0 or fight.round > 4)
    assert runner.fight.at[1] == 0
    arrival_round = runner.fight.round
    play_until(runner, lambda fight: fight.round > arrival_round + 1)
    assert runner.fight.at[1] == 0


def test_go_to_order_for_two_fills_the_square_and_a_neighbour(rules):
    runner = build_runner(rules, "....AB....a\n...........")
    give_order(runner, (0, 1), TeammateOrder("go to", square=1))
    play_until(runner, lambda fight: fight.turn > 0)
    assert sorted(get_distance(runner.fight.at[hero], 1) for hero in (0, 1)) == [0, 1]


def test_go_to_order_crosses_a_gap(rules):
    runner = build_runner(rules, "..~BA" + "." * 40 + "a")
    give_order(runner, (1,), TeammateOrder("go to", square=0))
    play_until(runner, lambda fight: fight.at[1] == 0 or fight.round > 3)
    assert runner.fight.at[1] == 0


@pytest.mark.parametrize(
    ("order", "expected_error"),
    [
        (TeammateOrder("go to"), "only an order to go somewhere has a square"),
        (TeammateOrder("hold", square=0), "only an order to go somewhere has a square"),
        (TeammateOrder("go to", square=2), "no room to stand there"),
        (TeammateOrder("go to", square=-1), "no room to stand there"),
    ],
)
def test_invalid_order_is_rejected(rules, order, expected_error):
    fight, action = build_runner(rules, "AB#a").fight, GiveOrderAction(0, (1,), order)
    assert action.get_validation_error(fight) == expected_error
    assert action.build_preview(fight).label


@pytest.mark.parametrize("encounter_id", ["the-pack", "old-sting", "quiet-town"])
def test_holding_teammates_attack_without_moving(rules, encounter_id):
    runner = start_encounter(rules, encounter_id)
    give_order(runner, (1, 2, 3), TeammateOrder("hold"))
    events = play_until(runner, lambda fight: fight.round > 4 or len(fight.orders) < 3)
    movers = {
        event.actor for event in events if isinstance(event, MoveEvent) and event.rule.endswith(".move")
    }
    assert not movers & {1, 2, 3}
    assert any(
        isinstance(event, RollEvent) and event.kind in ("attack", "combo") and event.actor in (1, 2, 3)
        for event in events
    )


def test_objective_order_sends_a_teammate_to_the_exit_before_it_opens(rules):
    runner = build_runner(rules, "E" + "." * 9 + "BA..a", objective=Objective("escape", rounds=9))
    give_order(runner, (1,), TeammateOrder("objective"))
    events = play_until(runner, lambda fight: fight.at[1] == 0)
    assert runner.fight.at[1] == 0
    assert runner.fight.round <= 2
    assert isinstance(events[0], MoveEvent)


def test_objective_order_frees_the_captive_although_another_hero_is_nearer(rules):
    map_text = "D...A...B" + "." * 40 + "a@"
    runner = build_runner(rules, map_text, objective=Objective("rescue", rounds=9, protected_entity=2))
    give_order(runner, (0,), TeammateOrder("hold"))
    give_order(runner, (1,), TeammateOrder("objective"))
    play_until(runner, lambda fight: find_captive(fight) is None or fight.round > 4)
    assert find_captive(runner.fight) is None
    assert (runner.fight.at[0], runner.fight.at[1]) == (4, 1)

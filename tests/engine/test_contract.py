"""Properties that must hold under every ruleset, checked on generated fights."""

import json
from collections import defaultdict
from math import sqrt
from typing import get_args

import pytest

from ai.playtest.autoplay import assign_policies, play_automated_fight
from ai.policy_dispatcher import PolicyDispatcher
from content.factories.skirmish import build_skirmish_scenario
from content.library import load_builtin_library
from engine import flow
from engine.dice.sources import SeededDice
from engine.grid.bitboard import iterate_squares
from engine.model.action_context import ActionContext
from engine.model.events import RollEvent
from engine.model.scenario import ObjectiveKind
from engine.offers import build_action_menu_item, menu_for
from engine.presentation.entity_text import format_entity_details
from engine.presentation.event_text import format_events
from engine.presentation.menus import RESERVED_KEYS
from engine.runner import FightRunner
from engine.serialization.converter import converter
from engine.setup.skirmish_config import SkirmishConfig
from saves.format import SessionState, deserialize_fight, serialize_fight
from tests.support.invariants import check_invariants

pytestmark = pytest.mark.parametrize("rules", load_builtin_library().rules)
OBJECTIVE_KINDS = get_args(ObjectiveKind)
BOSS_ENCOUNTERS = [
    encounter_id
    for encounter_id, encounter in load_builtin_library().encounters.items()
    if any(load_builtin_library().foes[wave.id].rank == "boss" for wave in encounter.foes)
]
DIFFICULTIES = ("easy", "standard", "hard", "deadly")


def build_seeded_scenario(rules, seed, encounter=None):
    objective = None if encounter else OBJECTIVE_KINDS[seed % len(OBJECTIVE_KINDS)]
    config = SkirmishConfig(
        rules, seed, encounter, level=1 + seed % 5 * 4, difficulty=DIFFICULTIES[seed % 4], objective=objective
    )
    return build_skirmish_scenario(load_builtin_library(), config)


def iterate_decisions(rules, seed, policy, encounter=None):
    """Yield (runner, action) before each action of `encounter`, or of a generated fight, is applied."""
    scenario = build_seeded_scenario(rules, seed, encounter)
    runner, _ = FightRunner.start_fight(
        load_builtin_library().rules[rules],
        scenario,
        seed,
        controllers=assign_policies(scenario, policy, policy),
    )
    dispatcher = PolicyDispatcher(runner.fight, seed)
    while pending := runner.get_pending_question():
        controller, question = pending
        action = dispatcher.choose_idea(controller, runner.fight, question).action
        yield runner, action
        format_events(runner.fight, runner.apply_action(action))


def play_seeded_fight(rules, seed, policy="random", events=None):
    scenario = build_seeded_scenario(rules, seed)
    return play_automated_fight(
        load_builtin_library().rules[rules],
        scenario,
        seed,
        controllers=assign_policies(scenario, policy, policy),
        events=events,
    )


@pytest.mark.parametrize("policy", ["random", "brawler", "tactician"])
def test_fight_preserves_invariants_until_it_ends(rules, policy):
    for seed in range(2 * len(OBJECTIVE_KINDS)):
        for runner, _ in iterate_decisions(rules, seed, policy):
            check_invariants(runner.fight)
        assert runner.fight.outcome


def iterate_menu_items(menu, depth=0):
    keys = [item.key for item in menu.options if item.key]
    assert len(keys) == len(set(keys))
    assert not RESERVED_KEYS & set(keys)
    items = list(menu.options)
    if menu.square_picker:
        items += [
            menu.square_picker.build_item(square)
            for square in list(
                iterate_squares(menu.square_picker.free_squares | menu.square_picker.costly_squares)
            )[::25]
        ]
    if menu.text_input:
        items.append(menu.text_input.build_item("A [/ pun {0}"))
    for item in items:
        yield item
        if item.open_submenu and not item.disabled_reason and depth < 2:
            yield from iterate_menu_items(item.open_submenu(), depth + 1)


def apply_menu_items_to_clones(runner, action, seed):
    """Apply each enabled menu item of `action.actor` to a clone, and return their count."""
    accepted_count = 0
    fight, before = runner.fight, (converter.unstructure(runner.fight), runner.dice.roll_count)
    items = [build_action_menu_item(fight, action), *iterate_menu_items(menu_for(fight, action.actor))]
    assert format_entity_details(fight, action.actor)
    for item in items:
        assert item.label
        assert item.action or item.open_submenu or item.disabled_reason
        if item.action:
            assert item.disabled_reason == flow.check(fight, item.action)
        if item.action and not item.disabled_reason:
            clone = fight.clone_state()
            flow.apply_action(clone, item.action, ActionContext(SeededDice(seed)))
            check_invariants(clone)
            accepted_count += 1
    assert (converter.unstructure(fight), runner.dice.roll_count) == before
    return accepted_count


@pytest.mark.parametrize("seed", range(3))
def test_enabled_menu_items_apply_to_a_clone_without_changing_the_fight(rules, seed):
    accepted_count = sum(
        apply_menu_items_to_clones(runner, action, seed)
        for runner, action in iterate_decisions(rules, seed, "random" if seed else "tactician")
        if len(runner.action_history) % 4 == 0 or runner.fight.question.kind != "turn"
    )
    assert accepted_count > 50


@pytest.mark.parametrize(
    ("seed", "encounter"),
    [*((seed, None) for seed in range(3, len(OBJECTIVE_KINDS))), *enumerate(BOSS_ENCOUNTERS)],
)
def test_menus_and_saves_work_at_sampled_questions(rules, seed, encounter):
    """Cover the objectives and bosses that the exhaustive tests of menus and saves omit."""
    session_state, accepted_count = SessionState(build_seeded_scenario(rules, seed, encounter)), 0
    expected = None
    for runner, action in iterate_decisions(rules, seed, "brawler", encounter):
        check_invariants(runner.fight)
        assert expected is None or expected == converter.unstructure(runner.fight)
        expected = None
        if len(runner.action_history) % 29 == 7:
            accepted_count += apply_menu_items_to_clones(runner, action, seed)
            loaded, _ = deserialize_fight(json.loads(json.dumps(serialize_fight(runner, session_state))))
            loaded.apply_action(action)
            expected = converter.unstructure(loaded.fight)
    assert accepted_count


@pytest.mark.parametrize("seed", [0, 2])
def test_state_round_trips_through_a_save_at_every_question(rules, seed):
    session_state, kinds = SessionState(build_seeded_scenario(rules, seed)), set()
    expected = None
    for runner, action in iterate_decisions(rules, seed, "tactician"):
        assert expected in (None, converter.unstructure(runner.fight))
        kinds.add(runner.fight.question.kind)
        loaded, _ = deserialize_fight(json.loads(json.dumps(serialize_fight(runner, session_state))))
        assert loaded.get_pending_question() == runner.get_pending_question()
        loaded.apply_action(action)
        expected = converter.unstructure(loaded.fight)
    assert len(kinds) >= 3


@pytest.mark.parametrize("policy", ["random", "tactician"])
def test_same_seed_reproduces_the_fight(rules, policy):
    first_run, second_run = (play_seeded_fight(rules, 7, policy) for _ in range(2))
    assert first_run.action_history == second_run.action_history
    assert converter.unstructure(first_run.fight) == converter.unstructure(second_run.fight)
    assert play_seeded_fight(rules, 67, policy).action_history != first_run.action_history


@pytest.mark.parametrize("policy", ["random", "brawler", "tactician", "veteran"])
def test_policy_choice_is_independent_of_the_dice_seed(rules, policy):
    for runner, _ in iterate_decisions(rules, 0, "tactician"):
        if len(runner.action_history) % (25 if policy == "veteran" else 2) == 0:
            runners = [
                FightRunner(runner.fight.clone_state(), SeededDice(seed), runner.controllers)
                for seed in (1, 2)
            ]
            choices = [
                PolicyDispatcher(other_runner.fight, 9)
                .choose_idea(policy, other_runner.fight, other_runner.get_pending_question()[1])
                .action
                for other_runner in runners
            ]
            assert choices[0] == choices[1]
            assert [other_runner.dice.roll_count for other_runner in runners] == [0, 0]


def test_displayed_odds_match_sampled_results(rules):
    events, rolls = [], defaultdict(list)
    for seed in range(80):
        play_seeded_fight(rules, seed, "random", events)
    for event in events:
        if isinstance(event, RollEvent) and event.kind in ("attack", "combo", "defense", "check"):
            rolls[event.kind, event.chance > 0.5].append(event)
    assert len({kind for kind, _ in rolls}) >= 3
    for group in rolls.values():
        surplus = sum(event.result.success - event.chance for event in group)
        assert abs(surplus) <= 4 * sqrt(sum(event.chance * (1 - event.chance) for event in group)) + 1e-9


def test_tactician_attacks_have_positive_menu_odds_equal_to_the_roll_chance(rules):
    compared_count = 0
    for seed in range(6):
        for runner, action in iterate_decisions(rules, seed, "tactician"):
            odds, context = build_action_menu_item(runner.fight, action).odds, ActionContext(SeededDice(seed))
            flow.apply_action(runner.fight.clone_state(), action, context)
            first_roll = next((event for event in context.events if isinstance(event, RollEvent)), None)
            if (
                first_roll
                and first_roll.kind in ("attack", "combo")
                and action.actor in runner.fight.loadouts
                and odds is not None
            ):
                assert first_roll.chance == pytest.approx(odds)
                assert odds > 0
                compared_count += 1
    assert compared_count > 20

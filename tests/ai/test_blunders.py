"""Dominated actions are not candidates, so no ranker weight can select them."""

import pytest
from attrs import evolve

from ai.playtest.autoplay import assign_policies, play_automated_fight
from ai.policy_dispatcher import PolicyDispatcher
from ai.ranking.ranker import Ranker
from content.factories.skirmish import build_skirmish_scenario
from content.library import load_builtin_library
from engine.d6.healing import HealAction, StabilizeAction
from engine.d6.movement import MoveAction
from engine.d6.semblance import SemblanceAction
from engine.dice.amount import Amount
from engine.grid.bitboard import get_distance
from engine.model.abilities import Ability, Effect
from engine.model.action_context import ActionContext
from engine.model.actions import Question
from engine.model.scenario import Objective, Participant
from engine.roc.defense import AbsorbDamageAction, DefendAction
from engine.setup.skirmish_config import SkirmishConfig
from engine.systems.construct_effects import raise_platform
from engine.systems.damage import incapacitate_entity
from engine.systems.intents import DeclareIntentAction
from engine.systems.monster_abilities import MonsterAbilityAction
from engine.systems.status_effects import set_status
from tests.ai.d6.test_trust import build_heavy_hero, choose_idea, list_cartridges, play_turn
from tests.support import roc_combatants
from tests.support.d6_combatants import CLAW, build_fight, build_grimm, build_status_ability

CRUSH = Ability("crush", damage=Amount(6))
SMOKE = build_status_ability("blinded", every=3)


def list_candidates(fixture, actors=None):
    """Return every action that `tactician` or `veteran` could choose."""
    fight = fixture.fight
    question = fight.question if actors is None else Question("turn", actors)
    ranker = Ranker(PolicyDispatcher(fight, 0).tactics)
    return [
        candidate.idea.action
        for candidate in ranker.rank_candidates(fight, question, is_exhaustive=True).candidates
    ]


def list_destinations(actions):
    squares = [getattr(action, "to", getattr(action, "approach_square", None)) for action in actions]
    return [square for square in squares if square is not None]


@pytest.mark.parametrize(
    ("round_number", "actions_used", "supports"), [(2, 0, True), (8, 0, False), (8, 1, True), (12, 1, False)]
)
def test_support_is_limited_in_long_fight(round_number, actions_used, supports):
    hero = Participant(build_heavy_hero(weak=build_status_ability("stunned")), side=0, square=0, aura=7)
    fixture = build_fight("A..a", {"A": hero, "a": build_grimm("Bear", CRUSH, health=200)})
    fixture.fight.turn = 2 * (round_number - 1)
    fixture.fight.actions_used[0] = actions_used
    candidates = list_candidates(fixture)
    assert any(isinstance(action, SemblanceAction | HealAction) for action in candidates) == supports


@pytest.mark.parametrize(("ability", "enters_reach"), [(CLAW, True), (CRUSH, False)])
def test_hero_without_actions_does_not_advance_into_lethal_reach(ability, enters_reach):
    combatants = {"A": build_heavy_hero(), "a": build_grimm("Bear", ability)}
    fixture = build_fight("A..........a", combatants)
    fixture.fight.weapon_modes[0], fixture.fight.actions_used[0] = "melee", 2
    distances = [get_distance(square, 11) for square in list_destinations(list_candidates(fixture))]
    assert (min(distances) <= 7) == enters_reach


@pytest.mark.parametrize("turns", [1, 3])
def test_rescue_is_left_to_better_medic(turns):
    combatants = {
        "B": build_heavy_hero("Bay", scores=(3, 0, -1, 1)),
        "D": build_heavy_hero("Dell", scores=(0, 3, -1, 1)),
        "a": build_grimm(health=90),
    }
    fixture = build_fight("BAD...a", combatants)
    incapacitate_entity(fixture.fight, ActionContext(fixture.dice), "d6.incapacitate", entity_id=0)
    fixture.fight.death_timers[0], fixture.fight.ready_entities = turns, (1, 2)
    assert StabilizeAction(1, 0) not in list_candidates(fixture, actors=(1,))
    assert list_candidates(fixture, actors=(1, 2)) == [StabilizeAction(2, 0)]


def build_escort_fight(map_text, *, deadline, **heroes):
    objective = Objective("escort", rounds=4, protected_entity=1, deadline=deadline)
    combatants = {"B": build_heavy_hero("Courier"), "a": build_grimm("Bear", CRUSH, health=200)} | heroes
    return build_fight(map_text, combatants, objective=objective)


def test_late_ward_moves_last_to_stay_out_of_reach():
    fixture = build_escort_fight("BA...........a.....E\n....................", deadline=5)
    actions = play_turn(fixture)
    assert actions[0].actor == 0 or not list_destinations(actions[:1])
    assert fixture.fight.at[1] != 0
    assert fixture.fight.get_entity_distance(1, 2) > 8


@pytest.mark.parametrize(("map_text", "swaps"), [("BA....a..E", False), ("A.....aB.E", True)])
def test_swap_does_not_put_enemy_beside_ward(map_text, swaps):
    swap = Ability("swap", reach=60, damage=Amount(8), effects=(Effect("swap"),))
    fixture = build_escort_fight(map_text, deadline=9, A=build_heavy_hero(weak=swap))
    assert any(isinstance(action, SemblanceAction) for action in list_candidates(fixture, (0,))) == swaps


@pytest.mark.parametrize("actions_used", [1, 2])
def test_hero_stays_on_new_platform(actions_used):
    fixture = build_fight("........A..a", {"a": build_grimm("Bear", CRUSH, health=90)}, intents=True)
    fixture.apply_action(DeclareIntentAction(actor=1, ability=0, target=0))
    fight = fixture.fight
    fight.weapon_modes[0], fight.actions_used[0] = "melee", actions_used
    assert list_destinations(list_candidates(fixture))
    raise_platform(fight, ActionContext(fixture.dice), 0, 10, until=fight.get_next_turn(0))
    assert not list_destinations(list_candidates(fixture))


@pytest.mark.parametrize(("damage", "shield", "may_pay"), [(2, 0, False), (10, 8, False), (10, 0, True)])
def test_health_is_not_paid_for_trivial_damage(damage, shield, may_pay):
    foe = roc_combatants.build_foe(evolve(roc_combatants.CLAW, damage=Amount(0, damage)))
    fixture = roc_combatants.build_fight(a=foe, ambush_side=1)
    if shield:
        roc_combatants.give_status(fixture, 0, "shielded", shield)
    fixture.apply_action(MonsterAbilityAction(actor=1, ability=0, target=0))
    fixture.apply_action(DefendAction(actor=0, defense_type="resist"), dice=[2, 2])
    assert (AbsorbDamageAction(0, costs_health=True) in list_candidates(fixture)) == may_pay


@pytest.mark.parametrize(
    ("conserves_dust", "health", "spends"), [(True, 24, False), (False, 24, True), (True, 200, True)]
)
def test_conserved_dust_is_spent_only_when_losing(conserves_dust, health, spends):
    combatants = {"A": build_heavy_hero(loaded={"fire": 2}), "B": build_heavy_hero("Bay")}
    fixture = build_fight(
        "AB.....a", combatants | {"a": build_grimm(health=health)}, conserves_dust=conserves_dust
    )
    assert bool(list_cartridges(list_candidates(fixture))) == spends


def build_smoke_fight(**options):
    squib = Ability("squib", reach=30, damage=Amount(0, 1))
    return build_fight("A..ab", {mark: build_grimm(mark, squib, SMOKE) for mark in "ab"}, **options)


def test_two_foes_do_not_declare_same_status():
    fixture = build_smoke_fight(intents=True)
    for _ in range(2):
        fixture.apply_action(choose_idea(fixture).action)
    assert sorted(intent.ability for intent in fixture.fight.intents.values()) == [0, 1]


@pytest.mark.parametrize(("until", "expected_ability"), [(0, 1), (2, 0)])
def test_foe_does_not_apply_status_that_will_be_present(until, expected_ability):
    fixture = build_smoke_fight(intents=True)
    set_status(fixture.fight, 0, "blinded", until=until)
    assert choose_idea(fixture).action.ability == expected_ability


def test_no_hero_alternates_between_spreading_out_and_retreating():
    library = load_builtin_library()
    for seed in range(7004, 7010):
        scenario = build_skirmish_scenario(library, SkirmishConfig("d6", seed, level=5, difficulty="hard"))
        controllers = assign_policies(scenario, "tactician", "tactician")
        actions = play_automated_fight(library.rules["d6"], scenario, seed, controllers).action_history
        for first, second, third, fourth in zip(*(actions[index:] for index in range(4)), strict=False):
            assert not (isinstance(first, MoveAction) and (first, second) == (third, fourth))

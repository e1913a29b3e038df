"""Decisions of AI teammates and monsters under Test Chamber."""

from functools import partial

import pytest

from ai.policy_dispatcher import PolicyDispatcher, format_idea_explanation
from engine import flow
from engine.d6.combo import ComboAction, ComboPartner, JoinComboAction
from engine.d6.dust import get_barrier_squares
from engine.d6.healing import HealAction, StabilizeAction
from engine.d6.semblance import SemblanceAction
from engine.dice.amount import Amount
from engine.dice.sources import SeededDice
from engine.grid.bitboard import contains_square, dilate_mask, get_distance
from engine.model.abilities import Ability, Effect
from engine.model.action_context import ActionContext
from engine.model.actions import Question
from engine.model.components import TeammateOrder, Temperament
from engine.model.scenario import Participant
from engine.systems.common_actions import GiveOrderAction
from engine.systems.damage import incapacitate_entity
from engine.systems.intents import DeclareIntentAction, plan_intent_action
from tests.support.d6_combatants import CLAW, build_fight, build_grimm, build_hero, build_status_ability

# The default ranged mode is then the heavy one, so the AI gains nothing by transforming.
build_heavy_hero = partial(build_hero, keen="melee")
MAUL = Ability("maul", damage=Amount(3), windup=True, every=3)
SLAM = Ability("slam", radius=5, damage=Amount(3), windup=True, every=3)


def choose_idea(fixture, policy="tactician", actors=None):
    question = fixture.fight.question if actors is None else Question("turn", actors)
    return PolicyDispatcher(fixture.fight, 0).choose_idea(policy, fixture.fight, question)


def play_turn(fixture, policy="tactician", seed=0):
    """Play the acting side's turn and return its actions."""
    fight, actions, context = fixture.fight, [], ActionContext(SeededDice(seed))
    starting_turn = fight.turn
    while fight.question and fight.turn == starting_turn:
        actions.append(choose_idea(fixture, policy).action)
        flow.apply_action(fight, actions[-1], context)
    return actions


def list_cartridges(actions):
    return [cartridge for action in actions for cartridge in getattr(action, "dust", ())]


def build_wounded_participant(combatant, *, aura):
    return Participant(combatant, side=0, square=0, aura=aura)


@pytest.mark.parametrize(
    ("fights_ahead", "foe_options", "spends"),
    [(2, {"health": 24}, False), (0, {"health": 24}, True), (2, {"health": 200}, True)],
)
def test_dust_is_conserved_unless_fight_is_last_or_hard(fights_ahead, foe_options, spends):
    combatants = {
        "A": build_heavy_hero(loaded={"fire": 2}),
        "B": build_heavy_hero("Bay"),
        "a": build_grimm(**foe_options),
    }
    assert (
        bool(list_cartridges(play_turn(build_fight("AB.....a", combatants, fights_ahead=fights_ahead))))
        == spends
    )


@pytest.mark.parametrize(("fights_ahead", "spends"), [(2, False), (0, True)])
def test_aura_is_conserved_when_more_fights_follow(fights_ahead, spends):
    flurry = Ability("flurry", effects=(Effect("strike", Amount(0, 3)),))
    combatants = {
        "A": build_heavy_hero(weak=flurry, strong=build_status_ability("hidden", target="self")),
        "B": build_heavy_hero("Bay"),
        "a": build_grimm(health=16),
    }
    actions = play_turn(build_fight("AB.........a", combatants, fights_ahead=fights_ahead))
    assert any(isinstance(action, SemblanceAction) for action in actions) == spends


def test_semblance_never_spends_last_ap():
    def uses_semblance(aura):
        fixture = build_fight(
            "A..a",
            {
                "A": build_wounded_participant(
                    build_heavy_hero(weak=build_status_ability("stunned")), aura=aura
                ),
                "a": build_grimm("Bear", CLAW, MAUL),
            },
            intents=True,
        )
        fixture.apply_action(DeclareIntentAction(actor=1, ability=1, target=0))
        return any(isinstance(action, SemblanceAction) for action in play_turn(fixture))

    assert (uses_semblance(aura=12), uses_semblance(aura=3)) == (True, False)


@pytest.mark.parametrize(
    ("map_text", "uses_wind"), [("A..a.~\n......\nB.....", True), ("A..a.~\n...B..\n......", False)]
)
def test_wind_is_not_used_when_it_would_push_ally(map_text, uses_wind):
    fixture = build_fight(
        map_text,
        {
            "A": build_heavy_hero(loaded={"wind": 1}),
            "B": build_heavy_hero("Bay"),
            "a": build_grimm(health=60),
        },
    )
    assert bool(list_cartridges([choose_idea(fixture, actors=(0,)).action])) == uses_wind


def test_stun_is_not_applied_twice():
    combatants = {
        "A": build_heavy_hero(loaded={"electricity": 3}),
        "B": build_heavy_hero("Bay", loaded={"electricity": 3}),
    }
    fixture = build_fight(
        "BA..a", combatants | {"a": build_grimm("Bear", CLAW, MAUL, health=90, agility=-1)}, intents=True
    )
    fixture.apply_action(DeclareIntentAction(actor=2, ability=1, target=0))
    assert len(list_cartridges(play_turn(fixture))) == 1


@pytest.mark.parametrize(("map_text", "uses_ice"), [("A.....a\nB......", True), ("A.....a\n....B..", False)])
def test_barrier_blocks_melee_threat_unless_adjacent_to_ally(map_text, uses_ice):
    combatants = {
        "A": build_heavy_hero(loaded={"ice": 1}),
        "B": build_heavy_hero("Bay"),
        "a": build_grimm("Bear", CLAW, MAUL, health=90),
    }
    fixture = build_fight(map_text, combatants, intents=True)
    fixture.apply_action(DeclareIntentAction(actor=2, ability=1, target=0))
    fixture.fight.actions_used |= {0: 1, 1: 2}
    action = choose_idea(fixture, actors=(0,)).action
    assert bool(list_cartridges([action])) == uses_ice
    assert not any(
        contains_square(dilate_mask(get_barrier_squares(fixture.fight, cartridge, 0)), fixture.fight.at[1])
        for cartridge in list_cartridges([action])
    )


@pytest.mark.parametrize("policy", ["tactician", "veteran"])
@pytest.mark.parametrize(("distance", "turns"), [(0, 3), (14, 3), (9, 1), (16, 1), (22, 2)])
def test_capable_medic_reaches_dying_ally_before_timer_expires(distance, turns, policy):
    combatants = {
        "B": build_heavy_hero("Bay", scores=(0, -1, 1, 3)),
        "D": build_heavy_hero("Dell", scores=(0, 3, -1, 1)),
        "a": build_grimm(health=90, agility=-6),
    }
    fixture = build_fight("BA" + "." * distance + "D#a", combatants)
    incapacitate_entity(fixture.fight, ActionContext(fixture.dice), "d6.incapacitate", entity_id=0)
    fixture.fight.death_timers[0], fixture.fight.question = turns, Question("turn", (1, 2))
    fixture.fight.ready_entities = (1, 2)
    actions = [
        action
        for _ in range(2 * turns - 1)
        if fixture.fight.question
        for action in play_turn(fixture, policy)
    ]
    assert {action.actor for action in actions if isinstance(action, StabilizeAction)} == {2}


def test_teammate_offers_combo_to_player():
    fixture = build_fight("AB..a", {"B": build_heavy_hero("Bay"), "a": build_grimm(agility=2)})
    offered = choose_idea(fixture, actors=(1,)).action
    assert (type(offered), offered.partners) == (ComboAction, (ComboPartner(entity_id=0),))


def test_teammate_accepts_combo_from_player():
    fixture = build_fight("AB..a", {"B": build_heavy_hero("Bay"), "a": build_grimm(agility=2)})
    fixture.apply_action(ComboAction(actor=0, target=2, partners=(ComboPartner(entity_id=1),)))
    assert all(
        isinstance(choose_idea(fixture, policy).action, JoinComboAction)
        for policy in ("brawler", "tactician", "veteran")
    )


def test_teammate_leaves_declared_area_attack():
    fixture = build_fight("...A.a", {"a": build_grimm("Bear", CLAW, SLAM, health=90)}, intents=True)
    fixture.apply_action(DeclareIntentAction(actor=1, ability=1, target=0))
    fixture.fight.actions_used[0] = 2
    idea = choose_idea(fixture)
    assert format_idea_explanation(fixture.fight, idea).startswith("to get out of the blast")
    fixture.apply_action(idea.action)
    assert plan_intent_action(fixture.fight, 1, fixture.fight.intents[1]) == "no one is left in the area"


def test_teammate_targets_foe_with_lowest_health():
    fixture = build_fight("A..ab", {"a": build_grimm(health=30), "b": build_grimm(health=5)})
    assert choose_idea(fixture).action.target == 2


def test_focus_order_overrides_target_priority():
    fixture = build_fight("A..ab", {"a": build_grimm(health=30), "b": build_grimm(health=5)})
    fixture.apply_action(GiveOrderAction(actor=0, teammates=(0,), order=TeammateOrder("focus", target=1)))
    idea = choose_idea(fixture)
    assert (idea.action.target, idea.format_reason(fixture.fight)) == (1, "ordered to focus on Wolf")


def test_protect_order_targets_attacker_of_protected_ally():
    fixture = build_fight(
        "A..ab.B",
        {
            "A": build_heavy_hero(),
            "B": build_heavy_hero("Bay"),
            "a": build_grimm(health=15),
            "b": build_grimm(health=30),
        },
        intents=True,
    )
    fixture.apply_action(DeclareIntentAction(actor=2, ability=0, target=0))
    fixture.apply_action(DeclareIntentAction(actor=3, ability=0, target=1))
    assert choose_idea(fixture, actors=(0,)).action.target == 2
    fixture.apply_action(GiveOrderAction(actor=1, teammates=(0,), order=TeammateOrder("protect", target=1)))
    assert choose_idea(fixture, actors=(0,)).action.target == 3


def test_fall_back_order_increases_distance():
    fixture = build_fight("......Aa", {"A": build_heavy_hero(mode="melee")})
    fixture.apply_action(GiveOrderAction(actor=0, teammates=(0,), order=TeammateOrder("fall back")))
    play_turn(fixture)
    assert get_distance(fixture.fight.at[0], fixture.fight.at[1]) == 6


@pytest.mark.parametrize(("order", "fights_ahead", "spends"), [("save dust", 0, False), ("all out", 2, True)])
def test_orders_override_dust_conservation(order, fights_ahead, spends):
    fixture = build_fight(
        "AB..a",
        {
            "A": build_heavy_hero(loaded={"fire": 2}),
            "B": build_heavy_hero("Bay"),
            "a": build_grimm(health=14),
        },
        fights_ahead=fights_ahead,
    )
    fixture.apply_action(GiveOrderAction(actor=1, teammates=(0,), order=TeammateOrder(order)))
    assert bool(list_cartridges(play_turn(fixture))) == spends


@pytest.mark.parametrize(("care", "heals"), [(2, True), (0.3, False)])
def test_care_temperament_controls_healing_priority(care, heals):
    combatants = {
        "A": build_heavy_hero(scores=(3, 0, -1, 1), temperament=Temperament(care=care)),
        "B": build_wounded_participant(build_heavy_hero("Bay"), aura=3),
    }
    assert (
        isinstance(
            choose_idea(build_fight("AB.a", combatants | {"a": build_grimm(health=50)}), actors=(0,)).action,
            HealAction,
        )
        == heals
    )


def declare_intents(map_text, combatants):
    fixture = build_fight(map_text, combatants, intents=True)
    while fixture.fight.question.kind == "intent":
        fixture.apply_action(choose_idea(fixture).action)
    return fixture.fight.intents


def test_monster_targets_wounded_hero():
    assert (
        declare_intents("A.a...B", {"B": build_wounded_participant(build_heavy_hero("Bay"), aura=3)})[
            2
        ].target
        == 1
    )


@pytest.mark.parametrize(("flanking", "target"), [(1, 0), (0, 1)])
def test_flanking_temperament_shares_packmates_target(flanking, target):
    combatants = {"B": build_heavy_hero("Bay"), "b": build_grimm(temperament=Temperament(flanking=flanking))}
    assert declare_intents("aA...b.B\n........", combatants)[3].target == target


@pytest.mark.parametrize(("patience", "ability"), [(0, 1), (3, 0)])
def test_patience_temperament_defers_strong_ability_at_low_odds(patience, ability):
    combatants = {
        "A": build_heavy_hero(scores=(0, 1, 3, -1)),
        "a": build_grimm("Elder", CLAW, MAUL, temperament=Temperament(patience=patience)),
    }
    assert declare_intents("A.a", combatants)[1].ability == ability


def test_aloof_flyer_keeps_distance():
    quill = Ability("quill", reach=45, damage=Amount(1))
    fixture = build_fight(
        "Aa.......",
        {"a": build_grimm("Crow", quill, traits={"flying": 0}, temperament=Temperament(aloofness=1))},
        ambush_side=1,
    )
    play_turn(fixture)
    assert get_distance(fixture.fight.at[0], fixture.fight.at[1]) > 3

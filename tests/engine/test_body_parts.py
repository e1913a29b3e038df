"""Targetable parts of monsters, under both rulesets."""

import pytest
from attrs import evolve

from ai.policy_dispatcher import PolicyDispatcher
from ai.tactics.body_part_utility import estimate_part_priority
from engine.d6.attack import AttackAction
from engine.d6.character_action import UseDustAction
from engine.d6.combo import ComboAction, ComboPartner, JoinComboAction
from engine.d6.dust import Cartridge
from engine.dice.amount import Amount
from engine.model.abilities import Ability, Effect
from engine.model.action_context import ActionContext
from engine.model.body_parts import Part
from engine.model.components import MonsterPhase
from engine.model.events import DefeatEvent, PartBrokenEvent
from engine.model.scenario import Participant
from engine.model.state import FightState
from engine.offers import menu_for
from engine.presentation.danger.report import DangerReport, OptionForecast
from engine.presentation.danger.text import format_action_danger_forecast
from engine.presentation.entity_text import format_entity_details, list_status_badges
from engine.roc import attack as roc_attack
from engine.roc.attack_resolution import PickTierAction
from engine.roc.dust import list_collateral_targets
from engine.roc.encounter_scaling import get_foe_budget_cost
from engine.roc.grapple import GrappleAction
from engine.serialization.converter import converter
from engine.systems.body_parts import get_map_symbol_square
from engine.systems.effects import apply_ability
from engine.systems.intents import DeclareIntentAction
from engine.systems.status_effects import set_status
from engine.systems.targeting import get_enemy_target_error, list_affected_entities
from tests.support import d6_combatants as d6
from tests.support import roc_combatants as roc
from tests.support.invariants import check_invariants
from tui.menus.fight import assign_target_hotkeys

HERO, BODY, TAIL = range(3)
MAP_TEXT = "Aa....\n......"
STING = Ability("sting", damage=Amount(3), windup=True)


def targets_part(fight, action):
    return getattr(action, "target", None) in fight.parts


def add_parts(combatant, *parts):
    return evolve(combatant, monster=evolve(combatant.monster, size=2, parts=parts))


def build_tail(**fields):
    return Part(**{"name": "tail", "health_percent": 25} | fields)


def build_d6_fight(*parts, hero=None, intents=False, **monster_options):
    """The body has 20 health, so a default tail has 5."""
    foe = add_parts(d6.build_grimm("Wolf", d6.CLAW, STING, **monster_options), *parts)
    return d6.build_fight(MAP_TEXT, {"A": hero or d6.build_hero(), "a": foe}, intents=intents)


def build_roc_fight(*parts, **block):
    return roc.build_fight(MAP_TEXT, a=add_parts(roc.build_foe(**block), *parts))


def test_damage_to_a_part_bypasses_its_body():
    fixture = build_d6_fight(build_tail(), traits={"armoured": 2})
    fixture.apply_action(AttackAction(HERO, TAIL), dice=(6, 3))
    assert (fixture.fight.health[BODY], fixture.fight.health[TAIL]) == (20, 2)


def test_guardian_does_not_guard_its_own_part():
    fixture = build_d6_fight(build_tail(), traits={"guardian": 2})
    fixture.apply_action(AttackAction(HERO, TAIL), dice=(6, 3))
    assert fixture.fight.health[TAIL] == 2


def test_break_applies_its_consequences_to_the_body():
    tail = build_tail(wound_percent=20, text="It howls.", effects=(Effect("shed", status="armoured"),))
    fixture = build_d6_fight(tail, traits={"armoured": 2})
    events = fixture.apply_action(AttackAction(HERO, TAIL), dice=(6, 5))
    assert PartBrokenEvent("house.parts", TAIL, BODY) in events
    assert not any(isinstance(event, DefeatEvent) for event in events)
    assert (fixture.fight.health[BODY], fixture.fight.statuses[BODY]) == (16, {})
    assert "It howls." in fixture.log_text
    assert fixture.get_action_error(AttackAction(HERO, TAIL)) == "already broken"
    check_invariants(fixture.fight)


def test_break_spoils_a_declared_windup():
    fixture = build_d6_fight(build_tail(ability_indexes=(1,)), intents=True)
    fixture.apply_action(DeclareIntentAction(BODY, 1, HERO))
    fixture.apply_action(AttackAction(HERO, TAIL), dice=(6, 5))
    fixture.end_side_turn()
    assert "sting is spoiled: it has lost its tail" in fixture.log_text
    assert fixture.fight.ready_entities == (BODY,)


def test_break_summons_a_rider():
    foe = add_parts(d6.build_grimm(), build_tail(effects=(Effect("summon", Amount(0, 1)),)))
    rider = Participant(d6.build_grimm("Rider"), 1, 0, summoner=BODY)
    fixture = d6.build_fight("Aa...b\n......", {"a": foe, "b": rider})
    fixture.apply_action(AttackAction(HERO, 3), dice=(6, 5))
    assert fixture.fight.get_enemies(HERO) == (BODY, 2)


def test_defeating_the_body_wins_although_a_part_stands():
    fixture = build_d6_fight(build_tail(), health=4)
    fixture.apply_action(AttackAction(HERO, BODY), dice=(6, 4))
    assert fixture.fight.outcome.result == "Victory"
    assert not fixture.fight.is_active(TAIL)


def test_surplus_hits_of_a_combo_do_not_reach_the_body():
    combatants = {"B": d6.build_hero("Birch"), "a": add_parts(d6.build_grimm(), build_tail())}
    fixture = d6.build_fight("Aa..\nB...", combatants)
    fixture.apply_action(ComboAction(0, 3, (ComboPartner(1),)))
    fixture.apply_action(JoinComboAction(1), dice=(6, 1, 6))
    assert (fixture.fight.health[2], fixture.fight.health[3]) == (20, 0)


@pytest.mark.parametrize(("shields", "expected_health"), [(False, (17, 5)), (True, (20, 2))])
def test_area_hits_the_body_once_or_its_shield(shields, expected_health):
    fixture = build_d6_fight(build_tail(shields=shields))
    fight, blast = fixture.fight, Ability(radius=10, damage=Amount(0, 3))
    targets = list_affected_entities(fight, HERO, fight.at[HERO], blast, TAIL)
    apply_ability(fight, ActionContext(fixture.dice), HERO, blast, targets)
    assert (fight.health[BODY], fight.health[TAIL]) == expected_health


def test_shielded_body_can_be_targeted_after_the_break():
    fixture = build_d6_fight(build_tail(shields=True))
    assert fixture.get_action_error(AttackAction(HERO, BODY)) == "break its tail first"
    fixture.apply_action(AttackAction(HERO, TAIL), dice=(6, 5))
    assert fixture.get_action_error(AttackAction(HERO, BODY)) is None


@pytest.mark.parametrize(
    ("condition", "error_message", "expose"),
    [
        ({"phase": 1}, "out of reach until phase 2", lambda fight: fight.phases.update({BODY: 1})),
        ({"behind": "tail"}, "break its tail first", lambda fight: fight.health.update({TAIL: 0})),
        (
            {"exposed_by": ("grounded",)},
            "out of reach unless it is grounded",
            lambda fight: set_status(fight, BODY, "held", until=9),
        ),
    ],
)
def test_part_is_out_of_reach_until_its_condition_holds(condition, error_message, expose):
    core = build_tail(name="core", **condition)
    fight = build_d6_fight(build_tail(), core, traits={"flying": 1}, phases=(MonsterPhase(50, ""),)).fight
    assert get_enemy_target_error(fight, HERO, 3) == error_message
    assert list_status_badges(fight, 3) == ["out of reach"]
    expose(fight)
    assert get_enemy_target_error(fight, HERO, 3) is None


@pytest.mark.parametrize(
    ("ability_index", "expected_error"), [(0, "out of reach unless it is winding up"), (1, None)]
)
def test_part_is_exposed_only_by_a_declared_windup(ability_index, expected_error):
    fixture = build_d6_fight(build_tail(exposed_by=("winding-up",)), intents=True)
    fixture.apply_action(DeclareIntentAction(BODY, ability_index, HERO))
    assert fixture.get_action_error(AttackAction(HERO, TAIL)) == expected_error


@pytest.mark.parametrize(("wound_percent", "expected_priority"), [(0, 0.05), (100, 2)])
def test_priority_of_a_part_includes_the_part_behind_it(wound_percent, expected_priority):
    core = build_tail(name="core", behind="tail", wound_percent=wound_percent)
    fight = build_d6_fight(build_tail(), core).fight
    assert estimate_part_priority(fight, TAIL, team_damage=10) == expected_priority


def test_status_and_push_aimed_at_a_part_act_on_the_body():
    fixture = build_d6_fight(build_tail(), hero=d6.build_hero(loaded={"electricity": 1, "wind": 1}))
    dust = (Cartridge("electricity", TAIL), Cartridge("wind", TAIL))
    fixture.apply_action(UseDustAction(HERO, dust=dust), dice=(1, 1))
    fight = fixture.fight
    assert ("stunned" in fight.statuses[BODY], fight.statuses[TAIL]) == (True, {})
    assert fight.at[TAIL] == fight.at[BODY] > 1


def test_guard_raises_dodge_by_one_and_defense_by_two():
    fight = build_d6_fight(build_tail(guard=1)).fight
    assert fight.scores[TAIL].agility == fight.scores[BODY].agility + 1
    fight = build_roc_fight(build_tail(guard=1)).fight
    assert fight.stat_blocks[TAIL].defense == fight.stat_blocks[BODY].defense + 2


def test_break_lowers_the_guard_of_the_body():
    fixture = build_d6_fight(build_tail(guard_loss=2))
    agility = fixture.fight.scores[BODY].agility
    fixture.apply_action(AttackAction(HERO, TAIL), dice=(6, 5))
    assert fixture.fight.scores[BODY].agility == agility - 2
    fixture = build_roc_fight(build_tail(guard_loss=2), defense=0)
    fixture.apply_action(roc_attack.AttackAction(HERO, TAIL, "melee"), dice=(10, 9))
    fixture.apply_action(PickTierAction(HERO, "dispatch"))
    assert fixture.fight.stat_blocks[BODY].defense == -4


def test_dispatch_on_a_part_breaks_only_that_part():
    fixture = build_roc_fight(build_tail(health_percent=200), defense=0)
    fixture.apply_action(roc_attack.AttackAction(HERO, TAIL, "melee"), dice=(9, 9))
    fixture.apply_action(PickTierAction(HERO, "dispatch"))
    assert (fixture.fight.health[BODY], fixture.fight.health[TAIL]) == (60, 0)


def test_collateral_never_passes_between_a_body_and_its_parts():
    fight = build_roc_fight(build_tail()).fight
    assert list_collateral_targets(fight, HERO, TAIL) == list_collateral_targets(fight, HERO, BODY) == []


def test_grapple_on_a_part_holds_the_body():
    fixture = build_roc_fight(build_tail())
    fixture.apply_action(GrappleAction(HERO, TAIL), dice=(9, 9))
    assert fixture.fight.grapples[HERO].target == BODY
    assert "held" in fixture.fight.statuses[BODY]


def test_part_raises_the_cost_unless_its_wound_repays_it():
    costs = [
        get_foe_budget_cost(add_parts(roc.build_foe(), build_tail(**fields)))
        for fields in ({"wound_percent": 25}, {}, {"shields": True})
    ]
    assert get_foe_budget_cost(roc.build_foe()) == costs[0] < costs[1] < costs[2]


@pytest.mark.parametrize("build_fight", [build_d6_fight, build_roc_fight])
def test_part_has_a_key_a_square_a_menu_and_an_examine_line(build_fight):
    fight = build_fight(build_tail(square=4, wound_percent=50)).fight
    assert len(set(assign_target_hotkeys(fight, HERO).values()) - {""}) == 2
    assert get_map_symbol_square(fight, TAIL) == fight.at[BODY] + 65
    actions = [item.action for item in menu_for(fight, HERO, TAIL).options if not item.disabled_reason]
    assert any(targets_part(fight, action) for action in actions)
    assert any("Tail" in line and "damage to the body" in line for line in format_entity_details(fight, BODY))


def test_priority_of_a_part_depends_on_what_it_prevents():
    fixture = build_d6_fight(
        build_tail(health_percent=40, ability_indexes=(1,)), build_tail(name="ear"), intents=True
    )
    idle_priority = estimate_part_priority(fixture.fight, TAIL, team_damage=10)
    fixture.apply_action(DeclareIntentAction(BODY, 1, HERO))
    assert estimate_part_priority(fixture.fight, 3, team_damage=10) < 1 < idle_priority
    assert idle_priority < estimate_part_priority(fixture.fight, TAIL, team_damage=10)


@pytest.mark.parametrize("build_fight", [build_d6_fight, build_roc_fight])
@pytest.mark.parametrize("ignores_parts", [False, True])
def test_tactician_attacks_a_valuable_part_unless_it_ignores_parts(build_fight, ignores_parts):
    fight = build_fight(build_tail(wound_percent=75)).fight
    dispatcher = PolicyDispatcher(fight, 0)
    dispatcher.tactics.estimates.ignores_parts = ignores_parts
    action = dispatcher.choose_idea("tactician", fight, fight.question).action
    assert action.is_attack
    assert targets_part(fight, action) != ignores_parts


@pytest.mark.parametrize("build_fight", [build_d6_fight, build_roc_fight])
def test_tactician_finishes_a_part_with_one_health(build_fight):
    fight = build_fight(build_tail(wound_percent=75)).fight
    fight.health[TAIL] = 1
    action = PolicyDispatcher(fight, 0).choose_idea("tactician", fight, fight.question).action
    assert targets_part(fight, action)


@pytest.mark.parametrize("build_fight", [build_d6_fight, build_roc_fight])
def test_parts_survive_serialization(build_fight):
    fight = build_fight(build_tail(shields=True, exposed_by=("grounded",))).fight
    restored = converter.structure(converter.unstructure(fight, FightState), FightState)
    restored.attach_ruleset(fight.rules)
    assert (restored.parts, restored.monsters, restored.sizes) == (fight.parts, fight.monsters, fight.sizes)
    assert restored.get_enemies_and_their_parts(HERO) == (BODY, TAIL)


@pytest.mark.parametrize(
    ("max_length", "expected"),
    [
        (None, "prevents 3.0 damage if it breaks (50%)"),
        (31, "prevents 3.0 if it breaks (50%)"),
        (30, "prevents 3.0 if it breaks"),
    ],
)
def test_option_forecast_text_keeps_its_condition_at_any_length(max_length, expected):
    assert format_action_danger_forecast(OptionForecast(None, "break", 0.5, 3.0), max_length) == expected


@pytest.mark.parametrize("rules", ["d6", "roc"])
def test_forecasts_of_an_attack_on_a_part_say_break(rules):
    fight = (build_d6_fight if rules == "d6" else build_roc_fight)(build_tail()).fight
    fight.health[TAIL] = 5
    action = AttackAction(HERO, TAIL) if rules == "d6" else roc_attack.AttackAction(HERO, TAIL, "ranged")
    assert " break " in action.build_preview(fight).outcome
    report = DangerReport(fight, 0, PolicyDispatcher(fight, 0).tactics.plain)
    assert report.forecast_danger_after_action(action).condition == "break"


def test_charmed_body_gives_advantage_against_its_part():
    fight = roc.build_fight("A.........a.\n............", a=add_parts(roc.build_foe(), build_tail())).fight
    attacks = [roc_attack.AttackAction(HERO, target, "ranged") for target in (BODY, TAIL)]
    base_chance = attacks[0].build_roll(fight).chance
    set_status(fight, BODY, "charmed", until=9)
    body_chance, part_chance = (attack.build_roll(fight).chance for attack in attacks)
    assert part_chance == body_chance > base_chance

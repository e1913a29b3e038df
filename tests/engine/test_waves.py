"""Arrivals, structures, moving battlefields and bonus goals."""

from copy import copy

import pytest
from attrs import evolve

from content.factories import combatants
from content.factories.skirmish import build_skirmish_scenario
from content.library import load_builtin_library
from content.schema import PartEntry
from content.validation.objectives import validate_objective
from engine.d6.attack import AttackAction
from engine.d6.movement import MoveAction
from engine.dice.amount import Amount
from engine.grid.bitboard import contains_square
from engine.grid.board import Prop
from engine.model.abilities import Effect
from engine.model.components import MonsterPhase
from engine.model.goals import ArrivalRules, BonusGoal, MapEvent
from engine.model.scenario import Objective, Participant
from engine.presentation.entity_text import format_square_details
from engine.presentation.objective_text import format_bonus_goal_status, list_upcoming_event_lines
from engine.setup.encounter import Encounter, FoeWave
from engine.setup.skirmish_config import SkirmishConfig
from engine.systems.map_events import get_due_map_event_squares
from engine.systems.monster_abilities import MonsterAbilityAction
from engine.systems.objectives import format_objective
from tests.support.d6_combatants import CLAW, build_fight, build_grimm, build_hero
from tests.support.skirmish_playback import play_skirmish

LIBRARY = load_builtin_library()
WAVE_OBJECTIVES = ["hold", "escort", "rescue", "escape", "protect", "nest", "ride"]


def build_arrival(round_number=0, **rules):
    return Participant(
        build_grimm("Late", CLAW), 1, 0, round=round_number, arrival_rules=ArrivalRules(**rules)
    )


def end_round(fixture, dice=()):
    fixture.end_side_turn()
    fixture.end_side_turn(dice=dice)


def test_arrival_shows_its_square_and_round():
    fight = build_fight("A.b.a", {"b": build_arrival(2)}).fight
    assert list_upcoming_event_lines(fight) == ["Round 2: Late at 3,1"]
    assert "Arrival: Late, round 2" in format_square_details(fight, 2)


def test_blocking_an_arrival_postpones_it_at_a_cost_in_damage():
    objective = Objective(bonus=BonusGoal("block"))
    fixture = build_fight("A.b.a", {"b": build_arrival(2, is_blockable=True)}, objective=objective)
    fixture.apply_action(MoveAction(actor=0, to=2))
    end_round(fixture, dice=[5])
    assert (fixture.fight.arrivals[2].round, fixture.fight.aura[0]) == (3, 7)
    assert format_bonus_goal_status(fixture.fight) == "Bonus: block an arrival (met)"


def test_barrier_postpones_an_arrival_once():
    barrier = Prop("barrier", "ice", 2, top_height=10)
    fixture = build_fight("A.b.a", {"b": build_arrival(2, is_blockable=True)}, props=(barrier,))
    end_round(fixture)
    assert (fixture.fight.props, fixture.fight.is_active(2)) == ({}, False)
    end_round(fixture)
    assert fixture.fight.at[2] == 2


@pytest.mark.parametrize(
    ("trigger", "health", "expected_round"), [("foe-falls", 1, 2), ("foe-falls", 9, 0), ("alarm", 9, 2)]
)
def test_trigger_schedules_an_arrival_for_the_next_round(trigger, health, expected_round):
    fixture = build_fight(
        "A.abc", {"a": build_grimm(health=health), "b": build_arrival(trigger=trigger), "c": build_grimm()}
    )
    fixture.apply_action(AttackAction(actor=0, target=1), dice=[6, 1])
    fixture.end_side_turn()
    assert fixture.fight.arrivals[2].round == expected_round


def test_zone_trigger_waits_for_an_enemy_within_twenty_feet():
    fixture = build_fight("A....b.a", {"b": build_arrival(trigger="zone")})
    assert fixture.fight.arrivals[2].round == 0
    fixture.apply_action(MoveAction(actor=0, to=1))
    assert fixture.fight.arrivals[2].round == 2


def test_empty_field_skips_to_the_round_before_the_arrival():
    fixture = build_fight("A.ab", {"a": build_grimm(health=1), "b": build_arrival(25)})
    fixture.apply_action(AttackAction(actor=0, target=1), dice=[6, 1])
    fixture.end_side_turn()
    assert fixture.fight.round == 24


@pytest.mark.parametrize("field_name", ["phases", "parts"])
def test_summon_amount_above_the_calls_repeats_them(field_name):
    library = evolve(LIBRARY, foes=copy(LIBRARY.foes))
    effects = (Effect("summon", Amount(0, 5)),)
    source = {
        "phases": MonsterPhase(90, "It splits.", effects),
        "parts": PartEntry(name="sac", health_percent=20, effects=effects),
    }[field_name]
    library.foes["splitter"] = evolve(LIBRARY.foes["beowolf"], calls=("creep",), **{field_name: (source,)})
    assert len(combatants.build_foe_species(library, "splitter", "d6").summons) == 5


def test_destroying_nests_cancels_their_arrivals_until_victory():
    members = {"a": build_grimm(health=1), "b": build_grimm(health=1), "c": build_arrival(2, nest=1)}
    fixture = build_fight(
        "A.abcd", members | {"d": build_grimm()}, objective=Objective("nest", 5, targets=(1, 2))
    )
    fixture.apply_action(AttackAction(actor=0, target=1), dice=[6, 1])
    assert (fixture.fight.arrivals, format_objective(fixture.fight)) == ({}, "Destroy 1 nest by round 5")
    fixture.apply_action(AttackAction(actor=0, target=2), dice=[6, 1])
    assert fixture.fight.outcome.result == "Victory"


@pytest.mark.parametrize(("allowed_losses", "expected_result"), [(0, "Defeat"), (1, None)])
def test_protect_is_lost_beyond_its_allowed_losses(allowed_losses, expected_result):
    ward = Participant(build_grimm(health=1), side=0, square=0)
    objective = Objective("protect", 4, targets=(1, 2), allowed_losses=allowed_losses)
    fixture = build_fight("ADBa", {"B": ward, "D": ward}, objective=objective, ambush_side=1)
    fixture.apply_action(MonsterAbilityAction(actor=3, ability=0, target=1), dice=[6, 1])
    assert (fixture.fight.outcome and fixture.fight.outcome.result) == expected_result


def test_escape_is_lost_when_its_deadline_passes():
    fixture = build_fight("E.A.a", objective=Objective("escape", 1, deadline=1))
    end_round(fixture)
    assert fixture.fight.outcome.reason == "The way out has closed."


@pytest.mark.parametrize(("deadline", "is_over"), [(0, True), (3, False)])
def test_ward_with_a_deadline_is_not_safe_beside_a_foe(deadline, is_over):
    objective = Objective("escort", protected_entity=1, deadline=deadline)
    fixture = build_fight("A..BEa", {"B": build_hero("Ward")}, objective=objective)
    fixture.apply_action(MoveAction(actor=1, to=4))
    assert bool(fixture.fight.outcome) == is_over


def build_ride(map_text):
    objective = Objective("ride", 4, events=(MapEvent("collapse", 1, 2),), bonus=BonusGoal("fall"))
    return build_fight(map_text, {"b": build_grimm()}, objective=objective)


def test_announced_collapse_removes_the_foes_on_it():
    fixture = build_ride("a.A.b")
    assert get_due_map_event_squares(fixture.fight) == 0b11
    end_round(fixture)
    assert (fixture.fight.is_active(1), fixture.fight.bonus_status) == (False, "met")
    assert contains_square(fixture.fight.terrain.gaps, 1)


def test_ride_is_lost_when_a_hero_is_left_behind():
    fixture = build_ride("A.a.b")
    end_round(fixture)
    assert fixture.fight.outcome.reason.endswith("is left behind.")


def test_low_bridge_hits_only_those_on_high_ground():
    fixture = build_fight("A/..a", objective=Objective("ride", 4, events=(MapEvent("sweep", 1),)))
    fixture.apply_action(MoveAction(actor=0, to=1))
    end_round(fixture, dice=[2, 3])
    assert (fixture.fight.aura[0], fixture.fight.health[1]) == (7, 20)


@pytest.mark.parametrize(("wasted_rounds", "expected_suffix"), [(0, "(met)"), (1, "(missed)")])
def test_swift_bonus_needs_a_victory_by_its_round(wasted_rounds, expected_suffix):
    fixture = build_fight(
        "A.a", {"a": build_grimm(health=1)}, objective=Objective(bonus=BonusGoal("swift", 1))
    )
    for _ in range(wasted_rounds):
        end_round(fixture)
    fixture.apply_action(AttackAction(actor=0, target=1), dice=[6, 1])
    assert format_bonus_goal_status(fixture.fight) == f"Bonus: win by round 1 {expected_suffix}"


@pytest.mark.parametrize("objective", WAVE_OBJECTIVES)
def test_generated_waves_fit_the_three_round_budget(objective):
    for seed in range(5):
        scenario = build_skirmish_scenario(LIBRARY, SkirmishConfig("d6", seed, objective=objective))
        foes = [member for member in scenario.participants if member.side]
        dice = sum(
            LIBRARY.rules["d6"].get_foe_budget_cost(foe.combatant) * min(3, max(0, 4 - foe.round)) / 3
            for foe in foes
        )
        assert any(foe.round >= 4 for foe in foes)
        assert dice == pytest.approx(16, rel=0.1)


@pytest.mark.parametrize("rules", ["d6", "roc"])
@pytest.mark.parametrize("objective", WAVE_OBJECTIVES)
def test_generated_objective_ends_by_its_deadline(objective, rules):
    assert play_skirmish(LIBRARY, SkirmishConfig(rules, 1, objective=objective)).round <= 10


@pytest.mark.parametrize(
    ("fields", "expected_key"),
    [
        ({"foes": (FoeWave("creep", round=2, repeat=True),)}, "e.foes[0].repeat"),
        ({"foes": (FoeWave("creep", round=2, when="alarm"),)}, "e.foes[0].when"),
        ({"foes": (FoeWave("creep", when="captive-freed"),)}, "e.foes[0].when"),
        ({"objective": "protect", "losses": 3}, "e.losses"),
        ({"objective": "escape", "deadline": 2}, "e.deadline"),
        ({"events": (MapEvent("collapse", 1),)}, "e.events[0].columns"),
        ({"events": (MapEvent("onslaught", 1),)}, "e.events[0].damage"),
        ({"bonus_rounds": 2}, "e.bonus_rounds"),
    ],
)
def test_check_names_the_faulty_objective_field(fields, expected_key):
    assert [key for key, _ in validate_objective("e", Encounter("E", **fields), 4)] == [expected_key]


@pytest.mark.parametrize("seed", range(3000, 3006))
def test_tactician_plays_among_allied_structures(seed):
    assert play_skirmish(LIBRARY, SkirmishConfig("d6", seed, "market-day")).outcome.result != "Draw"


@pytest.mark.parametrize(("rules_id", "is_fitted"), [("roc", True), ("d6", False)])
def test_fit_under_scales_written_foes_only_under_the_listed_rulesets(rules_id, is_fitted):
    library = load_builtin_library().copy_library()
    config = SkirmishConfig(rules_id, 0, "the-pack")
    total_healths = []
    for fit_under in ((), ("roc",)):
        library.encounters["the-pack"] = evolve(library.encounters["the-pack"], fit_under=fit_under)
        foes = build_skirmish_scenario(library, config).participants[4:]
        total_healths.append(sum(foe.combatant.stats.health for foe in foes))
    assert (total_healths[1] > total_healths[0]) == is_fitted

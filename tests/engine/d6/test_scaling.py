"""The damage budget of the built-in fights, foes' growth, and the leader of a grown team."""

import pytest
from attrs import evolve

from content.library import load_builtin_library
from content.validation.budget_report import BudgetComparison, compare_encounter_budgets
from engine.d6.initiative import find_side_leader
from engine.dice.amount import Amount
from engine.model.abilities import Effect
from engine.setup.encounter import Encounter, FoeWave
from tests.support.d6_combatants import CLAW, build_fight, build_grimm, build_hero

RULES = load_builtin_library().rules["d6"]


def test_builtin_standard_fights_meet_budget():
    comparisons = compare_encounter_budgets(load_builtin_library(), "d6")
    assert "salt-3.finale-sea" in comparisons
    assert {
        name: entry.format_summary()
        for name, entry in comparisons.items()
        if entry.is_wrongly_labelled_standard
    } == {}


@pytest.mark.parametrize(
    ("dice", "difficulty", "expected_ending"),
    [
        (17.6, "standard", ": standard"),
        (17.7, "standard", '"hard"'),
        (14.3, "standard", '"easy"'),
        (9, "easy", ": easy"),
    ],
)
def test_report_names_fight_outside_tolerance(dice, difficulty, expected_ending):
    comparison = BudgetComparison(Encounter("", foes=(FoeWave("wolf"),)), difficulty, dice, 16, 3)
    assert comparison.format_summary().endswith(expected_ending)


def test_leader_has_highest_starting_leadership():
    # By level 8 both have leadership 6, and the player would win that tie.
    player = RULES.advance_to_level(build_hero("Ash", (1, 3, 0, -1)), 8)
    teammate = RULES.advance_to_level(build_hero("Bay", (3, 0, 1, -1)), 8)
    fight = build_fight("AB.a", {"A": player, "B": teammate}).fight
    assert fight.scores[0].leadership == fight.scores[1].leadership
    assert find_side_leader(fight, 0) == 1


def scale_foe(foe, weapon_aim=0):
    hero = RULES.advance_to_level(build_hero(), 10)
    hero = evolve(hero, loadout=evolve(hero.loadout, weapon=evolve(hero.loadout.weapon, aim=weapon_aim)))
    return RULES.scale_foes([foe], [hero], 10, "standard", fit_to_budget=True)[0].stats


def test_foes_match_half_of_lead_in_attack_bonus():
    foe = build_grimm(agility=-6)
    assert scale_foe(foe, weapon_aim=4).agility - scale_foe(foe).agility == 2


def test_growth_does_not_make_foes_immune_to_wind_or_electricity():
    block = scale_foe(build_grimm(agility=3, power=3))
    assert (block.agility, block.power) == (4, 3)


def test_retaliation_unlike_armour_grows_with_aura():
    hero = RULES.advance_to_level(build_hero(), 5)
    aura_growth = hero.stats.aura / hero.stats.first_aura
    foe = build_grimm(traits={"spined": 2, "vengeful": 2, "bulletproof": 7})
    traits = RULES.scale_foes([foe], [hero], 5, "standard", fit_to_budget=True)[0].monster.traits
    expected = round(2 * aura_growth)
    assert expected > 2
    assert traits == {"spined": expected, "vengeful": expected, "bulletproof": 7}


def test_shields_grow_with_health():
    shield = Effect("status", Amount(0, 20), "shielded")
    foe = build_grimm("Wolf", evolve(CLAW, if_empty=(shield,)), health=20)
    hero = RULES.advance_to_level(build_hero(), 10)
    scaled = RULES.scale_foes([foe], [hero], 10, "standard", fit_to_budget=True)[0]
    assert scaled.monster.abilities[0].if_empty[0].amount.flat == scaled.stats.health > 20

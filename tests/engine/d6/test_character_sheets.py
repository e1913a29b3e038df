"""Character creation, advancement and the encounter damage budget."""

import pytest

from content.factories.skirmish import build_skirmish_scenario
from content.library import load_builtin_library
from engine.d6.character_sheets import apply_milestone
from engine.d6.encounter_scaling import count_damage_dice, get_encounter_damage_budget
from engine.d6.stats import ATTRIBUTES
from engine.setup.skirmish_config import SkirmishConfig
from tests.support.d6_combatants import build_fight, build_hero


@pytest.fixture
def rules():
    return load_builtin_library().rules["d6"]


def test_aura_is_twelve_plus_leadership_with_the_faunus_bonus():
    fixture = build_fight(
        "ABa",
        {"A": build_hero(scores=(3, 0, 1, -1), faunus="leadership"), "B": build_hero(scores=(-1, 0, 1, 3))},
    )
    assert (fixture.fight.aura[0], fixture.fight.aura[1]) == (16, 11)


@pytest.mark.parametrize(
    ("team", "expected_error"),
    [
        ([build_hero(), build_hero("Bay")], "both have 0 leadership"),
        ([build_hero(scores=(3, 3, 0, -1))], "one each"),
        ([build_hero(range=125)], "at most 120 ft"),
        ([build_hero(loaded={"fire": 4, "ice": 3})], "0 to 6 cartridges loaded"),
        ([build_hero(carried={"fire": 9})], "0 to 8 cartridges carried"),
    ],
)
def test_invalid_team_reports_creation_error(rules, team, expected_error):
    [error] = rules.list_character_creation_errors(team)
    assert expected_error in error


def test_values_at_creation_limits_are_valid(rules):
    assert not rules.list_character_creation_errors(
        [build_hero(range=120, loaded={"fire": 6}, carried={"ice": 8})]
    )


def test_milestone_applies_aura_gain_with_attribute_points(rules):
    sheet = apply_milestone(
        rules.config, build_hero(scores=(1, 0, -1, 3)).stats, ["power", "power", "agility"], aura_gain=3
    )
    assert (sheet.aura, sheet.power, sheet.agility) == (17, 5, 0)


def test_attributes_are_capped_at_six(rules):
    sheet = rules.advance_to_level(build_hero(faunus="power"), level=30).stats
    assert {sheet.scores.get_attribute_score(name) for name in ATTRIBUTES} == {6}


def test_aura_keeps_growing_after_attributes_are_capped(rules):
    sheets = [rules.advance_to_level(build_hero(faunus="power"), level).stats for level in (30, 31)]
    assert sheets[1].aura == sheets[0].aura + 9


@pytest.mark.parametrize(
    ("role", "aura"), [("player", 12), ("teammate", 11), ("rival", 11), ("opponent", 8), ("bystander", 8)]
)
def test_npcs_have_lower_ap(rules, role, aura):
    assert rules.adapt_hero_to_fight_role(build_hero(), role).stats.aura == aura


@pytest.mark.parametrize(("level", "size"), [(1, 4), (1, 1), (1, 8), (5, 4), (10, 4), (20, 3)])
def test_standard_encounters_match_damage_budget(rules, level, size):
    for seed in range(40):
        participants = build_skirmish_scenario(
            load_builtin_library(), SkirmishConfig("d6", seed, level=level, size=size)
        ).participants
        party, foes = (
            [participant.combatant for participant in participants if participant.side == side]
            for side in (0, 1)
        )
        budget = get_encounter_damage_budget(rules.config, party)
        assert level > 1 or budget == 4 * size
        assert abs(sum(count_damage_dice(rules.config, foe) for foe in foes) - budget) <= max(1, budget / 10)

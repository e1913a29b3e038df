"""Character sheets, milestones, rivals and rulebook coverage."""

import pytest

from content.library import load_builtin_library
from engine.roc.stats import ATTRIBUTES, DEFENSE_TYPES, TIER_EFFECTS
from tests.support.roc_combatants import build_fight, build_hero

RULES = load_builtin_library().rules["roc"]


def test_vitals_derive_from_attributes():
    fight = build_fight(A=build_hero(perception=3, specializations=("armor",))).fight
    assert fight.health[0] == 3
    assert fight.aura[0] == 13
    assert fight.capacity[0] == 6


def test_valid_sheet_has_no_creation_errors():
    assert (
        RULES.list_character_creation_errors(
            [build_hero("fire", "ice", "wind", "life", specializations=("armor",))]
        )
        == []
    )


@pytest.mark.parametrize(
    ("hero", "expected_error"),
    [
        (build_hero(strength=5), "one each"),
        (build_hero("fire", "ice", discipline=1, endurance=5), "1 slots"),
        (build_hero("fire", "fire"), "twice"),
    ],
)
def test_invalid_sheet_has_a_creation_error(hero, expected_error):
    assert expected_error in RULES.list_character_creation_errors([hero])[0]


@pytest.mark.parametrize(("level", "expected_increase"), [(1, 0), (3, 0), (4, 1), (10, 3)])
def test_every_third_milestone_raises_an_attribute_up_to_six(level, expected_increase):
    sheet = RULES.advance_to_level(build_hero(), level).stats
    scores = [getattr(sheet, name) for name in ATTRIBUTES]
    assert len(sheet.gains) == level - 1
    assert sum(scores) == 15 + expected_increase
    assert max(scores) <= 6


def test_rival_is_a_stat_block():
    rival = RULES.adapt_hero_to_fight_role(build_hero(), "rival")
    assert rival.loadout is None
    assert rival.monster.abilities[0].name == "rifle"
    assert RULES.adapt_hero_to_fight_role(build_hero(), "opponent").stats.health < rival.stats.health


def test_rulebook_covers_every_generated_rule_id():
    rule_ids = [
        effect.rule for colour in RULES.config.dust.values() for effect in (colour.crystal, colour.round)
    ]
    assert len(set(rule_ids)) == 28
    rule_ids += [f"roc.tier.{pick}" for pick in TIER_EFFECTS] + [
        f"roc.defend.{defense_type}" for defense_type in DEFENSE_TYPES
    ]
    assert set(rule_ids) <= load_builtin_library().rulebook.keys()

"""Sheets derived from a hero's concept, and the builder's concepts, identity and weapon pages."""

from random import Random

import pytest
from attrs import evolve

from content.factories import campaigns
from content.library import load_builtin_library
from engine.campaign.builder.derived_sheets import derive_missing_sheets, extract_sheet_concept
from engine.campaign.builder.hero_generator import generate_team_draft, get_team_creation_error
from engine.campaign.identity_defaults import fill_draft_identity_defaults
from engine.campaign.runner import CampaignRunner
from tests.engine.campaign.test_builder import get_members, get_sheets, open_hero_page
from tests.support.campaign_fixture import RULESET_IDS, get_page_text, select_by_labels


def get_content(rules):
    return campaigns.build_campaign_content(load_builtin_library(), rules)


def derive_members(rules, members):
    content = get_content(rules)
    return derive_missing_sheets(
        content.campaign_rules, members, options=content.creation_options, families=content.weapon_families
    )


def test_roc_sheet_keeps_the_best_attribute_and_the_dust():
    counterparts = {
        "agility": "agility",
        "power": "strength",
        "leadership": "willpower",
        "knowledge": "perception",
    }
    for seed in range(25):
        members = derive_members("roc", generate_team_draft(get_content("d6"), Random(seed)).members)
        assert get_team_creation_error(get_content("roc"), members) is None
        for member in members:
            source, sheet = member.sheets["d6"], member.sheets["roc"]
            best_attribute = next(name for name in counterparts if getattr(source, name) == 3)
            assert getattr(sheet, counterparts[best_attribute]) == 5
            assert (sheet.dust[0], sheet.perception >= 2) == ("fire", True)


def test_legal_d6_sheets_keep_the_best_aptitude_unless_all_four_share_it():
    for seed in range(25):
        members = derive_members("d6", generate_team_draft(get_content("roc"), Random(seed)).members)
        assert get_team_creation_error(get_content("d6"), members) is None
        best_aptitudes = [
            [extract_sheet_concept(rules, member.sheets[rules]).aptitudes[0] for member in members]
            for rules in RULESET_IDS
        ]
        assert best_aptitudes[0] == best_aptitudes[1] or len(set(best_aptitudes[1])) == 1


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_each_hero_keeps_their_concept_when_teammates_take_theirs(rules):
    runner = open_hero_page(rules)
    for hero_index, label in enumerate(("Scythe sniper", "Gauntlet brawler", "Duellist", "Knight")):
        runner.apply_decision(runner.get_decision_for_going_back())
        runner.apply_decision(runner.build_menu().options[1 + hero_index].action)
        select_by_labels(runner, "Concept", label)
    concepts = [extract_sheet_concept(rules, sheet) for sheet in get_sheets(runner)]
    assert [concept.aptitudes[0] for concept in concepts] == ["agility", "power", "wits", "presence"]
    weapons = [member.spec.weapon for member in get_members(runner)]
    assert (weapons[0].ranged_family, weapons[1].melee_family) == ("sniper-rifle", "gauntlet")


def test_undoable_concept_change_keeps_a_rolled_aura():
    runner = open_hero_page("d6", "Attributes")
    runner.dice.faces = [1, 1, 1, 2]
    select_by_labels(runner, "Aura", "Roll")
    runner.apply_decision(runner.get_decision_for_going_back())
    before = get_members(runner)
    select_by_labels(runner, "Concept", "Knight")
    assert get_sheets(runner)[0].aura == 5 + get_sheets(runner)[0].scores.leadership
    select_by_labels(runner, "Take that back")
    assert get_members(runner) == before


def test_weapon_edits_update_dependent_fields():
    runner = open_hero_page("d6", "Weapon")
    select_by_labels(runner, "Ranged family", "Shotgun")
    assert get_sheets(runner)[0].range == 30
    assert "Range…" not in [item.label for item in runner.build_menu().options]
    select_by_labels(runner, "Ranged form", "Railgun")
    assert (get_members(runner)[0].spec.weapon.ranged_family, get_sheets(runner)[0].range) == (
        "sniper-rifle",
        120,
    )
    assert "Sniper rifle: aims from 30 ft to 120 ft" in get_page_text(runner)


def test_story_page_sets_the_backstory_and_the_past_person():
    runner = open_hero_page("roc", "Story")
    for path in (("Backstory", "Qq zz."), ("Past person", "Qix"), ("Their relation", "zany uncle")):
        select_by_labels(runner, *path)
    assert "Backstory: Qq zz.\nFrom the past: Qix, zany uncle" in get_page_text(runner)


@pytest.mark.parametrize(("is_stock", "expected_rules"), [(True, ["d6"]), (False, ["d6", "roc"])])
def test_new_concept_discards_only_a_built_in_sheet(is_stock, expected_rules):
    draft = campaigns.build_team_draft(load_builtin_library(), "sage")
    draft = evolve(
        draft, members=tuple(evolve(member, has_stock_sheets=is_stock) for member in draft.members)
    )
    runner = CampaignRunner.start_team_builder(get_content("d6"), 1, draft)
    select_by_labels(runner, "Sable")
    select_by_labels(runner, "Concept", "Speedster")
    assert [list(member.sheets) for member in get_members(runner)[:2]] == [expected_rules, ["d6", "roc"]]


def test_distinct_default_identities_fill_only_empty_fields():
    members = campaigns.build_team_draft(load_builtin_library(), "sage").members
    blank = [
        evolve(member, spec=evolve(member.spec, colour=None, emblem=None, backstory="", past=None))
        for member in members[1:]
    ]
    completed = fill_draft_identity_defaults(get_content("d6").creation_options, [*blank, members[0]])
    assert completed[-1] == members[0]
    for get_value in (lambda spec: spec.colour, lambda spec: spec.emblem, lambda spec: spec.past.name):
        assert len({get_value(member.spec) for member in completed} - {None}) == 4

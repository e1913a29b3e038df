"""The team builder and the hero generator."""

from random import Random

import pytest
from attrs import evolve
from rich.cells import cell_len

from content.factories import campaigns
from content.factories.skirmish import build_skirmish_scenario
from content.library import ContentError, ContentSources, load_builtin_library
from content.loading import packs, team_files
from engine.campaign.builder.decisions import EditCharacterDecision, EditSheetDecision
from engine.campaign.builder.hero_generator import (
    generate_team_draft,
    get_team_creation_error,
    suggest_team_names,
)
from engine.campaign.runner import CampaignRunner
from engine.campaign.state import TeamBuiltEvent
from engine.d6.character_creation import find_attribute_scored_zero
from engine.model.actions import IllegalActionError
from engine.setup.skirmish_config import SkirmishConfig
from saves.export import save_data_file
from tests.support.campaign_fixture import (
    RULESET_IDS,
    QueuedDice,
    find_menu_item,
    get_page_text,
    select_by_labels,
)

UNUSUAL_NAMES = ["Zoë", "物語", "🌹 [/", "../{hero}"]


def open_hero_page(rules, section=None):
    runner = CampaignRunner.start_team_builder(
        campaigns.build_campaign_content(load_builtin_library(), rules), 1
    )
    runner.dice = QueuedDice()
    runner.apply_decision(runner.build_menu().options[1].action)
    if section:
        select_by_labels(runner, section)
    return runner


def get_members(runner):
    return runner.campaign.question.team_draft.members


def get_sheets(runner):
    return [draft.sheets[runner.campaign.content.rules_id] for draft in get_members(runner)]


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_generated_teams_are_valid_and_distinct(rules):
    content = campaigns.build_campaign_content(load_builtin_library(), rules)
    teams = [generate_team_draft(content, Random(seed)) for seed in range(20)]
    assert [get_team_creation_error(content, team.members) for team in teams] == [None] * 20
    assert len({team.name for team in teams}) > 10
    for team in teams:
        assert sorted(team.name) == sorted(draft.spec.name[0] for draft in team.members)
        assert len({draft.spec.mark for draft in team.members}) == 4


def test_suggested_team_name_matches_a_colour():
    runner = open_hero_page("d6")
    names = ("Émile", "Dara", "Ana", "Jo")
    drafts = [
        evolve(member, spec=evolve(member.spec, name=name))
        for member, name in zip(get_members(runner), names, strict=True)
    ]
    assert suggest_team_names(runner.campaign.content, drafts)[0] == ("JADE", "jade")


def test_taking_teammates_zero_attribute_swaps_it_after_a_warning():
    runner = open_hero_page("d6", section="Attributes")
    hero_zero, teammate_zero = (find_attribute_scored_zero(sheet) for sheet in get_sheets(runner)[:2])
    item = find_menu_item(
        find_menu_item(runner.build_menu(), teammate_zero.capitalize()).open_submenu(), "+0"
    )
    assert f"{get_members(runner)[1].spec.name} makes way" in item.warning
    runner.apply_decision(item.action)
    assert [find_attribute_scored_zero(sheet) for sheet in get_sheets(runner)[:2]] == [
        teammate_zero,
        hero_zero,
    ]


def test_choice_previews_the_change_in_odds():
    runner = open_hero_page("d6", section="Attributes")
    select_by_labels(runner, "Knowledge", "+3")
    runner.apply_decision(runner.get_decision_for_going_back())
    select_by_labels(runner, "Faunus", "Human")
    select_by_labels(runner, "Attributes")
    assert (
        "stabilize 67% → 0%"
        in find_menu_item(find_menu_item(runner.build_menu(), "Knowledge").open_submenu(), "-1").detail
    )


def test_rolled_aura_is_kept_when_leadership_changes():
    runner = open_hero_page("d6")
    select_by_labels(runner, "Faunus", "Human")
    select_by_labels(runner, "Attributes")
    select_by_labels(runner, "Leadership", "-1")
    runner.dice.faces = [6, 5, 4, 3]
    select_by_labels(runner, "Aura", "Roll")
    assert get_sheets(runner)[0].aura == 17
    assert (
        find_menu_item(runner.build_menu(), "Aura").open_submenu().options[1].disabled_reason
        == "the dice have been rolled"
    )
    select_by_labels(runner, "Leadership", "+3")
    runner.apply_decision(runner.get_decision_for_going_back())
    select_by_labels(runner, "Faunus", "Lion")
    assert (get_sheets(runner)[0].aura, get_sheets(runner)[0].faunus) == (22, "leadership")


def test_choosing_a_leader_clears_the_previous_leader():
    runner = open_hero_page("d6")
    for hero_index in (1, 3):
        runner.apply_decision(EditSheetDecision("Leader", "yes", actor=hero_index))
    assert [sheet.leader for sheet in get_sheets(runner)] == [False, False, False, True]


def test_starting_dust_above_the_limit_is_rejected():
    with pytest.raises(IllegalActionError, match="in all to start with"):
        open_hero_page("d6").apply_decision(EditSheetDecision("Fire", "4"))


def test_zero_discipline_removes_all_slots():
    runner = open_hero_page("roc")
    runner.apply_decision(EditSheetDecision("Discipline", "0"))
    assert get_sheets(runner)[0].dust + get_sheets(runner)[0].specializations == ()


@pytest.mark.parametrize(
    ("setting_name", "label"), [("Slot 2", "fire"), ("Slot 3", "ice"), ("Melee style", "heavy")]
)
def test_duplicate_or_unavailable_choice_is_rejected(setting_name, label):
    runner = open_hero_page("roc")
    runner.apply_decision(EditSheetDecision("Discipline", "0"))
    runner.apply_decision(EditSheetDecision("Discipline", "2"))
    runner.apply_decision(EditSheetDecision("Slot 1", "fire"))
    with pytest.raises(IllegalActionError):
        runner.apply_decision(EditSheetDecision(setting_name, label))


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_semblance_page_shows_custom_text(rules):
    runner = open_hero_page(rules, section="Semblance")
    for path in (("Name", "Qq"), ("Description", "Zz."), ("Weak effect", "Bind"), ("Weak name", "Tie")):
        select_by_labels(runner, *path)
    assert "Qq: Zz.\nTie (weak). On a foe within 45 ft: held" in get_page_text(runner)


@pytest.mark.parametrize(
    ("name", "expected_error"),
    [("", "empty"), ("a\x1b", "control"), ("a\u202eb", "control"), ("x" * 25, "at most 24")],
)
def test_invalid_name_disables_the_text_input_item(name, expected_error):
    assert (
        expected_error
        in find_menu_item(open_hero_page("d6").build_menu(), "Name")
        .open_submenu()
        .text_input.build_item(name)
        .disabled_reason
    )


def test_duplicate_hero_name_is_rejected_in_any_case():
    runner = open_hero_page("d6")
    hero_spec, teammate_spec = (draft.spec for draft in get_members(runner)[:2])
    with pytest.raises(IllegalActionError, match="a teammate has that name"):
        runner.apply_decision(EditCharacterDecision(evolve(hero_spec, name=teammate_spec.name.upper())))


def test_weapon_bonus_cannot_be_edited():
    runner = open_hero_page("d6")
    spec = get_members(runner)[0].spec
    with pytest.raises(IllegalActionError, match="only through play"):
        runner.apply_decision(EditCharacterDecision(evolve(spec, weapon=evolve(spec.weapon, aim=2))))


def test_undo_restores_a_randomized_hero():
    runner = open_hero_page("roc")
    before = get_members(runner)
    select_by_labels(runner, "Random hero")
    assert (get_members(runner)[0] != before[0], get_members(runner)[1:]) == (True, before[1:])
    select_by_labels(runner, "Take that back")
    assert get_members(runner) == before


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_built_team_round_trips_through_toml(rules, tmp_path):
    runner, library = open_hero_page(rules), load_builtin_library()
    for hero_index, name in enumerate(UNUSUAL_NAMES):
        runner.apply_decision(
            EditCharacterDecision(evolve(get_members(runner)[hero_index].spec, name=name), actor=hero_index)
        )
    runner.apply_decision(runner.get_decision_for_going_back())
    select_by_labels(runner, "Team name", "../物 [/")
    (team_draft,) = [
        event.team_draft for event in select_by_labels(runner, "Finish") if isinstance(event, TeamBuiltEvent)
    ]
    name = team_files.find_unused_team_id(library, tmp_path, team_draft)
    path = team_files.get_team_path(tmp_path, name)
    save_data_file(path, team_files.format_team_toml(team_draft, name))
    assert list(tmp_path.rglob("*.toml")) == [tmp_path / "teams" / "team.toml"]
    assert team_files.find_unused_team_id(library, tmp_path, team_draft) == "team-2"
    loaded = packs.load_library(ContentSources(tmp_path))
    assert team_files.list_saved_team_ids(loaded, tmp_path) == [name]
    for rules_id in RULESET_IDS:
        party = [
            member.combatant.profile
            for member in build_skirmish_scenario(loaded, SkirmishConfig(rules_id, team=name)).participants[
                :4
            ]
        ]
        assert [profile.name for profile in party] == UNUSUAL_NAMES
        assert all(cell_len(profile.mark) == 2 for profile in party)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    imported_draft = campaigns.build_team_draft(team_files.read_teams_file(library, path)[0], name)
    assert [(member.spec, member.sheets[rules]) for member in imported_draft.members] == [
        (member.spec, member.sheets[rules]) for member in team_draft.members
    ]


def test_illegal_team_file_is_rejected(tmp_path):
    library, path = load_builtin_library(), tmp_path / "team.toml"
    text = team_files.format_team_toml(campaigns.build_team_draft(library, "sage"), "mine")
    path.write_text(text.replace("leadership = 3", "leadership = 6"), "utf-8")
    with pytest.raises(ContentError, match="one each"):
        team_files.read_teams_file(library, path)

"""A team with sheets for one ruleset, played under the other."""

import tomllib
from random import Random

import pytest

from content.factories import campaigns
from content.factories.skirmish import build_skirmish_scenario
from content.library import ContentError, load_builtin_library
from content.loading import packs, team_files
from engine.campaign.builder.hero_generator import generate_team_draft
from engine.setup.skirmish_config import SkirmishConfig
from tests.support.campaign_fixture import find_menu_item, get_page_text
from tests.support.session_fixture import press_campaign_keys
from tests.tui.session.test_team_repository import install_team
from tui.cli.arguments import load_library_from_args
from tui.cli.parser import build_argument_parser
from tui.menus.skirmish_setup import SkirmishForm
from tui.session.campaign import CampaignSession
from tui.session.team_repository import list_saved_teams

RULESET_PAIRS = [("d6", "roc"), ("roc", "d6")]


def install_one_ruleset_team(data_directory, rules):
    draft = generate_team_draft(campaigns.build_campaign_content(load_builtin_library(), rules), Random(4))
    return install_team(data_directory, team_files.format_team_toml(draft, "mine") + "# Keep this.\n")


def count_sheets(path, rules):
    return sum(rules in hero for hero in tomllib.loads(path.read_text())["heroes"].values())


def open_team_page(services, rules):
    session = CampaignSession.start_campaign(services, rules, "milk-run")
    label = f"Team {services.options.library.teams['mine'].name}"
    session.submit_decision(find_menu_item(session.navigator.menu, label).action)
    return session


@pytest.mark.parametrize(("built_rules", "played_rules"), RULESET_PAIRS)
def test_campaign_keeps_derived_sheets_after_one_approval(built_rules, played_rules, tmp_path):
    services, path = install_one_ruleset_team(tmp_path, built_rules)
    config = SkirmishConfig(played_rules, team="mine")
    headless_party = build_skirmish_scenario(services.options.library, config).participants[:4]
    session = open_team_page(services, played_rules)
    assert ("are derived from" in get_page_text(session.runner), count_sheets(path, played_rules)) == (
        True,
        0,
    )
    press_campaign_keys(session, "y")
    assert (count_sheets(path, played_rules), list_saved_teams(services)) == (4, ["mine"])
    assert "# Keep this." in path.read_text()
    assert build_skirmish_scenario(services.options.library, config).participants[:4] == headless_party
    assert open_team_page(services, played_rules).navigator.menu.title == "Whom will you play?"


def test_changing_derived_sheets_edits_the_same_team(tmp_path):
    services, path = install_one_ruleset_team(tmp_path, "d6")
    session = open_team_page(services, "roc")
    press_campaign_keys(session, "c", "f")
    assert (count_sheets(path, "roc"), list_saved_teams(services)) == (4, ["mine"])
    assert session.navigator.menu.title == "Whom will you play?"


def test_skirmish_setup_asks_for_approval_before_the_fight(tmp_path):
    services, path = install_one_ruleset_team(tmp_path, "d6")
    sessions = []
    form = SkirmishForm(services, lambda create_session: sessions.append(create_session()))
    form.set_form_field("team", "mine")
    assert form.build_menu().options[0].open_submenu is None
    form.set_form_field("rules", "roc")
    approval, *hero_items = form.build_menu().options[0].open_submenu().options
    assert [item.detail[:4] for item in hero_items] == ["STR "] * 4
    approval.on_select()
    assert (sessions[0].fight.rules.id, count_sheets(path, "roc")) == ("roc", 4)
    assert form.build_menu().options[0].open_submenu is None


def test_headless_command_reports_derived_sheets_without_writing(tmp_path, monkeypatch, capsys):
    _, path = install_one_ruleset_team(tmp_path, "d6")
    monkeypatch.setenv("REMNANT_HOME", str(tmp_path))
    load_library_from_args(build_argument_parser().parse_args(["sim", "--team", "mine", "--rules", "roc"]))
    assert "are derived from the Test Chamber ones" in capsys.readouterr().err
    assert count_sheets(path, "roc") == 0


@pytest.mark.parametrize(("built_rules", "played_rules"), RULESET_PAIRS)
def test_override_applies_to_a_derived_sheet(built_rules, played_rules, tmp_path):
    services, _ = install_one_ruleset_team(tmp_path, built_rules)
    library = packs.apply_override(services.options.library, "heroes.mine-1.agility", "6", played_rules)
    party = build_skirmish_scenario(library, SkirmishConfig(played_rules, team="mine")).participants
    assert party[0].combatant.stats.agility == 6


@pytest.mark.parametrize(
    ("text", "expected_error"),
    [
        ('[heroes.a]\nname = "A"\nweapon = { name = "W", melee = "m", ranged = "r" }', "it has no sheet"),
        ('[heroes.sable.weapon]\nmelee_family = "Bow"', "bow is a ranged family"),
        ('[heroes.sable.weapon]\nmelee_family = "sythe"', "did you mean scythe"),
        ("[families.scythe]\nrange = 30", "a melee form has no `range`"),
        ('[families.bow]\nwhen = "near"', "give both or neither"),
    ],
)
def test_invalid_hero_or_family_is_reported(text, expected_error, tmp_path):
    with pytest.raises(ContentError, match=expected_error):
        team_files.load_team_file_text(load_builtin_library(), tmp_path / "pack.toml", text)

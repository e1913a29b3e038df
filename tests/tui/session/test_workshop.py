"""The Semblance workshop: presets, assembly, team files and the practice fight."""

import pytest

from engine.campaign.builder.decisions import get_team_draft
from engine.systems.common_actions import RetreatAction
from tests.engine.campaign.test_builder import open_hero_page
from tests.support.campaign_fixture import RULESET_IDS, find_menu_item, get_page_text, select_by_labels
from tests.support.session_fixture import build_campaign_services, press_campaign_keys
from tests.tui.session.test_campaign import run_plain_app
from tui.session.campaign import CampaignSession, resume_saved_game

both_rulesets = pytest.mark.parametrize("rules", RULESET_IDS)
OPEN_WORKSHOP_KEYS = ("down", "enter", "s")


@pytest.fixture
def services(tmp_path, monkeypatch):
    monkeypatch.setattr("tui.session.campaign.generate_seed", lambda: 7)
    return build_campaign_services(tmp_path)


def get_semblance(runner):
    return get_team_draft(runner.campaign).members[0].spec.semblance


def list_choice_labels(runner, label):
    return [item.label for item in find_menu_item(runner.build_menu(), label).open_submenu().options]


@pytest.mark.parametrize(
    ("rules", "expected_text"),
    [
        ("d6", "On an ally within 30 ft: lucky, every hit +2; for the fight. 3 AP."),
        (
            "roc",
            "On an ally within 30 ft: lucky, every hit +2; through next turn. Difficulty 12: ",
        ),
    ],
)
def test_page_describes_a_preset_with_the_numbers_of_the_ruleset(rules, expected_text):
    runner = open_hero_page(rules, "Semblance")
    select_by_labels(runner, "Preset", "Loaded Dice")
    assert expected_text in get_page_text(runner)


def test_only_modifiers_that_work_with_the_current_effect_are_kept():
    runner = open_hero_page("d6", "Semblance")
    select_by_labels(runner, "Preset", "Nettle")
    assert list_choice_labels(runner, "Weak shape") == ["Bolt", "Touch", "Line", "Area"]
    select_by_labels(runner, "Weak effect", "Might")
    assert (get_semblance(runner).weak_trigger, get_semblance(runner).weak_name) == ("", "")
    select_by_labels(runner, "Weak shape", "Ally")
    assert list_choice_labels(runner, "Weak trigger") == ["None", "When an ally falls"]


def test_drawback_that_buys_nothing_is_not_offered():
    runner = open_hero_page("d6", "Semblance")
    select_by_labels(runner, "Weak effect", "Bind")
    assert "Rooted" not in list_choice_labels(runner, "Weak drawback")
    assert "Winded" in list_choice_labels(runner, "Weak drawback")


def test_team_file_stores_an_assembled_semblance(services):
    session = CampaignSession.open_team_builder(services, "d6")
    press_campaign_keys(session, *OPEN_WORKSHOP_KEYS)
    for labels in (
        ("Strong effect", "Burst"),
        ("Strong shape", "Line"),
        ("Strong drawback", "Winded"),
        ("Name", "Mine"),
    ):
        select_by_labels(session.runner, *labels)
    expected = get_semblance(session.runner)
    session.load_current_page()
    press_campaign_keys(session, "b", "b", "f")
    library = services.options.library
    assert library.heroes[library.teams[session.saved_team_id].members[0]].semblance == expected
    assert (expected.name, expected.strong_shape, expected.strong_drawback) == ("Mine", "line", "winded")


@both_rulesets
def test_resumed_practice_fight_returns_to_the_same_draft(services, rules):
    session = CampaignSession.open_team_builder(services, rules)
    press_campaign_keys(session, *OPEN_WORKSHOP_KEYS)
    builder = session.runner.campaign.question
    press_campaign_keys(session, "t")
    session.open_fight()
    session = resume_saved_game(services, services.store.list_saves()[0])
    fight_session = session.open_fight()
    fight = fight_session.runner.fight
    assert fight.get_name(0) == builder.team_draft.members[0].spec.name
    while fight.question.kind != "turn":
        fight_session.runner.apply_action(fight.stack[-1].get_default_action(fight))
    fight_session.runner.apply_action(RetreatAction(0))
    session.conclude_fight(fight_session)
    assert (session.runner.campaign.question, session.runner.is_fighting) == (builder, False)


def test_plain_mode_returns_from_trying_a_preset(services, monkeypatch, capsys):
    lines = ("m", "n", "1", "#2", "s", "p", "#1", "t", "y", "y", "", "")
    output = run_plain_app(services, monkeypatch, capsys, *lines)
    before, _, after = output.partition("The team retreats.")
    assert "Round 1" in before
    assert "Shed Skin (weak)" in after

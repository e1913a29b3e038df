"""The camp picture, act cards, the route map and the ending, on screens and in plain mode."""

import io

import pytest
from attrs import evolve

from content.factories import campaigns
from content.library import load_builtin_library
from engine.campaign.presentation.story_route import build_story_route
from engine.campaign.runner import CampaignRunner
from engine.campaign.state import FightTally
from saves.campaigns import CAMPAIGN_SAVE_KIND, CampaignSave
from tests.support.app_fixture import run_async_test, run_headless_app
from tests.support.campaign_fixture import advance_to_question, conclude_fight, open_pending_fight
from tests.support.frontier_fixture import start_first_week
from tests.support.session_fixture import build_campaign_services
from tui.plain.app import PlainApp
from tui.session.campaign import CampaignSession

pytestmark = pytest.mark.usefixtures("deterministic_screens")
LONG_NAMES = ("Maximiliana Featherstone", "李小龍李小龍李小龍李小龍", "W" * 24, "Zoë [/x")


def start_campaign(campaign_id="grey-salt", names=LONG_NAMES, rules="d6"):
    library = load_builtin_library()
    team = campaigns.build_team_draft(library, "sage")
    members = [
        evolve(draft, spec=evolve(draft.spec, name=name))
        for draft, name in zip(team.members, names, strict=True)
    ]
    content = campaigns.build_campaign_content(library, rules, campaign_id)
    return CampaignRunner.start_campaign(content, 1, evolve(team, members=tuple(members)))


def build_late_camp(names=LONG_NAMES, rules="d6"):
    """Return Grey Salt in its third act, with a defeat, a fork, wounds, bonds, an arc and a death."""
    campaign = (runner := start_campaign(names=names, rules=rules)).campaign
    advance_to_question(runner, "camp")
    for index in range(12):
        campaign.finish_mission({2: "lost", 4: "skipped"}.get(index, "won"))
    campaign.act_index, campaign.flags, campaign.fight_tally = (
        2,
        ("to-ledge", "spoke"),
        FightTally(20, 18, 77),
    )
    campaign.update_hero(1, aura=2, scars=("a stiff knee",))
    campaign.update_hero_history(0, chapter_count=2)
    campaign.update_bond(campaign.get_bond(0, 2), strength=6, techniques=("one-two",))
    hero = campaign.heroes[3]
    campaign.fallen_heroes = (
        evolve(hero, spec=evolve(hero.spec, name="Rowan"), history=evolve(hero.history, is_dead=True)),
    )
    campaign.result_lines = ()
    return runner


def build_finished_campaign(names=LONG_NAMES):
    """Return Milk Run at its ending, after a finale in which the second hero died."""
    campaign = (runner := start_campaign("milk-run", names)).campaign
    while not campaign.won:
        fight = open_pending_fight(runner).fight
        if campaign.question.story_fight.finale:
            fight.defeat_states[1] = "dead"
        conclude_fight(runner, fight=fight)
    advance_to_question(runner, "notice")
    return runner


def open_session(tmp_path, runner, **options):
    services = build_campaign_services(tmp_path, **options)
    return services, CampaignSession(
        services, CampaignSave(services.store.create_slot(CAMPAIGN_SAVE_KIND), runner)
    )


def test_forked_route_names_only_what_the_team_has_reached():
    campaign = build_late_camp().campaign
    first, _, last = build_story_route(campaign)
    assert [(stop.status, stop.alternative_count) for stop in first.stops[2:]] == [
        ("lost", 0),
        ("won", 0),
        ("won", 1),
    ]
    assert first.stops[-1].name == "One Road Out"
    assert [(stop.name, stop.alternative_count) for stop in last.stops[1:]] == [
        ("A Run on the Bank", 1),
        ("", 1),
        ("", 0),
        ("", 0),
    ]
    campaign.mission_records = ()  # as in a format-1 save
    assert build_story_route(campaign)[0].stops[-1] == evolve(first.stops[-1], status="played")


@run_async_test
async def test_act_card_leads_to_a_route_without_spoilers(tmp_path, assert_snapshot):
    runner = start_campaign()
    advance_to_question(runner, "notice")
    async with run_headless_app(*open_session(tmp_path, runner, ascii=True)) as tester:
        assert_snapshot(tester, "act-card")
        await tester.press_keys("enter", "o")
        assert all(text in tester.screen_text for text in ("Act I: Ballast", "Borrowed", "Act III"))
        assert not any(text in tester.screen_text for text in ("Adjustment", "Walls", "High Water"))
        await tester.press_keys("escape")
        assert runner.question_kind == "camp"


@pytest.mark.parametrize(("size", "is_ascii"), [((80, 24), True), ((160, 45), False)])
@run_async_test
async def test_clicks_open_the_campfire_and_the_route(size, is_ascii, tmp_path, assert_snapshot):
    async with run_headless_app(
        *open_session(tmp_path, build_late_camp(), ascii=is_ascii), size=size
    ) as tester:
        assert_snapshot(tester, f"camp-{size[0]}")
        route_row = next(
            y
            for y, line in enumerate(tester.screen_text.splitlines())
            if y and ("Route " in line or "Act III" in line)
        )
        for name, row in (("campfire", 2), ("route", route_row)):
            await tester.pilot.click(offset=(40, row))
            await tester.wait_for_idle()
            assert tester.app.screen.session.runner.campaign.question.illustration == name
            assert_snapshot(tester, f"{name}-{size[0]}")
            await tester.press_keys("escape")


@run_async_test
async def test_ending_shows_every_epilogue_and_the_statistics_with_long_names(tmp_path, assert_snapshot):
    runner = build_finished_campaign()
    async with run_headless_app(*open_session(tmp_path, runner), size=(80, 23)) as tester:
        texts = []
        while "Play on" not in tester.screen_text:
            texts.append(tester.screen_text)
            await tester.press_keys("enter")
        assert all(any(f"─ {page.title}" in text for text in texts) for page in runner.campaign.epilogues)
        assert all(name in tester.screen_text for name in LONG_NAMES)
        assert_snapshot(tester, "summary")


@run_async_test
async def test_frontier_camp_menu_shows_the_campfire(tmp_path):
    runner = start_first_week(seed=3)
    async with run_headless_app(*open_session(tmp_path, runner, ascii=True)) as tester:
        await tester.press_keys("c")
        assert "=x=x=x=" in tester.screen_text
        await tester.press_keys("f")
        assert "Bonds: none yet" in tester.screen_text


def test_plain_mode_states_the_team_and_the_route(tmp_path, monkeypatch, capsys):
    services, session = open_session(tmp_path, build_late_camp())
    monkeypatch.setattr("sys.stdin", io.StringIO("f\n\no\n"))
    PlainApp(services, []).run_main_loop(session)
    output = " ".join(capsys.readouterr().out.split())
    expected_texts = (
        "wounded",
        "a stiff knee",
        "part 2 of 3",
        "In memory: Rowan",
        "(won, chosen at a fork)",
        "A fork of 2 roads",
        "The finale",
    )
    assert [text for text in expected_texts if text not in output] == []

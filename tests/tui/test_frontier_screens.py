"""The generated campaign's map, its plain form, its saves and its retired teams."""

import io

import pytest
from attrs import evolve
from textual import events

from engine.campaign.frontier.job_board import build_finale_job_offer
from engine.campaign.frontier.region_prompt import TakeJobDecision
from engine.campaign.frontier.retirement import add_retired_teams, build_retired_team
from saves.campaigns import CAMPAIGN_SAVE_KIND, CampaignSave
from tests.support.app_fixture import run_async_test, run_headless_app
from tests.support.campaign_fixture import conclude_fight
from tests.support.frontier_fixture import (
    advance_to_region,
    build_frontier_content,
    set_offers,
    start_first_week,
    start_frontier_run,
    take_job,
)
from tests.support.session_fixture import accept_default_choice, build_campaign_services
from tui.plain.app import PlainApp
from tui.session.campaign import CampaignSession, resume_saved_game

pytestmark = pytest.mark.usefixtures("deterministic_screens")


@pytest.fixture
def services(tmp_path):
    return build_campaign_services(tmp_path)


def open_session(services, runner):
    return CampaignSession(services, CampaignSave(services.store.create_slot(CAMPAIGN_SAVE_KIND), runner))


async def click_text(tester, text):
    row, line = next(
        (row, line) for row, line in enumerate(tester.screen_text.splitlines()) if row and text in line
    )
    await tester.send_message(events.MouseDown(None, line.index(text), row, 0, 0, 1, False, False, False))


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
@run_async_test
async def test_region_map_snapshot(size, services, assert_snapshot):
    runner = start_first_week(seed=3)
    runner.campaign.frontier = runner.campaign.region.replace_site(3, status="fallen")
    async with run_headless_app(services, open_session(services, runner), size=size) as tester:
        assert all(site.name in tester.screen_text for site in runner.campaign.region.sites)
        assert_snapshot(tester, f"region-{size[0]}")


@run_async_test
async def test_clicking_a_described_site_takes_its_job(services):
    runner = start_first_week(seed=3)
    region, session = runner.campaign.region, open_session(services, runner)
    job_indexes = [offer.site_index for offer in region.offers]
    quiet_index = next(index for index in region.list_inhabited_site_indexes() if index not in job_indexes)
    async with run_headless_app(services, session) as tester:
        await click_text(tester, region.sites[quiet_index].name)
        assert region.people[region.list_resident_indexes(quiet_index)[0]].name in tester.screen_text
        await click_text(tester, "[2]")
        assert session.navigator.highlighted_item.action == TakeJobDecision(region.offers[1])
        assert "Finale strength" in tester.screen_text
        await click_text(tester, "[2]")
    assert (
        resume_saved_game(services, services.get_latest_save()).runner.campaign.region.active_offer
        == region.offers[1]
    )


def test_plain_mode_states_the_region_and_every_stake(services, monkeypatch, capsys):
    runner = start_first_week(seed=3)
    region = runner.campaign.region
    monkeypatch.setattr("sys.stdin", io.StringIO("r\np\n\n1\n"))
    PlainApp(services, []).run_main_loop(open_session(services, runner))
    output = capsys.readouterr().out
    for expected_text in (
        "Finale strength",
        "Ignored: ",
        "Roads: ",
        "Seed: 3",
        *(site.name for site in region.sites),
    ):
        assert expected_text in output
    assert runner.campaign.region.active_offer == region.offers[0]


@pytest.mark.parametrize("is_first_write_blocked", [False, True])
def test_finished_team_is_kept_despite_a_reported_damaged_file(services, is_first_write_blocked):
    runner = start_first_week()
    runner.campaign.update_region(offers=(build_finale_job_offer(runner.campaign),))
    runner.apply_decision(TakeJobDecision(runner.campaign.region.offers[0]))
    conclude_fight(runner)
    session = open_session(services, runner)
    blocking_path = services.store.root / "retired"
    if is_first_write_blocked:
        blocking_path.touch()
    while not runner.campaign.ending:
        accept_default_choice(session)
    if is_first_write_blocked:
        assert "could not be kept" in session.pop_notice()
        blocking_path.unlink()
        session = CampaignSession.load_campaign(services, services.store.list_saves()[0])
    assert "Team SAGE retires" in session.pop_notice()
    (services.store.root / "retired" / "other.json").write_text("{")
    later_session = CampaignSession.start_campaign(services, "roc", "frontier")
    content = later_session.runner.campaign.content
    assert [content.catalog.teams[name].name for name in content.frontier.veteran_team_ids] == ["SAGE"]
    assert "retired/other.json cannot be read" in later_session.pop_notice()


def test_retired_team_returns_as_rival_or_ally_in_the_same_region():
    team, content = build_retired_team(start_first_week().campaign), build_frontier_content("roc", "")
    unknown_spec = evolve(team.members[0].spec, temperament="from-a-removed-pack")
    unsupported_team = evolve(team, members=(evolve(team.members[0], spec=unknown_spec), *team.members[1:]))
    later_content = add_retired_teams(content, [team, unsupported_team])
    assert later_content.frontier.veteran_team_ids == ("retired 0",)
    runners = [start_frontier_run(later_content, seed, team_id="rust") for seed in range(6)]
    assert runners[0].campaign.region.sites == start_frontier_run(content, 0).campaign.region.sites
    assert any(runner.campaign.region.veteran_team_id == "retired 0" for runner in runners)
    rival_runner = next(runner for runner in runners if runner.campaign.region.rival_team_id == "retired 0")
    take_job(advance_to_region(rival_runner), "exhibition")
    assert rival_runner.build_scenario().sides[1].name == "Team SAGE"
    same_team_region = start_frontier_run(later_content, 0).campaign.region
    assert "retired 0" not in (same_team_region.rival_team_id, same_team_region.veteran_team_id)


def test_board_does_not_open_on_a_job_that_is_out_of_reach(services):
    campaign = (runner := start_first_week()).campaign
    team_index = campaign.region.team_index
    set_offers(runner, ("night-howls", int(team_index == 0)), ("night-howls", team_index))
    campaign.update_region(days_left=0)
    campaign.lien, campaign.scavenged = 0, True
    navigator = open_session(services, runner).navigator
    assert navigator.menu.options[0].disabled_reason
    assert navigator.highlighted_item is navigator.menu.options[1]
